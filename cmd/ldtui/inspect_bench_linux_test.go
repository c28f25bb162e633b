package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"ldtui/elf"
	"ldtui/elf/elftest"
)

// installedFiles picks up to n programs and libraries, evenly from those that some patterns match.
func installedFiles(n int, patterns ...string) (picked []string) {
	var all []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern)
		all = append(all, slices.DeleteFunc(matches, func(path string) bool {
			info, err := os.Lstat(path)
			if err != nil || !info.Mode().IsRegular() {
				return true
			}
			f, err := elf.Open(path)
			if err == nil {
				f.Close()
			}
			return err != nil
		})...)
	}
	n = min(n, len(all))
	for i := range n {
		picked = append(picked, all[i*len(all)/n])
	}
	return picked
}

// BenchmarkTree runs inspect --tree and libtree in turn on a folder of 1,000 files, and reports medians.
// The files are hard links or copies; the libraries that copies need are other files, to be read too.
func BenchmarkTree(b *testing.B) {
	elftest.Need(b, "libtree")
	for _, folder := range []struct {
		name, copying string
		patterns      []string
	}{
		{"links", "-fl", []string{"/usr/bin/*", "/usr/lib/*-linux-gnu/*"}},
		{"copies", "-f", []string{"/usr/bin/*", "/usr/lib/*-linux-gnu/*"}},
		{"programs", "-fl", []string{"/usr/bin/*", "/usr/sbin/*"}},
	} {
		b.Run(folder.name, func(b *testing.B) {
			dir := b.TempDir()
			elftest.Output(b, "cp", append([]string{folder.copying, "-t", dir}, installedFiles(1000, folder.patterns...)...)...)
			elftest.Output(b, "sync", "-f", dir)
			files, _ := filepath.Glob(dir + "/*")
			var ours, theirs []float64
			for b.Loop() {
				elapsed, _ := timed(b, dir, "ldtui", "inspect", "--tree", dir)
				ours = append(ours, elapsed)
				peer, start := command(b, dir, append([]string{"libtree"}, files...)...), time.Now()
				_ = peer.Run() // it fails if any library is missing
				theirs = append(theirs, time.Since(start).Seconds()*1e3)
			}
			b.ReportMetric(float64(len(files)), "files")
			b.ReportMetric(median(ours), "ms")
			b.ReportMetric(median(theirs), "ms-libtree")
			b.ReportMetric(median(theirs)/median(ours), "x-libtree")
			b.ReportMetric(0, "ns/op")
		})
	}
}
