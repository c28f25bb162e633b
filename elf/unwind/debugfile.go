package unwind

import (
	"bytes"
	"encoding/hex"
	"hash/crc32"
	"path/filepath"

	"ldtui/elf"
)

// debugDir is where distributions install separate debug files.
const debugDir = "/usr/lib/debug"

// findSeparate looks for a file's debug file where gdb does, and gives its path too. One
// from another build would give wrong lines, so its build ID or checksum must match.
func findSeparate(file *elf.File, paths []string, open func(string) []byte) (*elf.File, []string) {
	id := file.BuildID()
	_, stored := sectionsOf(file).find(".gnu_debuglink")
	link := cursor{data: stored}
	name := link.text()
	link.bytes(-link.addr % 4)
	checksum := uint32(link.unsigned(4))

	candidates := byBuildID(id)
	for _, path := range paths {
		if dir := filepath.Dir(path); !link.bad && name == filepath.Base(name) {
			for _, folder := range []string{dir, filepath.Join(dir, ".debug"), filepath.Join(debugDir, dir)} {
				candidates = append(candidates, filepath.Join(folder, name))
			}
		}
	}
	for _, path := range candidates {
		data := open(path)
		found, err := elf.Parse(data)
		if err != nil || found.Size() == file.Size() && !sectionsOf(found).hasDWARF() { // a debug file may have the name of its library
			continue
		}
		if id != "" && found.BuildID() == id || id == "" && crc32.ChecksumIEEE(data) == checksum {
			return found, []string{path}
		}
	}
	return nil, nil
}

func byBuildID(id string) []string {
	if len(id) <= 2 {
		return nil
	}
	return []string{filepath.Join(debugDir, ".build-id", id[:2], id[2:]+".debug")}
}

// findShared finds the file to which dwz has moved what several debug files have in common.
func findShared(file sectionTable, paths []string, open func(string) []byte) *debugInfo {
	_, stored := file.find(".gnu_debugaltlink")
	link := cursor{data: stored}
	name, id := link.text(), link.data
	if len(id) == 0 {
		return nil
	}
	candidates := append(byBuildID(hex.EncodeToString(id)), filepath.Join("/", name))
	for _, path := range paths {
		candidates = append(candidates, filepath.Join(filepath.Dir(path), name))
	}
	for _, path := range candidates {
		found, err := elf.ParseObject(open(path))
		if err != nil {
			continue
		}
		sections := sectionTable{found.Sections, found.SectionBytes, found.Target.WordSize()}
		if _, note := sections.find(".note.gnu.build-id"); bytes.HasSuffix(note, id) {
			return readDebugInfo(sections, nil)
		}
	}
	return nil
}
