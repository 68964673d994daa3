package code

import (
	"cmp"
	"path"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

// A crumb is a definition named in the title, and the cells that name it.
type crumb struct {
	start, end int
	api.Definition
}

// Scope returns the definitions around the cursor, outermost first.
func (p *Pane) Scope() []api.Definition {
	if p.layout.Len() == 0 {
		return nil
	}
	at := p.Place()
	return p.file.Scope(at.Side, at.Line)
}

// drawTitle shows the path, the labels and the scope, and returns how many rows they took. That never depends on the
// scope, which changes as the cursor moves, and labels are never cut to make room.
func (p *Pane) drawTitle(r canvas.Region, t *theme.Theme) (height int) {
	folder, name := path.Split(cmp.Or(p.file.Package, string(p.doc.Path)))
	title := []canvas.Span{{Text: folder, Style: t.Muted}, {Text: name, Style: canvas.Style{}.Bold()}}
	row := r.Sub(1, 0, r.W-2, 1)
	if added, removed := p.file.Stat(); added+removed > 0 {
		row = row.Right(append([]canvas.Span{{Text: "  "}}, t.Counts(added, removed)...)...)
	}
	labels := canvas.Span{Text: strings.Join(p.labels(), " · "), Style: t.Warning}
	if p.Remark != "" {
		labels.Text = strings.TrimPrefix(labels.Text+" · "+p.Remark, " · ")
	}
	if height = 1; labels.Text != "" && canvas.Width(append(title, labels)...)+2 <= row.W {
		title = append(title, canvas.Span{Text: "  "}, labels)
	} else if labels.Text != "" {
		height += r.Sub(1, 1, r.W-2, r.H/3+1).Paragraph(labels.Text, labels.Style)
	}

	// The scope may take room from the folder, but none from the name or the labels.
	scope, names := p.Scope(), []canvas.Span{}
	if len(scope) > 0 && scope[0].Kind == api.KindHeading { // headings are long, and the nearest says most
		scope = scope[len(scope)-1:]
	}
	for i, def := range scope {
		if names = append(names, canvas.Span{Text: " › ", Style: t.Faint}, canvas.Span{Text: def.ShortName, Style: t.Kind(def.Kind)}); i == 0 {
			names[1].Text = def.Name
		}
	}
	width := min(canvas.Width(title...), max(row.W-canvas.Width(names...), canvas.Width(title[1:]...)+min(len(folder), 8)))
	row.Sub(0, 0, width, 1).FitEnd(title...)
	p.crumbs, row = p.crumbs[:0], row.From(width)
	for i, def := range scope {
		rest := row.Fit(names[2*i : 2*i+2]...)
		p.crumbs, row = append(p.crumbs, crumb{row.X - r.X, rest.X - r.X, def}), rest
	}
	return height
}

func (p *Pane) clickTitle(x int) intent.Intent {
	for _, c := range p.crumbs {
		if x >= c.start && x < c.end {
			return intent.Open{Place: intent.NameOf(p.doc.Path, p.Place().Side, c.Definition)}
		}
	}
	return nil
}
