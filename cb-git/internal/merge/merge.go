// Package merge joins an author's edits of a text to upstream's, for comparing with what the author made of the two.
// It is pure.
package merge

import (
	"bytes"
	"math"
	"slices"

	"code-browser/lib/api"
)

const (
	// quote goes before a line of a conflict, so that the line is marked if the resolution keeps it.
	quote = "| "
	// maxQuoted is the most lines that either side of a conflict may have for all of them to be quoted.
	maxQuoted = 12
)

// A Side is a text, and the hunks that lead to it from the base.
type Side struct {
	Text  []byte
	Hunks []api.Hunk
}

type line struct {
	text []byte
	// written is set if the side wrote the line, and did not have it from the base.
	written bool
}

func same(a, b line) bool { return bytes.Equal(a.text, b.text) }

func (s Side) lines() []line {
	lines := make([]line, 0, bytes.Count(s.Text, []byte("\n"))+1)
	for text := range bytes.Lines(s.Text) {
		lines = append(lines, line{text: text})
	}
	for _, h := range s.Hunks {
		for i := range h.NewLines {
			lines[h.NewStart-1+i].written = true
		}
	}
	return lines
}

// A walker goes through a side's hunks.
type walker struct {
	lines []line
	hunks []api.Hunk
	shift int // how many lines the hunks that it has passed have added
}

// span returns the base's lines that the next hunk replaces, counted from 0 and without the end.
func (w *walker) span() (start, end int) {
	h := w.hunks[0]
	if start = h.OldStart; h.OldLines > 0 {
		start--
	}
	return start, start + h.OldLines
}

// absorb passes the hunks that start by end, and returns where they end.
func (w *walker) absorb(end int) int {
	for len(w.hunks) > 0 {
		start, stop := w.span()
		if start > end {
			break
		}
		end, w.shift, w.hunks = max(end, stop), w.shift+w.hunks[0].NewLines-w.hunks[0].OldLines, w.hunks[1:]
	}
	return end
}

// Texts merges two sides. As in git, edits conflict if they overlap or touch, unless they are the same.
//
// A conflict keeps both sides, between markers. The last marker holds seal, which must be something that the author's
// text cannot hold. Every way to resolve the conflict then differs from the result, taking one side included.
func Texts(reviewed, upstream Side, seal string) (merged []byte, conflicted bool) {
	ours := walker{lines: reviewed.lines(), hunks: reviewed.Hunks}
	theirs := walker{lines: upstream.lines(), hunks: upstream.Hunks}
	out := output{text: make([]byte, 0, max(len(reviewed.Text), len(upstream.Text))), ending: "\n"}
	if len(ours.lines) > 0 && bytes.HasSuffix(ours.lines[0].text, []byte("\r\n")) {
		out.ending = "\r\n"
	}
	done := 0
	for len(ours.hunks)+len(theirs.hunks) > 0 {
		start := math.MaxInt
		for _, w := range []*walker{&ours, &theirs} {
			if len(w.hunks) > 0 {
				first, _ := w.span()
				start = min(start, first)
			}
		}
		oursWas, theirsWas, end := ours, theirs, start
		for reach := -1; reach != end; {
			reach, end = end, theirs.absorb(ours.absorb(end))
		}
		mine, others := ours.lines[start+oursWas.shift:end+ours.shift], theirs.lines[start+theirsWas.shift:end+theirs.shift]
		out.add(ours.lines[done+oursWas.shift : start+oursWas.shift])
		switch done = end; {
		case len(ours.hunks) == len(oursWas.hunks):
			out.add(others)
		case len(theirs.hunks) == len(theirsWas.hunks), slices.EqualFunc(mine, others, same):
			out.add(mine)
		default:
			out.conflict(mine, others, end > start, seal)
			conflicted = true
		}
	}
	out.add(ours.lines[done+ours.shift:])
	return out.text, conflicted
}

type output struct {
	text   []byte
	ending string
}

func (o *output) add(lines []line) {
	for _, l := range lines {
		o.text = append(o.text, l.text...)
	}
}

// conflict quotes both sides, so that each line of the resolution is marked. In a long one that would mark much that
// has been read, so only the base's lines are quoted: the other side removed those, and to keep one is an edit.
func (o *output) conflict(mine, others []line, rewritten bool, seal string) {
	common := func(nth func(lines []line, n int) line) (n int) {
		for n < min(len(mine), len(others)) && same(nth(mine, n), nth(others, n)) {
			n++
		}
		return n
	}
	head := common(func(lines []line, n int) line { return lines[n] })
	o.add(mine[:head])
	mine, others = mine[head:], others[head:]
	// Two additions that end alike, as functions do, each keep their end.
	tail := 0
	if rewritten {
		tail = common(func(lines []line, n int) line { return lines[len(lines)-1-n] })
	}
	short := max(len(mine), len(others))-tail <= maxQuoted
	for i, side := range [][]line{mine, others} {
		o.marker([]string{api.ConflictMarker, "======= upstream"}[i])
		for _, l := range side[:len(side)-tail] {
			if short || !l.written {
				o.text = append(o.text, quote...)
			}
			o.text = append(o.text, l.text...)
		}
	}
	o.marker(">>>>>>> resolved in " + seal)
	o.add(mine[len(mine)-tail:])
}

func (o *output) marker(text string) {
	if len(o.text) > 0 && o.text[len(o.text)-1] != '\n' {
		o.text = append(o.text, o.ending...)
	}
	o.text = append(append(o.text, text...), o.ending...)
}
