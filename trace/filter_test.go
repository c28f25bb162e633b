package trace

import (
	"fmt"
	"testing"
)

func TestSelect(t *testing.T) {
	for _, c := range []struct {
		filter Filter
		want   []int
	}{
		{Filter{Kinds: []Kind{KindExec, KindExit}}, []int{0, 33}},
		{Filter{PIDs: []int{2}}, nil},
		{Filter{Objects: []string{"gone"}}, []int{23, 24, 25}},
		{Filter{Objects: []string{"lib"}}, nil},
		{Filter{Objects: []string{"/libc.so"}, Kinds: []Kind{KindBind}}, []int{10, 13, 14}},
		{Filter{Objects: []string{"lib*", "p.so"}, Kinds: []Kind{KindLoad, KindSearch}, PIDs: []int{1}}, []int{4, 5, 7, 17}},
	} {
		var got []int
		for _, e := range fileOf(t, saved(t, plugin())).Select(c.filter) {
			got = append(got, e.Seq)
		}
		equal(t, fmt.Sprint(c.filter), got, c.want)
	}
}
