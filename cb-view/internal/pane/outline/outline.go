// Package outline is the pane that lists the open file's definitions and marks those that the change touches.
package outline

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// A Pane is a list of definitions that follows the code's cursor.
type Pane struct {
	doc         *doc.Doc
	definitions []api.Definition
	current     int // the innermost one around the code's cursor, or -1
	list        scroll.List
}

// Show sets the document, which is nil while one is being read, and the place in it.
func (p *Pane) Show(d *doc.Doc, place intent.Place) {
	before, sameDoc := p.current, d == p.doc
	if p.doc, p.definitions, p.current = d, nil, -1; d != nil && d.Outlines[d.Shown()] != nil {
		p.definitions = d.Outlines[d.Shown()].Definitions
		if place.Side != d.Shown() {
			place.Line = d.Across(place.Side, place.Line)
		}
		if scope := d.Scope(d.Shown(), place.Line); len(scope) > 0 {
			p.current = slices.Index(p.definitions, scope[len(scope)-1])
		}
	}
	if p.list.SetRows(len(p.definitions)); !sameDoc || p.current != before && p.current >= 0 {
		p.list.MoveTo(p.current)
	}
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	switch call.ID {
	case command.Activate, command.Right, command.NewTab, command.Comment:
		return p.activate(call.ID), true
	}
	return nil, p.list.Do(call)
}

func (p *Pane) activate(id command.ID) intent.Intent {
	if len(p.definitions) == 0 {
		return nil
	}
	def := p.definitions[p.list.Cursor]
	if id == command.Comment {
		return intent.CommentOn(p.doc.Path, p.doc.Shown(), def)
	}
	return intent.Open{Place: intent.NameOf(p.doc.Path, p.doc.Shown(), def), NewTab: id == command.NewTab}
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m) {
		return nil
	}
	return p.activate(command.Activate)
}

// absence says why there is nothing to list.
func (p *Pane) absence() string {
	if p.doc == nil {
		return ""
	}
	outline := p.doc.Outlines[p.doc.Shown()]
	switch {
	case !p.doc.IsText(p.doc.Shown()) || p.doc.Notice != nil:
		return "No outline"
	case outline == nil:
		return "Reading…"
	case outline.Language == "" && outline.Notice == "":
		return "No outline for this kind of file"
	}
	return cmp.Or(outline.Notice, "No definitions")
}

// Draw shows the list in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	if len(p.definitions) == 0 {
		r.Sub(1, 0, r.W-2, r.H).Paragraph(p.absence(), t.Muted)
	}
	for i, line := range p.list.Rows(r) {
		if focused && i == p.list.Cursor || !focused && i == p.current {
			line.Fill(" ", t.Current(focused))
		}
		def := p.definitions[i]
		line = line.Sub(1, 0, line.W-2, 1)
		line.Spans(0, t.Mark(p.doc.Touched(def)))
		name := def.Name // with its receiver, if nothing above it says that
		if def.Depth > 0 {
			name = strings.Repeat(" ", min(2*def.Depth, line.W/2)) + def.ShortName
		}
		line.From(2).FitBeside(canvas.Span{Text: name, Style: t.Kind(def.Kind)}, canvas.Span{Text: " " + string(def.Kind), Style: t.Faint})
	}
}
