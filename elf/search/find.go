package search

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"ldtui/elf"
)

// Disk is the files that a prediction sees.
type Disk interface {
	// Open reads a file that a step leads to.
	Open(step Step, path string) (*elf.File, error)
	// Mode is zero for what does not exist.
	Mode(step Step, path string) os.FileMode
}

// Result is where a search ends.
type Result struct {
	Step
	Path string
	File *elf.File // nil if the search fails
	// Err is why the loader refuses Path, if it does. It stops there, unless it has
	// PassedOver the file and found no other.
	Err        error
	PassedOver bool
}

// Find predicts the search for a library that is not loaded under that name.
func (p *Process) Find(r Request, disk Disk) (result Result) {
	steps := p.appendSteps(make([]Step, 0, 12), r)
	cached := p.bestCached(steps)
	for _, step := range steps {
		if step.Skipped != "" || step.Rule == RuleCache && step.File != cached {
			continue
		}
		for _, name := range p.candidates(step, r.Name, disk) {
			f, err := disk.Open(step, name)
			if err == nil {
				err = p.Check(f)
			}
			switch kind := elf.KindOf(err); {
			case err == nil && r.Preload && p.Secure && step.Dir != "" && disk.Mode(step, name)&os.ModeSetuid == 0:
			case err == nil:
				return Result{Step: step, Path: name, File: f}
			case kind == elf.KindForeign && !p.Musl:
				result = Result{Step: step, Path: name, Err: err, PassedOver: true}
			case kind != "":
				return Result{Step: step, Path: name, Err: err}
			}
		}
	}
	return result
}

// candidates lists the files that a step tries, the most specialised first.
func (p *Process) candidates(step Step, name string, disk Disk) (files []string) {
	if step.Dir == "" {
		return []string{step.File}
	}
	if hwcaps := step.Dir + "/" + hwcapsFolder; !p.Musl && disk.Mode(step, hwcaps).IsDir() {
		for _, level := range p.levels() {
			files = append(files, hwcaps+"/"+level+"/"+name)
		}
	}
	return append(files, step.Dir+"/"+name)
}

// bestCached picks the one entry that the loader takes from the cache.
func (l *Loader) bestCached(steps []Step) string {
	best, bestRank := "", 0
	for _, step := range steps {
		if step.Rule != RuleCache {
			continue
		}
		rank := 1
		if step.hwcaps {
			levels := l.levels()
			i := slices.Index(levels, path.Base(path.Dir(step.File)))
			if i < 0 {
				continue
			}
			rank += len(levels) - i
		}
		if rank > bestRank {
			best, bestRank = step.File, rank
		}
	}
	return best
}

// levels lists the glibc-hwcaps subfolders for this processor, the best first.
func (l *Loader) levels() []string {
	if l.Target.Machine != elf.AMD64 {
		return nil
	}
	return amd64Levels()
}

var amd64Levels = sync.OnceValue(func() (levels []string) {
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
