// Package markdown lays parsed Markdown out as lines of a terminal: files with their change marked, comments and
// descriptions. cb-intel does the parsing.
//
// Nothing can be hidden from a reviewer. In a comment, and in a changed block of a file, link targets and HTML comments
// show, and so do the lines that render as nothing.
package markdown

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/safetext"
)

// A Role is what a run of text is.
type Role uint8

// The roles.
const (
	Plain Role = iota
	Strong
	Emphasis
	Code
	Link
	Muted
	Warning
	Added
	Removed
	heading
	faint
	important
)

// A Run is text in one style.
type Run struct {
	Text string
	Role Role
	// Edited marks the words that differ between a block and the one that it replaces.
	Edited bool
	shaded bool
	class  uint8
	look   markup.Look
	// Target is where it links to, if anywhere.
	Target string
}

// Style returns how the run looks, apart from being edited.
func (r Run) Style(t *theme.Theme) canvas.Style {
	style := [...]canvas.Style{
		Strong: {Attr: tcell.AttrBold}, Emphasis: {Attr: tcell.AttrItalic}, Code: t.Syntax(api.ClassString),
		Link: t.Accent, Muted: t.Muted, Warning: t.Warning, Added: t.Added, Removed: t.Removed,
		heading: t.Syntax(api.ClassHeading), faint: t.Faint, important: t.Renamed,
	}[r.Role]
	if r.class != 0 {
		style = t.Syntax(api.Class(r.class))
	}
	if r.shaded {
		style = style.On(t.CursorLine)
	}
	if r.look == 0 && r.Target == "" {
		return style
	}
	for _, layer := range [...]struct {
		applies bool
		canvas.Style
	}{
		{r.look&markup.Strong != 0, canvas.Style{Attr: tcell.AttrBold}},
		{r.look&markup.Emphasis != 0, canvas.Style{Attr: tcell.AttrItalic}},
		{r.look&markup.Struck != 0, canvas.Style{Attr: tcell.AttrStrikeThrough}},
		{r.look&markup.Literal != 0, t.Syntax(api.ClassString)},
		{r.look&markup.Key != 0, t.Thumb.Bold()},
		{r.look&markup.Math != 0, t.Syntax(api.ClassType)},
		{r.Target != "" && r.look&markup.Alt == 0, canvas.Style{Attr: tcell.AttrUnderline}.On(t.Accent)},
		{r.look&(markup.Alt|markup.Stroke|markup.Hidden) != 0, t.Muted},
	} {
		if layer.applies {
			style = layer.On(style)
		}
	}
	return style
}

// A Line is one line of the screen.
type Line []Run

// Spans gives the line its styles.
func (l Line) Spans(t *theme.Theme) []canvas.Span {
	spans := make([]canvas.Span, len(l))
	for i, run := range l {
		spans[i] = canvas.Span{Text: run.Text, Style: run.Style(t)}
	}
	return spans
}

func (l Line) String() string {
	if len(l) == 1 {
		return l[0].Text
	}
	var all strings.Builder
	for _, run := range l {
		all.WriteString(run.Text)
	}
	return all.String()
}

func (l Line) width() (cells int) {
	for _, run := range l {
		cells += widthOf(run.Text)
	}
	return cells
}

// widthOf is safetext.Width, and quick on what most text is.
func widthOf(s string) int {
	for i := range len(s) {
		if s[i]-' ' >= 0x7f-' ' {
			i = max(i-1, 0) // which may carry an accent
			return i + safetext.Width(s[i:])
		}
	}
	return len(s)
}

const blanks = "                                                                                                    "

func spaces(n int) string {
	if n <= len(blanks) {
		return blanks[:max(n, 0)]
	}
	return strings.Repeat(" ", n)
}
