package anchor

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/text"
)

func index(lines []string) *File { return Index(text.Split(strings.Join(lines, "\n") + "\n")) }

// stored returns a span as it is known once its file has been collected.
func stored(t *testing.T, s Span) Span {
	context, above := s.Context()
	s, ok := FromContext(context, above, len(s.lines()))
	if !ok {
		t.Fatal("a context does not fit its own lines")
	}
	return s
}

// marked reads a file whose lines are words. Those that start with * are the anchor.
func marked(words string) (f *File, first, last int) {
	lines := strings.Fields(words)
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(line, "*"); ok {
			if lines[i], last = rest, i+1; first == 0 {
				first = last
			}
		}
	}
	return index(lines), first, last
}

func TestPlace(t *testing.T) {
	for _, c := range []struct{ name, was, is string }{
		{"lines added above", "a *b c", "x y a *b c"},
		{"both neighbours changed", "a b *c d e", "a B *c D e"},
		{"a range", "a *b *} *c d", "x a *b *} *c d"},
		{"a block moved", "a *b c d e f g", "d e f g a *b c"},
		{"a range moved alone", "a *b *c d e f g h", "a d e f g *b *c h"},
		{"one brace among many", "a } b *} c }", "z } a } b *} c }"},
		{"a brace whose next line changed", "a } b *} c }", "a } b *} C }"},
		{"a twin further on", "a *x b c x d", "n a *x b c x d"},
		{"a copy made elsewhere", "a b *c d e f", "c d x a b *c d e f"},
		{"the last of equal lines", "x x *x", "new x x *x"},
		{"a case added to its table", "a x *y z { b x y", "a x *y z { n x y w { b x y"},
		{"changes on both sides, at a distance", "a b x *y z c d x y z", "a B x *y z C d x y z"},
		{"the line changed", "a *b c", "a B c"},
		{"a line added inside a range", "a *b *c d", "a b x c d"},
		{"deleted, with a twin left", "a *x b c x d", "a b c x d"},
		{"deleted, with a twin next to it", "a *x x b", "a x b"},
		{"doubled in place", "a *x b", "a x x b"},
		{"a copy slipped in beside the only tie", "a *} b c", "a } n } B c"},
		{"copied, and the original's neighbours deleted", "a b *c d e f", "a c d f b c g"},
		{"its block doubled", "a b *c d e", "a b c d b c d e"},
		{"written anew among strangers", "a *x b c d e f", "a b c d e n x m f"},
		{"the file emptied", "a *b c", "z"},
	} {
		t.Run(c.name, func(t *testing.T) {
			old, first, last := marked(c.was)
			current, want, _ := marked(c.is)
			for _, span := range []Span{old.Span(first, last), stored(t, old.Span(first, last))} {
				if got, ok := current.Place(span); ok != (want > 0) || ok && got != want {
					t.Errorf("placed at %d, %v; want %d", got, ok, want)
				}
			}
		})
	}
}

func TestLineEndingsDoNotMatter(t *testing.T) {
	if got, ok := Index(text.Split("x\r\na\r\nb")).Place(Index(text.Split("a\nb\n")).Span(2, 2)); !ok || got != 3 {
		t.Errorf("placed at %d, %v", got, ok)
	}
}

func TestContextIsAStoredFormat(t *testing.T) {
	context, above := index([]string{"a", "}"}).Span(1, 1).Context()
	// The start, SHA-256 of "a" as a landmark, that of "}" as none, and the end.
	const want = "0000000000000001" + "ca978112ca1bbdcb" + "d10b36aa74a59bce" + "0000000000000003"
	if got := hex.EncodeToString(context); got != want || above != 1 {
		t.Errorf("got %s, %d", got, above)
	}
	if _, ok := FromContext(context, 1, 3); ok {
		t.Error("lines that overrun their context were accepted")
	}
}

// A line knows who it is, whatever it says.
type line struct {
	id   int
	text string
}

// A scribe writes and edits something like source code.
type scribe struct {
	*rand.Rand
	ids        int
	taken, put []line
}

func (s *scribe) copyOf(text string) line { s.ids++; return line{s.ids, text} }

