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
	// quote goes before the lines of a conflict in which both sides rewrote the same text.
	quote = "| "
	// maxQuoted is the most lines that either side of such a conflict may have.
	maxQuoted = 12
)

// A Side is a text, and the hunks that lead to it from the base.
type Side struct {
	Text  []byte
	Hunks []api.Hunk
}

// A walker goes through a side's hunks.
type walker struct {
	lines [][]byte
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
	ours := walker{lines: slices.Collect(bytes.Lines(reviewed.Text)), hunks: reviewed.Hunks}
	theirs := walker{lines: slices.Collect(bytes.Lines(upstream.Text)), hunks: upstream.Hunks}
	out := output{text: make([]byte, 0, max(len(reviewed.Text), len(upstream.Text))), ending: "\n"}
	if len(ours.lines) > 0 && bytes.HasSuffix(ours.lines[0], []byte("\r\n")) {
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
		case len(theirs.hunks) == len(theirsWas.hunks), slices.EqualFunc(mine, others, bytes.Equal):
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

func (o *output) add(lines [][]byte) {
	for _, line := range lines {
		o.text = append(o.text, line...)
	}
}

// conflict quotes both sides if they rewrote a few lines of the base, so that each line of the resolution is marked.
// Otherwise that would mark much that has been read, and the markers and what was thrown away say enough.
func (o *output) conflict(mine, others [][]byte, rewritten bool, seal string) {
	common := func(line func(lines [][]byte, n int) []byte) (n int) {
		for n < min(len(mine), len(others)) && bytes.Equal(line(mine, n), line(others, n)) {
			n++
		}
		return n
	}
	head := common(func(lines [][]byte, n int) []byte { return lines[n] })
	o.add(mine[:head])
	mine, others = mine[head:], others[head:]
	// Two additions that end alike, as functions do, each keep their end.
	tail := 0
	if rewritten {
		tail = common(func(lines [][]byte, n int) []byte { return lines[len(lines)-1-n] })
	}
	quoted := rewritten && max(len(mine), len(others))-tail <= maxQuoted
	for i, side := range [][][]byte{mine, others} {
		o.marker([]string{api.ConflictMarker, "======= upstream"}[i])
		for _, line := range side[:len(side)-tail] {
			if quoted {
				o.text = append(o.text, quote...)
			}
			o.text = append(o.text, line...)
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
