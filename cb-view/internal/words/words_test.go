package words_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/sample"
	"code-browser/cb-view/internal/words"
)

func bracket(s string, ranges []words.Range) string {
	for _, r := range slices.Backward(ranges) {
		s = s[:r.Start] + "«" + s[r.Start:r.End] + "»" + s[r.End:]
	}
	return s
}

func TestDiff(t *testing.T) {
	plain := strings.NewReplacer("«", "", "»", "").Replace
	for _, want := range [][2]string{
		{"return «count» + 1", "return «counter» + 1"},
		{"f(a)", "f(«ctx, »a)"},
		{"\tx := 1", "\t«\t»x := 1"},
		{"keep «this old» phrase as it was", "keep «that new» phrase as it was"},
		{"«caf\u00e9» au lait", "«caf\u00e8» au lait"},
		{"今日は«晴»れです", "今日は«曇»れです"},
		{"", "\tall of it is new"},
		{"for range items {", "defer file.Close()"},
	} {
		before, after := plain(want[0]), plain(want[1])
		removed, added := words.Diff(before, after)
		if got := [2]string{bracket(before, removed), bracket(after, added)}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWhatIsNotEmphasisedIsTheSame(t *testing.T) {
	rest := func(s string, ranges []words.Range) string {
		for _, r := range slices.Backward(ranges) {
			s = s[:r.Start] + s[r.End:]
		}
		return strings.ReplaceAll(s, " ", "") // a space between two changes is emphasised with them
	}
	rapid.Check(t, func(t *rapid.T) {
		part := func() string { return sample.Line().Draw(t, "part") }
		start, middle, end := part(), part(), part()
		before, after := start+part()+middle+part()+end, start+part()+middle+part()+end
		removed, added := words.Diff(before, after)
		if removed != nil || added != nil {
			if a, b := rest(before, removed), rest(after, added); a != b {
				t.Fatalf("%q and %q are left", a, b)
			}
		}
	})
}

func TestPairFindsTheLineThatWasEdited(t *testing.T) {
	old := []string{"gone entirely", "total := price * count", "return total"}
	now := []string{"total := price * count * rate", "log.Print(\"sum\")", "return total, nil"}
	p := words.Pair(len(old), len(now), func(i int) string { return old[i] }, func(j int) string { return now[j] })
	for j, want := range []int{1, -1, 2} {
		if got, ok := p.OldOf(j); got != want || ok != (want >= 0) || p.DroppedBefore(j) != (j == 0) {
			t.Errorf("new line %d replaces %d, %t, after a drop: %t; want %d", j, got, ok, p.DroppedBefore(j), want)
		}
	}
}
