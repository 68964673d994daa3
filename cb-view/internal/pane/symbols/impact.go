package symbols

import (
	"cmp"
	"fmt"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// impactIndent is where the line under a symbol starts.
const impactIndent = 3

// breaks reports whether a change is of a kind that its callers must follow.
func breaks(impact *api.Impact) bool { return impact.Signature || impact.Change != api.SymbolModified }

// impactLines returns what to say under a symbol. The mark before the symbol already says modified, renamed or removed.
func impactLines(impact *api.Impact, width int) (lines []string) {
	if impact == nil || len(impact.References) == 0 {
		return nil
	}
	phrases := impact.Summary()
	if !impact.Signature {
		phrases = phrases[1:]
	}
	for _, phrase := range phrases {
		if last := len(lines) - 1; last < 0 {
			lines = append(lines, phrase)
		} else if len(lines[last]+", "+phrase) <= width {
			lines[last] += ", " + phrase
		} else {
			lines[last], lines = lines[last]+",", append(lines, phrase)
		}
	}
	return lines
}

func (p *Pane) drawImpact(r canvas.Region, t *theme.Theme, at row) {
	style, impact := t.Muted, p.symbols.Impact(at.file.Path, *at.symbol)
	if breaks(impact) && impact.Untouched() > 0 {
		style = t.Warning
	}
	r.From(impactIndent).Fit(canvas.Span{Text: at.impact, Style: style})
}

// drawSources says where the callers came from, and returns its height.
func (p *Pane) drawSources(r canvas.Region, t *theme.Theme) int {
	var names []string
	for _, source := range api.Sources() {
		if p.sources[source] {
			names = append(names, string(source))
		}
	}
	text := "Callers by " + strings.Join(names, " and ")
	switch {
	case p.symbols.Notice != "":
		return r.Paragraph(p.symbols.Notice, t.Warning)
	case names == nil:
		return 0
	case p.symbols.Tracing:
		text += "…"
	case len(names) == 1 && p.sources[api.SourceSearch]:
		if hint := t.Keys.Key(command.Index) + " index"; len(text)+2+len(hint) <= r.W {
			r.Row(0).Right(canvas.Span{Text: hint, Style: t.Faint})
		}
	}
	return r.Paragraph(text, t.Faint)
}

// walk lists a symbol's references, and opens the first: one that the change did not touch, if there is any.
func walk(impact *api.Impact, newTab bool) intent.Intent {
	name := cmp.Or(impact.OldName, impact.Name)
	results := intent.Results{Title: fmt.Sprintf("%s (%s)", impact.Name, impact.Source), Find: name[strings.LastIndexAny(name, ".:")+1:], NewTab: newTab}
	for _, r := range impact.References {
		note := intent.Remark{Text: "untouched", Warn: breaks(impact)}
		if r.Changed {
			note = intent.Remark{Text: "changed"}
		}
		if r.Base {
			note.Side = doc.Base
		}
		if r.Source != impact.Source {
			note.Text += ", " + string(r.Source)
		}
		results.Add(r.Location, note)
	}
	return results
}
