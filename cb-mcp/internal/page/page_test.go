package page

import (
	"slices"
	"strings"
	"testing"
)

func TestPagesTogetherAreTheList(t *testing.T) {
	var list []string
	for _, size := range []int{1, Budget / 2, Budget / 2, 2, 2 * Budget, 3, 4, 5, 6} {
		list = append(list, strings.Repeat("x", size))
	}
	for limit, want := range map[int][]int{0: {2, 2, 1, 4}, 3: {2, 2, 1, 3, 1}, 1: {1, 1, 1, 1, 1, 1, 1, 1, 1}} {
		var all []string
		var lengths []int
		for info := (Info{Truncated: true}); info.Truncated; {
			items, next, err := Of(list, Request{Offset: info.NextOffset, Limit: limit})
			if err != nil || len(items) == 0 || next.Total != len(list) {
				t.Fatalf("got %d items, %+v, %v", len(items), next, err)
			}
			all, lengths, info = append(all, items...), append(lengths, len(items)), next
		}
		if !slices.Equal(all, list) || !slices.Equal(lengths, want) {
			t.Errorf("limit %d: got pages of %v, want %v", limit, lengths, want)
		}
	}
	if items, info, _ := Of(list, Request{Offset: 99}); items == nil || len(items) > 0 || info != (Info{Total: len(list)}) {
		t.Errorf("past the end: got %v, %+v", items, info)
	}
}
