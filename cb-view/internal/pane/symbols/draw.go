package symbols

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

// A look is how a kind of change is shown. The ones that need reading come first.
type look struct {
	change api.ChangeKind
	mark   canvas.Span
	word   string
	faint  bool // it can be skipped
}

func looks(t *theme.Theme) []look {
	return []look{
		{api.SymbolModified, canvas.Span{Text: "~", Style: t.Modified}, "modified", false},
		{api.SymbolAdded, canvas.Span{Text: "+", Style: t.Added}, "added", false},
		{api.SymbolRemoved, canvas.Span{Text: "−", Style: t.Removed}, "removed", false},
		{api.SymbolRenamed, canvas.Span{Text: "R", Style: t.Renamed}, "renamed", false},
		{api.SymbolMoved, canvas.Span{Text: "→", Style: t.Renamed}, "moved", false},
		{api.SymbolComments, canvas.Span{Text: "#", Style: t.Faint}, "comments only", true},
		{api.SymbolReformatted, canvas.Span{Text: "=", Style: t.Faint}, "reformatted", true},
	}
}

// Draw shows the counts and the list in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	if p.symbols == nil {
		return
	}
	if p.width != r.W-2 {
		p.width = r.W - 2
		p.flatten()
	}
	p.listTop = p.drawSummary(r.Sub(1, 0, r.W-2, r.H), t)
	current, all := p.rowAt(p.current), looks(t)
	for i, line := range p.list.Rows(r.Below(p.listTop)) {
		if focused && i == p.list.Cursor || !focused && i == current {
			line.Fill(" ", t.Current(focused))
		}
		if line = line.Sub(1, 0, line.W-2, 1); p.rows[i].symbol == nil {
			p.drawFile(line, t, p.rows[i].file)
			continue
		} else if p.rows[i].impact != "" {
			p.drawImpact(line, t, p.rows[i])
			continue
		}
		for _, look := range all {
			if symbol := *p.rows[i].symbol; look.change == symbol.Change {
				drawSymbol(line.From(1), t, symbol, look)
			}
		}
	}
}

// drawSummary counts each kind of change, and so also explains the marks. It returns its height.
func (p *Pane) drawSummary(r canvas.Region, t *theme.Theme) (y int) {
	x := 0
	for _, look := range looks(t) {
		if count := p.counts[look.change]; count > 0 {
			spans := []canvas.Span{look.mark, {Text: " " + phrase.Number(count) + " " + look.word, Style: t.Muted}}
			if x > 0 && x+canvas.Width(spans...) > r.W {
				x, y = 0, y+1
			}
			x = r.Row(y).Spans(x, spans...) + 2
		}
	}
	y += min(x, 1)
	switch {
	case p.symbols.Err != nil:
		y += r.Below(y).Paragraph(p.symbols.Err.Error(), t.Error)
	case len(p.files.Changed) == 0:
		y += r.Below(y).Paragraph("Nothing is being compared", t.Muted)
	case !p.symbols.Done:
		y += r.Below(y).Paragraph(fmt.Sprintf("Reading %d/%d…", len(p.symbols.Files), len(p.files.Changed)), t.Muted)
	}
	y += p.drawSources(r.Below(y), t)
	r.Rule(y, "─", "─", t.Border)
	return y + 1
}

func (p *Pane) drawFile(r canvas.Region, t *theme.Theme, file *api.FileSymbols) {
	note := canvas.Span{Style: t.Muted}
	switch {
	case file.Notice != "":
		note = canvas.Span{Text: " not parsed", Style: t.Warning}
	case file.FormattingOnly:
		note.Text = " formatting only"
	case !p.isOpen(file) && len(file.Symbols) > 0:
		note.Text = fmt.Sprintf(" ▸ %d", len(file.Symbols))
	}
	folder, name := path.Split(string(file.Path))
	r = r.From(r.Spans(0, t.Status(file.Status)) + 1).Right(note)
	style := canvas.Style{}.Bold()
	if file.Language == "" {
		style = t.Muted
	}
	r.FitEnd(canvas.Span{Text: folder, Style: t.Faint}, canvas.Span{Text: name, Style: style})
}

func drawSymbol(r canvas.Region, t *theme.Theme, s api.SymbolChange, look look) {
	name := canvas.Span{Text: cmp.Or(s.Name, "(top level)"), Style: t.Kind(s.Kind)}
	if look.faint {
		name.Style = t.Faint
	}
	r = r.From(r.Spans(0, look.mark) + 1)
	if s.Signature {
		r = r.Right(canvas.Span{Text: " sig", Style: t.Warning})
	}
	var from []string
	if s.OldPath != "" {
		from = append(from, path.Base(string(s.OldPath)))
	}
	if s.OldName != "" {
		from = append(from, s.OldName)
	}
	tooLong := canvas.Width(name) > r.W
	if tooLong && (s.Kind == api.KindTest || !strings.ContainsAny(name.Text, ".:")) { // no owner to drop, and tests often end alike
		r.FitMiddle(name)
		return
	}
	if cut := strings.LastIndexAny(name.Text, ".:"); tooLong {
		name.Text = name.Text[cut+1:]
	}
	if rest := r.FitEnd(name); from != nil {
		rest.Fit(canvas.Span{Text: " ← " + strings.Join(from, " "), Style: t.Muted})
	}
}
