package clip

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestStartCountsCharacters(t *testing.T) {
	for in, want := range map[string]string{"": "", "ééé": "ééé", "éééab": "ééé[… 2 more characters]"} {
		if got := Start(in, 3); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestEndsKeepsToItsLimitAndAccountsForEveryByte(t *testing.T) {
	const limit = 100
	for _, unit := range []string{"a", "é", "€", "😀", "a😀"} {
		for _, count := range []int{0, 49, 50, 51, 99, 100, 101, 399, 400, 401, 801, 5000} {
			for _, chunk := range []int{1, 7, 1 << 20} {
				whole, ends := strings.Repeat(unit, count), NewEnds(limit)
				for part := range slices.Chunk([]byte(whole), chunk) {
					_, _ = ends.Write(part)
				}
				got, cut := ends.Text()
				if fits := utf8.RuneCountInString(whole) <= limit; cut == fits || fits && got != whole || utf8.RuneCountInString(got) > limit {
					t.Fatalf("%d of %q: got %q, %v", count, unit, got, cut)
				}
				if parts := strings.Split(got, "\n"); cut && (!strings.HasPrefix(whole, parts[0]) || !strings.HasSuffix(whole, parts[2]) ||
					parts[1] != fmt.Sprintf("[… %d bytes cut …]", len(whole)-len(parts[0])-len(parts[2]))) {
					t.Fatalf("%d of %q: got %q", count, unit, got)
				}
			}
		}
	}
}

func TestEndsHidesNothingAndCountsItsStandIns(t *testing.T) {
	const shown = "a<FF><U+202E>^[\t\n"
	for _, count := range []int{1, 6, 7, 1000} {
		ends := NewEnds(100)
		_, _ = ends.Write([]byte(strings.Repeat("a\xff\u202e\x1b\t\n", count)))
		got, cut := ends.Text()
		if !strings.HasPrefix(got, shown) || !strings.HasSuffix(got, shown) || utf8.RuneCountInString(got) > 100 || cut != (count*len(shown) > 100) {
			t.Errorf("%d: got %q, %v", count, got, cut)
		}
	}
}
