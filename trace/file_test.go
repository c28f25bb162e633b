package trace

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCreate(t *testing.T) {
	for name, c := range map[string]struct {
		content []byte
		want    error
	}{
		"an empty file":  {nil, nil},
		"a longer trace": {saved(t, manyBinds(500)), nil},
		"a cut trace":    {saved(t, plugin())[:30], nil},
		"a source file":  {[]byte("int main() {}\n"), ErrWouldOverwrite},
		"one byte":       {[]byte("x"), ErrWouldOverwrite},
	} {
		t.Run(name, func(t *testing.T) {
			path, link := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "link")
			equal(t, "error", errors.Join(os.WriteFile(path, c.content, 0o600), os.Symlink(path, link)), nil)
			f, err := Create(link)
			if !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
			want := c.content
			if err == nil {
				equal(t, "error", errors.Join(plugin().Save(f), f.Close()), nil)
				want = saved(t, plugin())
			}
			got, err := os.ReadFile(path)
			equal(t, "content", []any{got, err}, []any{want, nil})
		})
	}
}

func TestCreateWritesToADevice(t *testing.T) {
	f, err := Create(os.DevNull)
	equal(t, "error", err, nil)
	equal(t, "error", errors.Join(plugin().Save(f), f.Close()), nil)
}

func TestCreateNew(t *testing.T) {
	t.Chdir(t.TempDir())
	seen := map[string]bool{}
	for range 3 {
		f, err := CreateNew("/bin/-my app")
		equal(t, "error", errors.Join(err, f.Close()), nil)
		if name := f.Name(); seen[name] || !strings.HasPrefix(name, "my_app-") || !strings.HasSuffix(name, Extension) {
			t.Fatalf("%q after %v", name, seen)
		}
		seen[f.Name()] = true
	}
}
