package recent

import (
	"slices"
	"testing"
)

func TestTheValueUsedLongestAgoMakesRoom(t *testing.T) {
	var dropped []int
	list := List[string, int]{Size: 2, Dropped: func(n int) { dropped = append(dropped, n) }}
	list.Keep("a", 1)
	list.Keep("b", 2)
	if got := list.Keep("a", 9); got != 1 {
		t.Errorf("a kept value was replaced by %d", got)
	}
	list.Keep("c", 3)
	list.Use("a")
	list.Keep("d", 4)
	if _, ok := list.Use("b"); ok || !slices.Equal(dropped, []int{2, 3}) {
		t.Errorf("dropped %v", dropped)
	}
}
