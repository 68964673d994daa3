// Package theme gives each part of the screen a style, for the colours that the terminal has.
//
// Text and background stay the terminal's own. With true colour, tints are mixed from the actual background, so they
// sit well in any colour scheme.
package theme

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// Depth is how many colours a terminal shows.
type Depth int

// The depths.
const (
	Mono Depth = iota
	Colors16
	Colors256
	TrueColor
)

// A Theme holds every style.
type Theme struct {
	// Keys are the user's bindings, so that a hint names the key that works.
	Keys command.Bindings
	// Depth and Background are what it was made for.
	Depth      Depth
	Background tcell.Color

	Muted, Faint, Border, Accent, Key, Warning, Error canvas.Style
	// Added, Removed, Modified and Renamed colour marks and counts.
	Added, Removed, Modified, Renamed canvas.Style

	Bar        canvas.Style // the top and bottom lines
	Chosen     canvas.Style // the current row of a list that has the focus
	CursorLine canvas.Style
	Selection  canvas.Style
	Fold       canvas.Style
	Absent     canvas.Style // beside a line that only one side has
	Thumb      canvas.Style // of a scroll bar
	Match      canvas.Style
	Hit        canvas.Style // the letters that a query matched in a list

	AddedLine, RemovedLine     canvas.Style
	AddedGutter, RemovedGutter canvas.Style
	AddedWord, RemovedWord     canvas.Style
	MovedLine, MovedGutter     canvas.Style

	syntax map[api.Class]canvas.Style
}

// Syntax returns the style of a class of token.
func (t *Theme) Syntax(class api.Class) canvas.Style { return t.syntax[class] }

// Status returns the letter that marks a changed file in a list, in its style.
func (t *Theme) Status(status api.ChangeStatus) canvas.Span {
	switch status {
	case api.Added:
		return canvas.Span{Text: "A", Style: t.Added}
	case api.Deleted:
		return canvas.Span{Text: "D", Style: t.Removed}
	case api.Modified:
		return canvas.Span{Text: "M", Style: t.Modified}
	case api.Renamed:
		return canvas.Span{Text: "R", Style: t.Renamed}
	case api.TypeChanged:
		return canvas.Span{Text: "T", Style: t.Modified}
	}
	return canvas.Span{Text: " "}
}

// Mark returns the sign of a changed line, in its style.
func (t *Theme) Mark(mark doc.Mark) canvas.Span {
	return [...]canvas.Span{
		doc.Added: {Text: "+", Style: t.Added.Bold()}, doc.Modified: {Text: "~", Style: t.Modified.Bold()},
		doc.Removed: {Text: "−", Style: t.Removed.Bold()},
	}[mark]
}

// MoveMark returns the sign of a line that has moved here, or away, in its style.
func (t *Theme) MoveMark(side doc.Side) canvas.Span {
	return canvas.Span{Text: [...]string{doc.Head: "»", doc.Base: "«"}[side], Style: t.Renamed.Bold()}
}

// Kind returns the style of a definition's name, which is the one that it has in code.
func (t *Theme) Kind(kind api.SymbolKind) canvas.Style {
	switch kind {
	case api.KindFunction, api.KindMethod, api.KindMacro, api.KindHeading:
		return t.Syntax(api.ClassFunction)
	case api.KindConstant, api.KindVariable, api.KindProperty:
		return canvas.Style{}
	case api.KindTopLevel:
		return t.Muted
	}
	return t.Syntax(api.ClassType)
}

// Counts returns numbers of added and removed lines, leaving out a zero.
func (t *Theme) Counts(added, removed int) []canvas.Span {
	spans := []canvas.Span{
		{Text: "+" + phrase.Number(added), Style: t.Added}, {Text: " "}, {Text: "−" + phrase.Number(removed), Style: t.Removed},
	}
	switch {
	case added == 0 && removed == 0:
		return nil
	case added == 0:
		return spans[2:]
	case removed == 0:
		return spans[:1]
	}
	return spans
}

// Hint returns a key and what it does.
func (t *Theme) Hint(key, action string) []canvas.Span {
	return []canvas.Span{{Text: key, Style: t.Key}, {Text: " " + action + "   ", Style: t.Muted}}
}

// Offer is Hint for a command.
func (t *Theme) Offer(id command.ID, action string) []canvas.Span {
	return t.Hint(t.Keys.Key(id), action)
}

