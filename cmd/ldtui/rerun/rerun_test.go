package rerun

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkRuns has each run read more than the one before, and the last one everything.
func checkRuns(t *testing.T, source *os.File, want string) {
	t.Helper()
	in := NewInput(source)
	for _, size := range []int{0, 3, len(want) / 2, len(want) + 1} {
		file, done, err := in.Next()
		must(t, err)
		got, err := io.ReadAll(io.LimitReader(file, int64(size)))
		done()
		if err != nil || string(got) != want[:min(size, len(want))] {
			t.Errorf("a run that reads %d bytes gets %d, and %v", size, len(got), err)
		}
	}
}

func TestAFileIsRewoundToWhereItStood(t *testing.T) {
	path := filepath.Join(t.TempDir(), "input")
	must(t, os.WriteFile(path, []byte("used up|the rest"), 0o600))
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	_, err = file.Seek(int64(len("used up|")), io.SeekStart)
	must(t, err)
	checkRuns(t, file, "the rest")
}

func TestAPipeIsReplayed(t *testing.T) {
	read, write, err := os.Pipe()
	must(t, err)
	defer read.Close()
	input := strings.Repeat("0123456", 100_000)
	go func() {
		defer write.Close()
		_, _ = write.WriteString(input)
	}()
	checkRuns(t, read, input)
}

func TestASilentPipeHoldsUpNoRun(t *testing.T) {
	read, write, err := os.Pipe()
	must(t, err)
	defer write.Close()
	in := NewInput(read)
	_, done, err := in.Next()
	must(t, err)
	done()

	_, err = write.WriteString("late")
	must(t, err)
	file, done, err := in.Next()
	must(t, err)
	defer done()
	if got, _ := io.ReadAll(io.LimitReader(file, 4)); string(got) != "late" {
		t.Errorf("the second run reads %q", got)
	}
}

func TestTailKeepsTheLastLine(t *testing.T) {
	tail, err := NewTail()
	must(t, err)
	for _, part := range []string{strings.Repeat("noise\n", 50_000), "the last", " line\n\n"} {
		_, err = tail.Writer.WriteString(part)
		must(t, err)
	}
	if got := tail.Close(); got != "the last line" {
		t.Errorf("got %q", got)
	}
}
