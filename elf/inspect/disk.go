package inspect

import (
	"os"
	"syscall"

	"ldtui/elf"
	"ldtui/elf/search"
)

// disk opens each file once, so that two paths to a file give the same [elf.File].
type disk map[fileID]*elf.File

type fileID struct{ device, inode uint64 }

func (d disk) Open(_ search.Step, path string) (*elf.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	stat := info.Sys().(*syscall.Stat_t)
	id := fileID{uint64(stat.Dev), stat.Ino} //nolint:unconvert // narrower on macOS
	if d[id] == nil {
		d[id], err = elf.Open(path)
	}
	return d[id], err
}

func (disk) Mode(_ search.Step, path string) os.FileMode {
	if info, err := os.Stat(path); err == nil {
		return info.Mode()
	}
	return 0
}
