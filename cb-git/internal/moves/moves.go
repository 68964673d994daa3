// Package moves finds the blocks that a change removed in one place and added in another. It is pure.
package moves

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"code-browser/lib/api"
	"code-browser/lib/text"
)

const (
	// A block must keep minLines lines, and minWeight letters and digits, or any "return err" would count as moved.
	minLines  = 3
	minWeight = 40
	// tellingWeight is how many letters and digits make a line worth starting from, or going on from after an edit.
	tellingWeight = 8
	// maxEdit is how many lines, on each side, one edit inside a block may span.
	maxEdit = 6
	// maxRivals is how many removed copies of one line are tried.
	maxRivals = 16
	// maxEditBytes bounds the text of one block's edits.
	maxEditBytes = 128 << 10
)

// A File is both sides of a changed text.
type File struct {
	api.Change
	Old, New text.Lines
	Hunks    []api.Hunk
}

// A side is what can have moved in one version of a file. One fixed line stands for each stretch of the rest.
type side struct {
	path  api.Path
	lines []line
}

type line struct {
	text, bare string // with and without its indentation
	number     int
	weight     int
	hunk       int  // unique among all files; 0 for a line that did not change
	taken      bool // by a move, or from the start if it is fixed
}

type place struct {
	*side
	at int
}

// A span is one side of a hunk.
type span struct{ start, count, hunk int }

// newSide copies the lines that changed, and those with no letter or digit: a diff often pairs a moved block's braces
// and blank lines with others nearby. The spans are in order.
func newSide(path api.Path, lines text.Lines, spans []span) *side {
	s := &side{path: path}
	idle := 0 // the last fixed line, unless one after it changed. All from there on is of no use if the next is fixed too
	for number := 1; number <= lines.Len(); number++ {
		for len(spans) > 0 && number >= spans[0].start+spans[0].count {
			spans = spans[1:]
		}
		content, _ := lines.Line(number)
		l := line{number: number, weight: weigh(content)}
		if len(spans) > 0 && number >= spans[0].start {
			l.hunk, idle = spans[0].hunk, lines.Len()
		} else if l.weight > 0 {
			s.lines = append(s.lines[:min(idle, len(s.lines))], line{taken: true})
			idle = len(s.lines) - 1
			continue
		}
		l.text = strings.Clone(content)
		l.bare = strings.TrimLeft(l.text, " \t")
		s.lines = append(s.lines, l)
	}
	return s
}

func weigh(s string) (weight int) {
	for _, r := range s {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			weight++
		}
	}
	return weight
}

// A Finder is shown a change a file at a time, and holds on to none of them. The zero value is ready to use.
type Finder struct {
	removed map[string][]place
	heads   []*side
	hunks   int
}

// Add notes what a file removes and adds.
func (f *Finder) Add(file File) {
	var lost, gained []span
	for _, h := range file.Hunks {
		f.hunks++
		lost, gained = append(lost, span{h.OldStart, h.OldLines, f.hunks}), append(gained, span{h.NewStart, h.NewLines, f.hunks})
	}
	if f.removed == nil {
		f.removed = map[string][]place{}
	}
	old := newSide(file.BasePath(), file.Old, lost)
	for i, l := range old.lines {
		if l.weight >= tellingWeight && len(f.removed[l.bare]) < maxRivals {
			f.removed[l.bare] = append(f.removed[l.bare], place{old, i})
		}
	}
	f.heads = append(f.heads, newSide(file.Path, file.New, gained))
}

// Find returns the moves, in the order of their destinations. No line is in two of them.
func (f *Finder) Find() (found []api.Move) {
	for _, now := range f.heads {
		for i := range now.lines {
			var best block
			for _, from := range f.removed[now.lines[i].bare] {
				if b := grow(from, place{now, i}); b.weight > best.weight && b.convincing() {
					best = b
				}
			}
			if best.pairs != nil {
				found = append(found, best.take())
			}
		}
	}
	return found
}

// A block is a candidate for a move.
type block struct {
	from, to *side
	pairs    [][2]int // the lines that are the same on each side, in order
	// gained and lost are what each line's indentation starts with on one side only.
	gained, lost string
	weight, kept int
	editBytes    int
}

