package inspect

import (
	"iter"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"ldtui/elf"
	"ldtui/elf/search"
)

// candidates yields the files that the loader would try for a name, in order.
func (p *prediction) candidates(name string, by *object) iter.Seq2[search.Step, string] {
	return func(yield func(search.Step, string) bool) {
		steps := p.process.Steps(search.Request{Name: name, By: by.Object})
		steps = slices.DeleteFunc(steps, func(s search.Step) bool { return s.Skipped != "" })
		for _, step := range steps {
			files := []string{step.File}
			switch {
			case step.Rule == search.RuleCache && step.File != p.bestCached(name):
				continue
			case step.Dir != "":
				files = p.filesIn(step.Dir, name)
			}
			for _, file := range files {
				if !yield(step, file) {
					return
				}
			}
		}
	}
}

// filesIn lists the places for a library in one folder, the most specialised first.
func (p *prediction) filesIn(dir, name string) []string {
	var files []string
	hwcaps := dir + "/" + search.HwcapsFolder
	if _, err := os.Stat(hwcaps); err == nil && !p.process.Musl {
		for _, level := range p.levels() {
			files = append(files, hwcaps+"/"+level+"/"+name)
		}
	}
	return append(files, dir+"/"+name)
}

// bestCached picks the one entry that the loader takes from the cache.
func (p *prediction) bestCached(name string) string {
	entries := p.process.Cached(name)
	if slices.ContainsFunc(entries, func(e search.CacheEntry) bool { return e.Hwcaps }) {
		for _, level := range p.levels() {
			for _, e := range entries {
				if strings.HasSuffix(path.Dir(e.Path), search.HwcapsFolder+"/"+level) {
					return e.Path
				}
			}
		}
	}
	for _, e := range entries {
		if !e.Hwcaps {
			return e.Path
		}
	}
	return ""
}

// processorLevels returns a function that lists the glibc-hwcaps subfolders for
// this processor, the best first. Only x86-64 has any.
func processorLevels(target elf.Target) func() []string {
	return sync.OnceValue(func() (levels []string) {
		if target.Machine != elf.AMD64 {
			return nil
		}
		info, _ := os.ReadFile("/proc/cpuinfo")
		first, _, _ := strings.Cut(string(info), "\n\n")
		has := strings.Fields(first)
		for _, level := range [...]struct{ name, features string }{
			{"x86-64-v2", "cx16 lahf_lm popcnt pni sse4_1 sse4_2 ssse3"},
			{"x86-64-v3", "abm avx avx2 bmi1 bmi2 f16c fma movbe xsave"},
			{"x86-64-v4", "avx512bw avx512cd avx512dq avx512f avx512vl"},
		} {
			for feature := range strings.FieldsSeq(level.features) {
				if !slices.Contains(has, feature) {
					return levels
				}
			}
			levels = slices.Insert(levels, 0, level.name)
		}
		return levels
	})
}
