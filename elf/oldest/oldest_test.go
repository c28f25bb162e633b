package oldest

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestTheNewestOfEachSeriesStaysInAnyOrder(t *testing.T) {
	want := []Need{
		{"glibc", "GLIBC_2.29", "b", "exp"},
		{"glibc", "GLIBC_ABI_DT_RELR", "a", ""},
		{"libstdc++.so.6", "CXXABI_1.3.13", "a", "x"},
		{"libstdc++.so.6", "GLIBCXX_3.4.21", "a", "y"},
		{"libssl.so.1.1", "OPENSSL_1_1_1", "a", "z"},
	}
	older := []Need{
		{"libc.so.6", "GLIBC_2.3.4", "a", "p"},
		{"libm.so.6", "GLIBC_2.4", "a", "q"},
		{"libc.so.6", "GLIBC_2.29", "a", ""},
		{"libstdc++.so.6", "CXXABI_1.3", "a", "r"},
		{"libstdc++.so.6", "GLIBCXX_3.4.9", "a", "s"},
		{"libssl.so.1.1", "OPENSSL_1_1_0", "a", "t"},
	}
	rapid.Check(t, func(t *rapid.T) {
		var s Set
		for _, need := range rapid.Permutation(slices.Concat(want, older)).Draw(t, "needs") {
			s.Add(need)
		}
		if got := s.Needs(); !slices.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	})
}