// grow returns the block around two lines that say the same.
func grow(from, to place) block {
	old, now := from.lines[from.at], to.lines[to.at]
	// Lines that one hunk both removes and adds have stayed where they were.
	if now.hunk == 0 || now.hunk == old.hunk || old.taken || now.taken {
		return block{}
	}
	b := block{from: from.side, to: to.side}
	b.lost, b.gained = old.text[:len(old.text)-len(old.bare)], now.text[:len(now.text)-len(now.bare)]
	for b.lost != "" && b.gained != "" && b.lost[len(b.lost)-1] == b.gained[len(b.gained)-1] {
		b.lost, b.gained = b.lost[:len(b.lost)-1], b.gained[:len(b.gained)-1]
	}
	b.add(from.at, to.at)
	b.extend(-1)
	slices.Reverse(b.pairs)
	b.extend(1)
	// What lies between two moves can match by chance, as a blank line or a brace does.
	unmoved := func(pair [2]int) bool { return b.to.lines[pair[1]].hunk == 0 || b.to.lines[pair[1]].bare == "" }
	for unmoved(b.pairs[0]) {
		b.pairs = b.pairs[1:]
	}
	for unmoved(b.pairs[len(b.pairs)-1]) {
		b.pairs = b.pairs[:len(b.pairs)-1]
	}
	return b
}

func (b *block) add(i, j int) {
	b.pairs, b.weight = append(b.pairs, [2]int{i, j}), b.weight+b.to.lines[j].weight
	if b.to.lines[j].bare != "" {
		b.kept++
	}
}

// free reports whether a line can be part of a block.
func (s *side) free(i int) bool { return i >= 0 && i < len(s.lines) && !s.lines[i].taken }

// same holds lines to the block's own shift of indentation, which means something in many languages.
func (b *block) same(i, j int) bool {
	if !b.from.free(i) || !b.to.free(j) {
		return false
	}
	old, now := b.from.lines[i], b.to.lines[j]
	oldRest, oldFits := strings.CutPrefix(old.text, b.lost)
	nowRest, nowFits := strings.CutPrefix(now.text, b.gained)
	return old.bare == now.bare && (old.bare == "" || oldFits && nowFits && oldRest == nowRest) && (old.hunk != now.hunk || old.hunk == 0)
}

// extend adds pairs in one direction from the last, over edits for as long as the sides come together again.
func (b *block) extend(step int) {
	for {
		last := b.pairs[len(b.pairs)-1]
		i, j, ok := b.resume(last[0]+step, last[1]+step, step)
		if !ok {
			return
		}
		b.add(i, j)
	}
}

// resume finds the nearest lines from i and j on that are the same, and that it would be no chance to meet.
func (b *block) resume(i, j, step int) (int, int, bool) {
	if b.same(i, j) {
		return i, j, true
	}
	room := func(s *side, at int) (lines int) {
		for ; lines < maxEdit && s.free(at+lines*step); lines++ {
			b.editBytes += len(s.lines[at+lines*step].text)
		}
		return lines
	}
	oldRoom, newRoom := room(b.from, i), room(b.to, j)
	for distance := 1; distance <= oldRoom+newRoom && b.editBytes <= maxEditBytes; distance++ {
		for skipped := max(distance-newRoom, 0); skipped <= min(distance, oldRoom); skipped++ {
			i, j := i+skipped*step, j+(distance-skipped)*step
			weight := 0
			for n := 0; n < maxEdit && b.same(i+n*step, j+n*step); n++ {
				weight += b.to.lines[j+n*step].weight
			}
			// One line for one is an edit of that line, even if only a brace follows.
			if weight >= tellingWeight || distance == 2 && skipped == 1 && b.same(i, j) && b.to.lines[j].bare != "" {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// convincing reports whether enough has stayed the same, in all and beside what was edited.
func (b *block) convincing() bool {
	first, last := b.pairs[0], b.pairs[len(b.pairs)-1]
	return b.kept >= minLines && b.weight >= minWeight && 2*len(b.pairs) > max(last[0]-first[0], last[1]-first[1])+1
}

func (b *block) take() api.Move {
	first, last := b.pairs[0], b.pairs[len(b.pairs)-1]
	move := api.Move{From: b.from.take(first[0], last[0]), To: b.to.take(first[1], last[1]), Reindented: cmp.Or(b.lost, b.gained) != ""}
	for n, next := range b.pairs[1:] {
		if i, j := b.pairs[n][0]+1, b.pairs[n][1]+1; i < next[0] || j < next[1] {
			move.Edits = append(move.Edits, api.MoveEdit{
				OldLine: b.from.lines[i].number, NewLine: b.to.lines[j].number, Old: b.from.text(i, next[0]), New: b.to.text(j, next[1]),
			})
		}
	}
	return move
}

func (s *side) take(first, last int) api.Lines {
	for i := first; i <= last; i++ {
		s.lines[i].taken = true
	}
	return api.Lines{Path: s.path, Line: s.lines[first].number, EndLine: s.lines[last].number}
}

func (s *side) text(start, end int) (lines []string) {
	for _, l := range s.lines[start:end] {
		lines = append(lines, l.text)
	}
	return lines
}
