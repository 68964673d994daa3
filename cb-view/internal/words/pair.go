package words

import (
	"slices"
	"strings"
)

const (
	// maxPairs bounds the product of a hunk's old and new lines. Larger hunks pair their lines by position.
	maxPairs = 10_000
	// sample is how many bytes of a line are enough to recognise it.
	sample = 400
)

// A Pairing says which of a hunk's old lines each new line replaces. Lines count from 0, and pairs never cross.
type Pairing struct {
	oldLines, newLines int
	oldOf, newOf       []int // nil when lines pair by position
	none               bool
}

// Pair matches the lines that are most alike. Between two such matches, what is left pairs by position.
func Pair(oldLines, newLines int, oldLine, newLine func(int) string) Pairing {
	p := Pairing{oldLines: oldLines, newLines: newLines}
	if pairs := oldLines * newLines; pairs <= 1 || pairs > maxPairs {
		return p
	}
	p.oldOf, p.newOf = slices.Repeat([]int{-1}, newLines), slices.Repeat([]int{-1}, oldLines)
	link := func(i, j int) { p.newOf[i], p.oldOf[j] = j, i }
	i, j := 0, 0
	for _, match := range append(align(bags(oldLines, oldLine), bags(newLines, newLine)), [2]int{oldLines, newLines}) {
		for ; i < match[0] && j < match[1]; i, j = i+1, j+1 {
			link(i, j)
		}
		if i, j = match[0]+1, match[1]+1; match[0] < oldLines {
			link(match[0], match[1])
		}
	}
	return p
}

// Unpaired is for a hunk whose old lines were all dropped before its first new one.
func Unpaired(oldLines, newLines int) Pairing {
	return Pairing{oldLines: oldLines, newLines: newLines, none: true}
}

// OldOf returns the old line that new line j replaces.
func (p Pairing) OldOf(j int) (i int, ok bool) { return p.partner(p.oldOf, j, p.oldLines) }

// NewOf returns the new line that replaces old line i.
func (p Pairing) NewOf(i int) (j int, ok bool) { return p.partner(p.newOf, i, p.newLines) }

func (p Pairing) partner(table []int, line, others int) (int, bool) {
	if table == nil {
		return line, line < others && !p.none
	}
	return table[line], table[line] >= 0
}

// DroppedBefore reports whether old lines with no replacement stood just before new line j. The j after the last new
// line stands for the end of the hunk.
func (p Pairing) DroppedBefore(j int) bool {
	if p.none {
		return j == 0 && p.oldLines > 0
	}
	i, ok := p.oldLines, true
	if j < p.newLines {
		i, ok = p.OldOf(j)
	}
	if !ok || i == 0 {
		return false
	}
	_, replaced := p.NewOf(i - 1)
	return !replaced
}

// A bag is the tokens of a line, sorted, without the blank ones.
type bag []string

func bags(n int, line func(int) string) []bag {
	all := make([]bag, n)
	for i := range all {
		text := line(i)
		for token := range tokens(text[:min(len(text), sample)]) {
			if ink(token) > 0 {
				all[i] = append(all[i], token)
			}
		}
		slices.Sort(all[i])
	}
	return all
}

// likeness is the share of their bytes that two bags have in common.
func likeness(a, b bag) float64 {
	common, total := 0, 1
	for len(a) > 0 || len(b) > 0 {
		order := len(b) - len(a)
		if len(a) > 0 && len(b) > 0 {
			order = strings.Compare(a[0], b[0])
		}
		if order == 0 {
			common += 2 * len(a[0])
		}
		if order <= 0 {
			total, a = total+len(a[0]), a[1:]
		}
		if order >= 0 {
			total, b = total+len(b[0]), b[1:]
		}
	}
	return float64(common) / float64(total)
}

// align returns the pairs of alike lines, in order, whose likeness adds up to the most.
func align(a, b []bag) (matches [][2]int) {
	stride := len(b) + 1
	best := make([]float64, (len(a)+1)*stride) // for the lines from i and from j on
	paired := make([]bool, len(best))
	for i, before := range slices.Backward(a) {
		for j, after := range slices.Backward(b) {
			at := i*stride + j
			best[at] = max(best[at+stride], best[at+1])
			if like := likeness(before, after); like >= minCommon && like+best[at+stride+1] >= best[at] {
				best[at], paired[at] = like+best[at+stride+1], true
			}
		}
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch at := i*stride + j; {
		case paired[at]:
			matches = append(matches, [2]int{i, j})
			i, j = i+1, j+1
		case best[at] == best[at+stride]:
			i++
		default:
			j++
		}
	}
	return matches
}
