public class Main {
    public static void main(String[] args) throws Exception {
        java.nio.file.Files.size(java.nio.file.Path.of("Main.java"));
        new java.util.zip.Deflater().end();
        System.exit(1);
    }
}
