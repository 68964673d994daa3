// Package cells maps a line of text onto terminal cells: tabs, wide characters, stand-ins and wrapping.
//
// A Line remembers places along itself, so after one pass a question about a megabyte costs no more than one about a
// short line.
package cells

import (
	"sort"
	"strings"
	"unicode/utf8"

	"code-browser/lib/safetext"
)

// stride is how many bytes lie between remembered places.
const stride = 512

// MaxTabWidth is the widest that a tab can be.
const MaxTabWidth = 16

// breakMarks is the punctuation after which a line may wrap.
const breakMarks = ",.(/;"

var spaces = strings.Repeat(" ", MaxTabWidth)

// A Pos is the start of a glyph, or the end of the line, counted from 0 in three ways.
type Pos struct{ Offset, Cell, Char int }

// A Line is one line of text, without its ending.
type Line struct {
	text   string
	tab    int
	places []Pos
	flush  bool // wraps with no hanging indent

	wrapWidth int
	pieces    []Pos
}

// New returns text with tab stops every tab cells.
func New(text string, tab int) *Line { return &Line{text: text, tab: tab, places: []Pos{{}}} }

// Prose is New for text that people wrote as paragraphs, which wraps back to the left edge.
func Prose(text string) *Line { return &Line{text: text, tab: 4, places: []Pos{{}}, flush: true} }

// Text returns the line's text.
func (l *Line) Text() string { return l.text }

// Step returns the glyph at p, which must not be the end, and the position after it.
func (l *Line) Step(p Pos) (safetext.Glyph, Pos) {
	var g safetext.Glyph
	if l.text[p.Offset] == '\t' {
		width := l.tab - p.Cell%l.tab
		g = safetext.Glyph{Text: spaces[:width], Size: 1, Width: width}
	} else {
		g = safetext.Next(l.text[p.Offset:])
	}
	return g, Pos{p.Offset + g.Size, p.Cell + g.Width, p.Char + utf8.RuneCountInString(l.text[p.Offset:][:g.Size])}
}

// skipPlain moves over at most n bytes that are a cell each. It stops a byte short, as that one may carry an accent.
func (l *Line) skipPlain(p Pos, n int) Pos {
	rest := l.text[p.Offset:min(len(l.text), p.Offset+n+1)]
	plain := 0
	for plain < len(rest) && rest[plain]-' ' < 0x7f-' ' {
		plain++
	}
	plain = max(plain-1, 0)
	return Pos{p.Offset + plain, p.Cell + plain, p.Char + plain}
}

// seek returns the last position that is not past the target.
func (l *Line) seek(past func(Pos) bool) Pos {
	for p := l.places[len(l.places)-1]; !past(p) && len(l.text)-p.Offset > stride; l.places = append(l.places, p) {
		for goal := p.Offset + stride; p.Offset < goal; {
			_, p = l.Step(l.skipPlain(p, goal-p.Offset-1))
		}
	}
	p := l.places[max(sort.Search(len(l.places), func(i int) bool { return past(l.places[i]) })-1, 0)]
	for p.Offset < len(l.text) {
		_, next := l.Step(p)
		if past(next) {
			break
		}
		p = next
	}
	return p
}

// AtOffset returns the glyph that holds a byte, or the end.
func (l *Line) AtOffset(offset int) Pos { return l.seek(func(p Pos) bool { return p.Offset > offset }) }

// AtCell returns the glyph that covers a cell, or the end.
func (l *Line) AtCell(cell int) Pos { return l.seek(func(p Pos) bool { return p.Cell > cell }) }

// AtChar returns the glyph that holds a character, or the end.
func (l *Line) AtChar(char int) Pos { return l.seek(func(p Pos) bool { return p.Char > char }) }

// OnGlyph returns p, or the last glyph if p is the end.
func (l *Line) OnGlyph(p Pos) Pos {
	if p.Offset < len(l.text) {
		return p
	}
	return l.AtOffset(len(l.text) - 1)
}

// Indent returns the first glyph that is not blank.
func (l *Line) Indent() Pos {
	head := l.text[:min(len(l.text), stride)]
	return l.AtOffset(len(head) - len(strings.TrimLeft(head, " \t")))
}

// Hang returns how far the pieces after the first are indented when the line is wrapped to a width.
func (l *Line) Hang(width int) int {
	if l.flush {
		return 0
	}
	return min(l.Indent().Cell+2, width/3)
}

// Wrap returns where each piece of the line starts when it is wrapped to a width. There is always at least one.
func (l *Line) Wrap(width int) []Pos {
	if width != l.wrapWidth || l.pieces == nil {
		l.wrapWidth, l.pieces = width, []Pos{{}}
		hanging := width - l.Hang(width)
		for p := l.pieceEnd(Pos{}, width); p.Offset < len(l.text); p = l.pieceEnd(p, hanging) {
			l.pieces = append(l.pieces, p)
		}
	}
	return l.pieces
}

// pieceEnd fills room cells from start. Near the edge, it prefers to end the piece after a space, or else after
// punctuation.
func (l *Line) pieceEnd(start Pos, room int) Pos {
	slack := min(room/3, 24)
	if l.flush {
		slack = room * 2 / 3
	}
	if l.skipPlain(start, room+1).Offset > start.Offset+room { // a byte is a cell, as in most of a long line
		edge, n := l.text[start.Offset+room-slack-1:start.Offset+room], room
		if i := strings.LastIndexByte(edge, ' '); i >= 0 {
			n -= slack - i
		} else if i := strings.LastIndexAny(edge, breakMarks); i >= 0 {
			n -= slack - i
		}
		return Pos{start.Offset + n, start.Cell + n, start.Char + n}
	}
	p, space, mark := start, start, start
	for p.Offset < len(l.text) {
		g, next := l.Step(p)
		if next.Cell-start.Cell > room && p != start {
			for _, gap := range [...]Pos{space, mark} {
				if gap != start && p.Cell-gap.Cell <= slack {
					return gap
				}
			}
			return p
		}
		if p = next; g.Text[0] == ' ' {
			space = p
		} else if strings.IndexByte(breakMarks, g.Text[0]) >= 0 {
			mark = p
		}
	}
	return p
}

// Piece returns which of a wrapped line's pieces holds a byte.
func Piece(pieces []Pos, offset int) int {
	return max(sort.Search(len(pieces), func(i int) bool { return pieces[i].Offset > offset })-1, 0)
}
