package markdown

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/words"
	"code-browser/lib/markup"
	"code-browser/lib/text"
)

// minCommon is the share of their text that two blocks must have in common for the words that differ to stand out.
const minCommon = 0.4

// An entry is a block in the order of reading: on both sides, or on one if it was added or removed.
type entry struct {
	blocks [2]*markup.Block
	// opens says that a change starts here, though the entry before may be changed too.
	opens bool
	// asSource is set on a pair whose difference would not show if they were rendered.
	asSource bool
	// edited holds the words that differ from its partner's: in its text, and then in each cell.
	edited [][]words.Range
}

func (e *entry) changed() bool { return e.blocks[doc.Head] == nil || e.blocks[doc.Base] == nil }

func (e *entry) side() doc.Side {
	if e.blocks[doc.Head] == nil {
		return doc.Base
	}
	return doc.Head
}

func (e *entry) block() *markup.Block { return e.blocks[e.side()] }

func (e *entry) editedIn(part int) []words.Range {
	if part < len(e.edited) {
		return e.edited[part]
	}
	return nil
}

func isBlank(line string) bool { return strings.Trim(line, "> \t") == "" }

// complete returns the blocks that lie within a text, and one of source for each wanted line that none of them covers.
func complete(blocks []markup.Block, lines text.Lines, wanted func(n int, blank bool) bool) []*markup.Block {
	all, next := make([]*markup.Block, 0, len(blocks)), 1
	fill := func(end int) {
		for ; next < end; next++ {
			if line, _ := lines.Line(next); wanted(next, isBlank(line)) {
				above, _ := lines.Line(max(next-1, 1))
				all = append(all, &markup.Block{
					Kind: markup.Source, Line: int32(next), EndLine: int32(next), Text: markup.Plain(line, markup.Hidden),
					Spaced: isBlank(above) && !isBlank(line),
				})
			}
		}
	}
	for i := range blocks {
		if b := &blocks[i]; int(b.EndLine) <= lines.Len() {
			fill(int(b.Line))
			all, next = append(all, b), max(next, int(b.EndLine)+1)
		}
	}
	fill(lines.Len() + 1)
	return all
}

// merge interleaves the blocks of a file's two sides. A block is unchanged only if its lines are, and it also reads
// the same: a link's definition, or a fence that is left open, changes blocks that are far from it.
func merge(file *doc.Doc, parsed [2]*markup.Document) (entries []entry) {
	onlyBlank := make([]bool, len(file.Hunks))
	for i, h := range file.Hunks {
		onlyBlank[i] = true
		for side, lines := range h {
			onlyBlank[i] = onlyBlank[i] && strings.Trim(file.Sides[side].Lines.Range(lines.Start, lines.End), "> \t\r\n") == ""
		}
	}
	var blocks [2][]*markup.Block
	for side, d := range parsed {
		blocks[side] = complete(d.Blocks, file.Sides[side].Lines, func(n int, blank bool) bool {
			hunk, inside := file.HunkAt(doc.Side(side), n)
			return inside && (!blank || onlyBlank[hunk])
		})
	}
	touched := func(side doc.Side, b *markup.Block) bool {
		i, inside := file.HunkAt(side, int(b.Line))
		return inside || i < len(file.Hunks) && file.Hunks[i][side].Start <= int(b.EndLine)
	}
	entries = make([]entry, 0, len(blocks[doc.Head]))
	old, added, seen := blocks[doc.Base], 0, 0 // the first seen of old can match nothing more
	for i, b := range blocks[doc.Head] {
		if touched(doc.Head, b) {
			continue
		}
		line := int32(file.Across(doc.Head, int(b.Line)))
		for seen < len(old) && old[seen].Line < line {
			seen++
		}
		for j := seen; j < len(old) && old[j].Line == line; j++ {
			if old[j] == b || !touched(doc.Base, old[j]) && alike(old[j], b) {
				entries = appendChange(entries, parsed, old[:j], blocks[doc.Head][added:i])
				entries = append(entries, entry{blocks: [2]*markup.Block{doc.Head: b, doc.Base: old[j]}})
				old, added, seen = old[j+1:], i+1, 0
				break
			}
		}
	}
	return appendChange(entries, parsed, old, blocks[doc.Head][added:])
}