// Flag returns the style of a thread's flag.
func (t *Theme) Flag(flag api.Flag) canvas.Style {
	return map[api.Flag]canvas.Style{
		api.FlagBlocker: t.Error, api.FlagQuestion: t.Warning, api.FlagNit: t.Muted, api.FlagPraise: t.Added,
	}[flag]
}

// Verdict returns a verdict in words, in its style.
func (t *Theme) Verdict(verdict api.Verdict) canvas.Span {
	style := map[api.Verdict]canvas.Style{api.VerdictApprove: t.Added, api.VerdictRequestChanges: t.Removed}[verdict]
	return canvas.Span{Text: strings.ReplaceAll(string(verdict), "-", " "), Style: style}
}

// Current returns the ground of the row that a list's cursor is on.
func (t *Theme) Current(focused bool) canvas.Style {
	if focused {
		return t.Chosen
	}
	return t.Bar.Bold()
}

// IsDark reports whether light text belongs on a background.
func IsDark(background tcell.Color) bool {
	r, g, b := background.RGB()
	return 299*r+587*g+114*b < 128_000
}

// New returns the theme for a background, which is Dark, Light or the colour that the terminal reported. While it is
// still unknown, tcell.ColorDefault gives a theme that is legible on any.
func New(depth Depth, background tcell.Color) *Theme {
	if background == tcell.ColorDefault {
		depth = Mono
	}
	p := &light
	if IsDark(background) {
		p = &dark
	}
	m := mixer{depth, background}
	t := &Theme{
		Depth: depth, Background: background,

		Muted: m.ink(p.muted), Faint: m.ink(p.faint), Border: m.ink(p.border),
		Accent: m.ink(p.blue), Key: m.ink(p.blue).Bold(), Hit: m.ink(p.blue).Bold(),
		Warning: m.ink(p.yellow), Error: m.ink(p.red).Bold(),
		Added: m.ink(p.green), Removed: m.ink(p.red), Modified: m.ink(p.yellow), Renamed: m.ink(p.purple),

		Bar: m.wash(p.bar), CursorLine: m.wash(p.cursorLine), Fold: m.wash(p.fold), Absent: m.wash(p.absent), Thumb: m.wash(p.thumb),
		Chosen: m.wash(p.chosen), Selection: m.wash(p.chosen), Match: m.wash(p.match),
		AddedLine: m.wash(p.addedLine), AddedGutter: m.wash(p.addedGutter), AddedWord: m.wash(p.addedWord),
		RemovedLine: m.wash(p.removedLine), RemovedGutter: m.wash(p.removedGutter), RemovedWord: m.wash(p.removedWord),
		MovedLine: m.wash(p.movedLine), MovedGutter: m.wash(p.movedGutter),

		syntax: map[api.Class]canvas.Style{
			api.ClassKeyword: m.ink(p.purple), api.ClassType: m.ink(p.teal), api.ClassFunction: m.ink(p.blue),
			api.ClassString: m.ink(p.sand), api.ClassEscape: m.ink(p.orange), api.ClassNumber: m.ink(p.orange),
			api.ClassConstant: m.ink(p.orange), api.ClassComment: m.ink(p.muted), api.ClassBuiltin: m.ink(p.teal),
			api.ClassAttribute: m.ink(p.yellow), api.ClassTag: m.ink(p.blue), api.ClassHeading: m.ink(p.blue).Bold(),
			api.ClassEmphasis: {Attr: tcell.AttrItalic}, api.ClassStrong: {Attr: tcell.AttrBold},
			api.ClassInserted: m.ink(p.green), api.ClassDeleted: m.ink(p.red),
		},
	}
	if depth <= Colors16 {
		t.withoutWashes()
	}
	return t
}

// withoutWashes uses attributes for what backgrounds say where there are enough colours.
func (t *Theme) withoutWashes() {
	dim, reverse := canvas.Style{Attr: tcell.AttrDim}, canvas.Style{Attr: tcell.AttrReverse}
	underline := canvas.Style{Attr: tcell.AttrUnderline | tcell.AttrBold}
	t.Muted, t.Faint, t.Border, t.syntax[api.ClassComment] = dim, dim, dim, dim
	t.Chosen, t.Selection, t.Match = reverse, reverse, reverse.On(t.Warning)
	t.AddedLine, t.RemovedLine, t.MovedLine = t.Added, t.Removed, t.Renamed
	t.AddedWord, t.RemovedWord, t.Hit = underline, underline, underline.On(t.Hit)
}
