package doc

import "code-browser/cb-view/internal/words"

// A Mark says what happened to a line.
type Mark int

// The marks.
const (
	Unchanged Mark = iota
	Added
	Modified // a head line that replaces a base line
	Removed
)

// pairing is worked out for a hunk when it first comes into view.
func (d *Doc) pairing(hunk int) words.Pairing {
	if p, ok := d.pairings[hunk]; ok {
		return p
	}
	h := d.Hunks[hunk]
	if d.unpaired {
		return words.Unpaired(h[Base].Len(), h[Head].Len())
	}
	p := words.Pair(h[Base].Len(), h[Head].Len(),
		func(i int) string { return d.Line(Base, h[Base].Start+i) },
		func(j int) string { return d.Line(Head, h[Head].Start+j) })
	if d.pairings == nil {
		d.pairings = map[int]words.Pairing{}
	}
	d.pairings[hunk] = p
	return p
}

// Partner returns the line on the other side that a changed line replaces, or is replaced by.
func (d *Doc) Partner(side Side, n int) (int, bool) {
	hunk, inside := d.HunkAt(side, n)
	if !inside {
		return 0, false
	}
	across := d.pairing(hunk).OldOf
	if side == Base {
		across = d.pairing(hunk).NewOf
	}
	i, ok := across(n - d.Hunks[hunk][side].Start)
	return d.Hunks[hunk][side.Other()].Start + i, ok
}

// Mark returns what happened to a line.
func (d *Doc) Mark(side Side, n int) Mark {
	if _, inside := d.HunkAt(side, n); !inside {
		return Unchanged
	}
	if side == Base {
		return Removed
	}
	if _, paired := d.Partner(side, n); paired {
		return Modified
	}
	return Added
}

// DroppedBefore returns the hunk that removed lines just before head line n and put nothing in their place. The line
// after the last one stands for the end of the file.
func (d *Doc) DroppedBefore(n int) (hunk int, ok bool) {
	if d.Moved(Head, n) && d.Mark(Head, n) == Modified { // its own mark no longer says that it replaces a line
		return d.HunkAt(Head, n)
	}
	hunk, _ = d.HunkAt(Head, n-1)
	if hunk == len(d.Hunks) || d.Hunks[hunk][Head].Start > n {
		return 0, false
	}
	return hunk, d.pairing(hunk).DroppedBefore(n - d.Hunks[hunk][Head].Start)
}

// Emphasis returns the words of a line that differ from its partner's.
func (d *Doc) Emphasis(side Side, n int) []words.Range {
	if ranges, inMove := d.movedEmphasis(side, n); inMove {
		return ranges
	}
	var lines [2]int
	var paired bool
	lines[side] = n
	if lines[side.Other()], paired = d.Partner(side, n); !paired {
		return nil
	}
	e, ok := d.emphasis[lines[Head]]
	if !ok {
		e[Base], e[Head] = words.Diff(d.Line(Base, lines[Base]), d.Line(Head, lines[Head]))
		if d.emphasis == nil {
			d.emphasis = map[int]emphasis{}
		}
		d.emphasis[lines[Head]] = e
	}
	return e[side]
}

// EndingTag names a changed line's ending where that is news: when it differs from its partner's, or from the rest of
// the file.
func (d *Doc) EndingTag(side Side, n int) string {
	if d.Mark(side, n) == Unchanged || !d.IsText(side) {
		return ""
	}
	_, ending := d.Sides[side].Lines.Line(n)
	expected := d.Sides[side].ending
	if partner, paired := d.Partner(side, n); paired {
		_, expected = d.Sides[side.Other()].Lines.Line(partner)
	} else if expected == "" {
		expected = "\n"
	}
	if ending == expected {
		return ""
	}
	return endingNames[ending]
}

var endingNames = map[string]string{"\n": "LF", "\r\n": "CRLF", "": "no newline"}