func alike(a, b *markup.Block) bool {
	return a.Kind == b.Kind && a.Level == b.Level && slices.EqualFunc(a.Cells, b.Cells, sameText) &&
		(a.Kind == markup.Code && a.Text.Text == b.Text.Text || sameText(a.Text, b.Text))
}

func sameText(a, b markup.Text) bool { return a.Text == b.Text && slices.Equal(a.Spans, b.Spans) }

// gist returns all the words of a block.
func gist(b *markup.Block) string {
	all := []string{b.Text.Text}
	for _, cell := range b.Cells {
		all = append(all, cell.Text)
	}
	return strings.Join(all, " ")
}

// appendChange adds a run of removed blocks and the added ones in their place. A paragraph comes straight after the one
// that it replaces, as a change of its own.
func appendChange(entries []entry, parsed [2]*markup.Document, removed, added []*markup.Block) []entry {
	if len(removed)+len(added) == 0 {
		return entries
	}
	var sides [2][]entry
	for side, blocks := range [2][]*markup.Block{doc.Head: added, doc.Base: removed} {
		sides[side] = make([]entry, len(blocks))
		for i, b := range blocks {
			sides[side][i].blocks[side] = b
		}
	}
	done := [2]int{}
	flush := func(head, base int) {
		start := len(entries)
		entries = append(append(entries, sides[doc.Base][done[doc.Base]:base]...), sides[doc.Head][done[doc.Head]:head]...)
		if done = [2]int{doc.Head: head, doc.Base: base}; start < len(entries) {
			entries[start].opens = true
		}
	}
	pairs := words.Pair(len(removed), len(added), func(i int) string { return gist(removed[i]) }, func(j int) string { return gist(added[j]) })
	for j, now := range added {
		i, paired := pairs.OldOf(j)
		if !paired {
			continue
		}
		was, before, after := removed[i], &sides[doc.Base][i], &sides[doc.Head][j]
		if alike(was, now) && slices.Equal(markers(parsed[doc.Base], was), markers(parsed[doc.Head], now)) {
			before.asSource, after.asSource = true, true
		} else {
			emphasise(before, after)
		}
		if isProse(was) && isProse(now) {
			flush(j, i)
			flush(j+1, i+1)
		}
	}
	flush(len(added), len(removed))
	return entries
}

func isProse(b *markup.Block) bool { return b.Kind == markup.Paragraph || b.Kind == markup.Heading }

// markers returns a block's containers without their places in the document.
func markers(d *markup.Document, b *markup.Block) (all []markup.Container) {
	for at := b.Within; at != 0; at = d.Containers[at-1].Within {
		all = append(all, markup.Container{Shape: d.Containers[at-1].Shape, Marker: d.Containers[at-1].Marker})
	}
	return all
}

// emphasise marks the words that differ in a pair, unless it is code or reads as replaced and not as edited.
func emphasise(before, after *entry) {
	was, now := before.block(), after.block()
	wordy := isProse(was) && isProse(now) || was.Kind == now.Kind && (len(was.Cells) > 0 || was.Kind == markup.Source)
	if !wordy {
		return
	}
	total, differ := 0, 0
	compare := func(a, b string) {
		removed, added := words.Diff(a, b)
		if a != b && removed == nil && added == nil {
			removed, added = []words.Range{{End: len(a)}}, []words.Range{{End: len(b)}}
		}
		for _, r := range slices.Concat(removed, added) {
			differ += r.End - r.Start
		}
		total, before.edited, after.edited = total+len(a)+len(b), append(before.edited, removed), append(after.edited, added)
	}
	compare(was.Text.Text, now.Text.Text)
	for i := range min(len(was.Cells), len(now.Cells)) {
		compare(was.Cells[i].Text, now.Cells[i].Text)
	}
	if float64(total-differ) < minCommon*float64(total) {
		before.edited, after.edited = nil, nil
	}
}
