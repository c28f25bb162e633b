# Builds empty libraries and programs, for fixtures about where they are found.
echo 'int unused;' >empty.c
echo 'int main(void) { return 0; }' >empty_main.c

# lib PATH [FLAG...]
lib() {
    mkdir -p "$(dirname "$1")"
    cc -shared -fPIC empty.c -Wl,--no-as-needed,-soname,"$(basename "$1")" -o "$@"
}

# app [FLAG...]
app() {
    cc empty_main.c -Wl,--no-as-needed,--allow-shlib-undefined -o app "$@"
}

RPATH=-Wl,--disable-new-dtags,-rpath
RUNPATH=-Wl,--enable-new-dtags,-rpath