// write repeats itself on two lines in five, as code does.
func (s *scribe) write(n int) (lines []line) {
	stock := []string{"", "", "}", "}", "\t}", "\tif err != nil {", "\t\treturn err", "\treturn nil"}
	for range n {
		text := fmt.Sprintf("\tstep%d()", s.ids)
		if s.IntN(5) < 2 {
			text = stock[s.IntN(len(stock))]
		}
		lines = append(lines, s.copyOf(text))
	}
	return lines
}

// edit makes one change, half of the time within a few lines of a place.
func (s *scribe) edit(lines []line, near int) []line {
	pick := func() int {
		if s.IntN(2) == 0 {
			return s.IntN(len(lines))
		}
		return min(max(near+s.IntN(21)-10, 0), len(lines)-1)
	}
	at := pick()
	end := min(at+1+s.IntN(6), len(lines))
	block := slices.Clone(lines[at:end])
	splice := func(at, end int, put ...line) {
		s.taken, s.put = append(s.taken, lines[at:end]...), append(s.put, put...)
		lines = slices.Replace(lines, at, end, put...)
	}
	switch s.IntN(10) {
	case 0, 1, 2:
		splice(at, at, s.write(1+s.IntN(8))...)
	case 3, 4:
		splice(at, end)
	case 5, 6, 7:
		splice(at, min(at+1+s.IntN(2), end), s.write(1+s.IntN(3))...)
	case 8:
		for i := range block {
			block[i] = s.copyOf(block[i].text)
		}
		at = pick()
		splice(at, at, block...)
	default:
		splice(at, end)
		at = pick()
		splice(at, at, block...)
	}
	return lines
}

func texts(lines []line) (texts []string) {
	for _, l := range lines {
		texts = append(texts, l.text)
	}
	return texts
}

// impersonated reports whether edits took each missing line away and put an equal one where it was found. Two versions
// of a file cannot show that. An equal line that was only added, or only left behind, is no such excuse.
func (s *scribe) impersonated(anchored, found []line) bool {
	intact := slices.ContainsFunc(found, func(l line) bool { return slices.Contains(anchored, l) })
	for i, l := range found {
		taken, put := slices.Contains(s.taken, anchored[i]), slices.Contains(s.put, l)
		// Within a range that is otherwise itself, an equal neighbour may also close the gap.
		if excused := taken && put || intact && (taken || put); l != anchored[i] && !excused {
			return false
		}
	}
	return true
}

func TestRandomEdits(t *testing.T) {
	const rounds = 5000
	survived, placed, undecidable := 0, map[string]int{}, 0
	for seed := range uint64(rounds) {
		s := &scribe{Rand: rand.New(rand.NewPCG(seed, 1))}
		was := s.write(120)
		n := 1 + s.IntN(2)*s.IntN(6)
		first := s.IntN(len(was) - n)
		for was[first].text == "" {
			first = s.IntN(len(was) - n)
		}
		anchored, is := was[first:first+n], slices.Clone(was)
		for range 1 + s.IntN(6) {
			is = s.edit(is, first)
		}
		truth := slices.Index(is, was[first])
		alive := truth >= 0 && slices.Equal(is[truth:min(truth+n, len(is))], anchored)
		if alive {
			survived++
		}
		whole, current := index(texts(was)).Span(first+1, first+n), index(texts(is))
		for method, span := range map[string]Span{"the old file": whole, "the context": stored(t, whole)} {
			switch got, ok := current.Place(span); {
			case !ok:
			case alive && got-1 == truth:
				placed[method]++
			case slices.Equal(texts(is[got-1:got-1+n]), texts(anchored)) && s.impersonated(anchored, is[got-1:got-1+n]):
				undecidable++
			default:
				t.Errorf("seed %d, by %s: %v was placed on %v", seed, method, anchored, is[got-1:got-1+n])
			}
		}
	}
	t.Logf("%d survived; placed by %v; %d undecidable", survived, placed, undecidable)
	if least := min(placed["the old file"], placed["the context"]); least*100 < survived*95 || survived < rounds/2 {
		t.Errorf("only %d of %d survivors were placed", least, survived)
	}
	if undecidable*100 > rounds {
		t.Errorf("%d placements needed the excuse", undecidable)
	}
}
