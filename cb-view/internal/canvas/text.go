package canvas

import (
	"strings"

	"code-browser/lib/safetext"
)

// A Span is some text in one style. The text may be foreign.
type Span struct {
	Text  string
	Style Style
}

// Width returns how many cells spans take.
func Width(spans ...Span) (width int) {
	for _, span := range spans {
		width += safetext.Width(span.Text)
	}
	return width
}

// Text draws s on the first row from x, and returns where it ends or leaves the region.
func (r Region) Text(x int, s string, style Style) int {
	for s != "" && x < r.W {
		g := safetext.Next(s)
		r.Glyph(x, g, style)
		x, s = x+g.Width, s[g.Size:]
	}
	return x
}

// Spans is Text for several styles.
func (r Region) Spans(x int, spans ...Span) int {
	for _, span := range spans {
		x = r.Text(x, span.Text, span.Style)
	}
	return x
}

// Fit draws spans from the left, with an ellipsis for an end that has no room. It returns what is left of r.
func (r Region) Fit(spans ...Span) Region {
	if r.W == 0 || Width(spans...) <= r.W {
		return r.From(r.Spans(0, spans...))
	}
	r.Sub(0, 0, r.W-1, 1).Spans(0, spans...)
	r.Text(r.W-1, "…", spans[len(spans)-1].Style)
	return r.From(r.W)
}

// FitEnd is Fit for text whose end matters most, such as a path.
func (r Region) FitEnd(spans ...Span) Region {
	width := Width(spans...)
	if width <= r.W {
		return r.Fit(spans...)
	}
	r.From(1).Spans(r.W-1-width, spans...)
	r.Text(0, "…", spans[0].Style)
	return r.From(r.W)
}

// FitMiddle is Fit for text whose two ends both matter, such as a file's name.
func (r Region) FitMiddle(span Span) {
	if Width(span) <= r.W {
		r.Fit(span)
		return
	}
	r.Sub(0, 0, r.W/2, 1).Spans(0, span)
	r.From(r.W / 2).FitEnd(span)
}

// FitBeside is FitEnd, with an aside against the right edge if there is room for both.
func (r Region) FitBeside(span, aside Span) {
	if Width(span, aside) <= r.W {
		r = r.Right(aside)
	}
	r.FitEnd(span)
}

// Paragraph draws text broken at spaces, and returns how many rows it took.
func (r Region) Paragraph(text string, style Style) int {
	lines := Paragraph(text, r.W)
	for y, line := range lines {
		r.Row(y).FitEnd(Span{line, style})
	}
	return min(len(lines), r.H)
}

// Right draws spans against the right edge and returns the part of r before them.
func (r Region) Right(spans ...Span) Region {
	x := r.W - Width(spans...)
	r.Spans(x, spans...)
	return r.Sub(0, 0, x, r.H)
}

// Marked splits s into spans: the glyphs that start at the given byte offsets, which are in order, get the mark.
func Marked(s string, offsets []int, plain, mark Style) []Span {
	var spans []Span
	done := 0
	for _, offset := range offsets {
		if offset < done || offset >= len(s) {
			continue
		}
		end := offset + safetext.Next(s[offset:]).Size
		spans = append(spans, Span{s[done:offset], plain}, Span{s[offset:end], mark.On(plain)})
		done = end
	}
	return append(spans, Span{s[done:], plain})
}

// Paragraph breaks s at spaces into lines of at most width cells, where its words allow.
func Paragraph(s string, width int) []string {
	var lines []string
	for word := range strings.SplitSeq(s, " ") {
		if last := len(lines) - 1; last >= 0 && safetext.Width(lines[last])+1+safetext.Width(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// Centred draws lines of spans in the middle of r.
func (r Region) Centred(lines ...[]Span) {
	block := r.Centre(r.W, len(lines))
	for y, line := range lines {
		block.Row(y).Centre(Width(line...), 1).Fit(line...)
	}
}
