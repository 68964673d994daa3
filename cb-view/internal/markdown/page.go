package markdown

import (
	"sort"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/lib/markup"
	"code-browser/lib/text"
)

// A Page is a file as it reads at one width. It is a document too, whose lines are its rows and whose hunks are its
// changed blocks, so all that can be done with a file's lines can be done with it.
type Page struct {
	*doc.Doc
	// Anchors finds the lines that fragments name, on the side that the file is read on.
	Anchors *markup.Document
	Wants   Wants

	rows [2][]Row
}

// lay sets entries as the rows of each side, and returns the runs of rows that only one side has.
func (s *setter) lay(entries []entry) (rows [2][]Row, hunks []doc.Hunk) {
	shared := s.parsed[doc.Head] == s.parsed[doc.Base]
	for side := range rows {
		if rows[side] = make([]Row, 0, s.sources[side].Len()*9/8); shared {
			break
		}
	}
	open, spacedHunk := false, false // a hunk is being added to; it has space above it
	parted := true                   // the last row is one between blocks
	put := func(side doc.Side, row Row, b *markup.Block, index, count int) {
		row.Source = doc.Range{Start: int(b.Line), End: int(b.EndLine) + 1}
		row.At, row.Number = row.Source.Start+max(index, 0)*row.Source.Len()/count, index == 0
		rows[side] = append(rows[side], row)
	}
	// follow gives a side a row between blocks, where that side has no block after it.
	follow := func(side doc.Side, line Line) {
		row := Row{Line: line, Source: doc.Range{Start: 1, End: 2}, At: 1}
		if n := len(rows[side]); n > 0 {
			row.Source, row.At = rows[side][n-1].Source, rows[side][n-1].At
		}
		rows[side] = append(rows[side], row)
	}
	for i := range entries {
		e := &entries[i]
		block, above, spaced := s.set(entries[i:])
		if len(block) == 0 {
			continue
		}
		if e.opens || !e.changed() {
			// Blocks that were only removed take the space after them along, or hiding them would leave two.
			if last := len(hunks) - 1; open && spaced && hunks[last][doc.Head].Len() == 0 && spacedHunk {
				follow(doc.Base, above)
				hunks[last][doc.Base].End, parted = len(rows[doc.Base])+1, true
			}
			open = false
		}
		inside := open && hunks[len(hunks)-1][e.side()].Len() > 0
		switch {
		case !spaced || parted || open && !inside:
		case inside:
			put(e.side(), Row{Line: above}, e.block(), -1, 1)
		default:
			for side, b := range e.blocks {
				if b != nil && (side == 0 || !shared) {
					put(doc.Side(side), Row{Line: above}, b, -1, 1)
				} else if !shared {
					follow(doc.Side(side), above)
				}
			}
		}
		if e.changed() && !open {
			head, base := len(rows[doc.Head])+1, len(rows[doc.Base])+1
			hunks = append(hunks, doc.Hunk{doc.Head: {Start: head, End: head}, doc.Base: {Start: base, End: base}})
			open, spacedHunk = true, spaced || parted
		}
		for side, b := range e.blocks {
			for index := 0; b != nil && index < len(block) && (side == 0 || !shared); index++ {
				put(doc.Side(side), block[index], b, index, len(block))
			}
		}
		if parted = false; open {
			hunks[len(hunks)-1][e.side()].End = len(rows[e.side()]) + 1
		}
	}
	if shared {
		rows[doc.Base] = rows[doc.Head]
	}
	return rows, hunks
}

// NewPage lays a file out with no pictures. Where both sides are the same, so are the documents.
func NewPage(file *doc.Doc, parsed [2]*markup.Document, width int) *Page {
	return newPage(file, newSetter(parsed, sourcesOf(file), width))
}

func sourcesOf(file *doc.Doc) [2]text.Lines {
	return [2]text.Lines{file.Sides[0].Lines, file.Sides[1].Lines}
}

func newPage(file *doc.Doc, s *setter) *Page {
	p := &Page{Anchors: s.parsed[file.Shown()]}
	var hunks []doc.Hunk
	p.rows, hunks = s.lay(merge(file, s.parsed))
	var texts [2]text.Lines
	for side, rows := range p.rows {
		if side > 0 && len(hunks) == 0 {
			texts[side] = texts[0]
			break
		}
		var all strings.Builder
		all.Grow(len(s.sources[side].String()) * 3 / 2)
		for _, row := range rows {
			for _, run := range row.Line {
				all.WriteString(run.Text)
			}
			all.WriteByte('\n')
		}
		texts[side] = text.Split(all.String())
	}
	p.Doc = file.Rendition(texts, hunks)
	return p
}

// Row returns a row, counting from 1.
func (p *Page) Row(side doc.Side, n int) Row { return p.rows[side][n-1] }

// Find returns the first row that shows a line of the source, or the nearest. It is 0 if the side has no rows.
func (p *Page) Find(side doc.Side, line int) int {
	rows := p.rows[side]
	i := sort.Search(len(rows), func(i int) bool { return rows[i].At >= line })
	if i > 0 && (i == len(rows) || rows[i].At > line && rows[i-1].Source.End > line) {
		return i
	}
	if i+1 < len(rows) && rows[i+1].Number && !rows[i].Number && rows[i].Source == rows[i+1].Source {
		i++ // past the space above the block
	}
	return min(i+1, len(rows))
}

// Covering returns the rows of the blocks that hold some lines of the source. Lines that are in no block get the last
// row before them.
func (p *Page) Covering(side doc.Side, lines doc.Range) doc.Range {
	rows := p.rows[side]
	end := sort.Search(len(rows), func(i int) bool { return rows[i].Source.Start >= lines.End })
	for end > 1 && !rows[end-1].Number && rows[end-1].Picture == nil && strings.Trim(rows[end-1].String(), " ▎") == "" {
		end--
	}
	return doc.Range{Start: min(p.Find(side, lines.Start), max(end, 1)), End: min(max(end, 1), len(rows)) + 1}
}
