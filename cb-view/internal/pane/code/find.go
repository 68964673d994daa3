package code

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/words"
	"code-browser/lib/command"
)

// maxMatches bounds the matches in one file. Those after it are neither highlighted nor visited.
const maxMatches = 1_000_000

// A Query is literal text to find. Case counts only if it has a capital.
type Query struct {
	Text      string
	WholeWord bool
}

// A hit is where a match starts.
type hit struct {
	row    int32
	side   int8
	line   int32
	offset int32
}

// order is that of reading: by row, and the base's column before the head's.
func (a hit) order(b hit) int {
	return cmp.Or(cmp.Compare(a.row, b.row), cmp.Compare(b.side, a.side), cmp.Compare(a.line, b.line), cmp.Compare(a.offset, b.offset))
}

type matches []hit

func hitAt(row int, id lineID, offset int) hit {
	return hit{int32(row), int8(id.side), int32(id.n), int32(offset)}
}

// matches finds the query in the head, folded or not, and in the removed lines that are shown.
func (p *Pane) matches() matches {
	if p.found != nil {
		return *p.found
	}
	p.found, p.foundMore = new(matches), false
	if p.opts.Find.Text == "" {
		return nil
	}
	for _, block := range p.layout.Blocks() {
		if block.Changed {
			p.findIn(doc.Base, block.Lines[doc.Base])
		}
		p.findIn(doc.Head, block.Lines[doc.Head])
	}
	if p.split() {
		slices.SortFunc(*p.found, hit.order)
	}
	return *p.found
}

func (p *Pane) findIn(side doc.Side, span doc.Range) {
	lines, query := p.doc.Sides[side].Lines, p.opts.Find
	start, text, n := lines.Offset(span.Start), lines.Range(span.Start, span.End), span.Start
	for at := range match.Literal(text, query.Text) {
		if token, _ := words.Around(text, at); query.WholeWord && !strings.EqualFold(text[token.Start:token.End], query.Text) {
			continue
		}
		if len(*p.found) == maxMatches {
			p.foundMore = true
			return
		}
		for lines.Offset(n+1) <= start+at {
			n++
		}
		row, _ := p.layout.Find(side, n)
		*p.found = append(*p.found, hitAt(row, lineID{side, n}, start+at-lines.Offset(n)))
	}
}

// Match returns how many matches start at or before the cursor, how many there are, and whether the limit left some out.
func (p *Pane) Match() (index, count int, more bool) {
	index, on := p.matchAtCursor()
	if on {
		index++
	}
	count = len(p.matches())
	return index, count, p.foundMore
}

// matchAtCursor returns the first match at or after the cursor, and whether it is under the cursor.
func (p *Pane) matchAtCursor() (index int, on bool) {
	if len(p.matches()) == 0 {
		return 0, false
	}
	index, _ = slices.BinarySearchFunc(p.matches(), hitAt(p.cursor.row, p.cursorLine(), p.cursor.offset), hit.order)
	if index == len(p.matches()) {
		return index, false
	}
	// A match can start inside a glyph, at an accent, and the cursor then rests on the glyph.
	h := p.matches()[index]
	return index, h.id() == p.cursorLine() && p.layout.Row(p.cursor.row).Folded == 0 &&
		p.cursorText().AtOffset(int(h.offset)).Offset == p.cursor.offset
}

func (a hit) id() lineID { return lineID{doc.Side(a.side), int(a.line)} }

// GotoMatch goes to the first match at or after the cursor, if there is any.
func (p *Pane) GotoMatch() {
	if index, _ := p.matchAtCursor(); len(p.matches()) > 0 {
		p.gotoHit(p.matches()[index%len(p.matches())])
	}
}

func (p *Pane) gotoHit(h hit) {
	p.reveal(h.id())
	p.moveToOffset(int(h.offset))
	p.present(1)
}

func (p *Pane) stepMatch(call command.Call) intent.Intent {
	count := len(p.matches())
	switch {
	case p.opts.Find.Text == "":
		return intent.Say("Nothing to find yet")
	case count == 0:
		return intent.Say("No match for " + p.opts.Find.Text + " in this file")
	}
	index, on := p.matchAtCursor()
	switch {
	case call.ID == command.FindPrevious:
		index -= call.Times()
	case on:
		index += call.Times()
	default:
		index += call.Times() - 1
	}
	p.gotoHit(p.matches()[(index%count+count)%count])
	return nil
}

// matchesIn returns the matches that touch the bytes of a line from start up to end.
func (p *Pane) matchesIn(row int, id lineID, start, end int) (ranges []words.Range) {
	all, size := p.matches(), len(p.opts.Find.Text)
	i, _ := slices.BinarySearchFunc(all, hitAt(row, id, start-size+1), hit.order)
	for ; i < len(all) && all[i].id() == id && int(all[i].offset) < end; i++ {
		ranges = append(ranges, words.Range{Start: int(all[i].offset), End: int(all[i].offset) + size})
	}
	return ranges
}
