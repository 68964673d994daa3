package settingspage

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/settings"
)

const (
	maxWidth, maxHeight = 100, 28
	nameWidth           = 22
	detailRows          = 5
)

var sources = map[settings.Scope]string{
	settings.Default: "default", settings.User: "yours", settings.UserRepo: "yours, here", settings.Repo: "the repository's",
	settings.Strict: "strictest",
}

// Draw shows the dialog over the screen.
func (p *Page) Draw(screen canvas.Region, t *theme.Theme) {
	section, scope := p.sections[p.section], "user"
	if p.scope == settings.UserRepo {
		scope = p.repo
	}
	box := screen.Centre(min(screen.W-2, maxWidth), min(screen.H-2, maxHeight))
	inside := box.Box("settings "+scope+"/"+section.Name, t.Faint, t.Key)
	box.Rule(2, "├", "┤", t.Faint)
	box.Rule(box.H-detailRows-3, "├", "┤", t.Faint)
	p.drawTabs(inside.Row(0), t)

	list := inside.Sub(0, 2, inside.W, inside.H-detailRows-4)
	p.box, p.rows = box.Rect, list.Rect
	for i, line := range p.list.Rows(list) {
		if i == p.list.Cursor {
			line.Fill(" ", t.Current(p.editing == nil))
		}
		p.drawRow(line.Sub(1, 0, line.W-2, 1), t, section.Rows[i], i == p.list.Cursor)
	}
	p.drawDetail(inside.Sub(1, inside.H-detailRows-1, inside.W-2, detailRows), t)

	hints := slices.Concat(t.Hint("enter", "change"), t.Hint("x", "unset"), t.Hint("h l", "section"), t.Hint("tab", "scope"), t.Hint("esc", "close"))
	if p.editing != nil {
		hints = slices.Concat(t.Hint("enter", "save"), t.Hint("esc", "cancel"))
	}
	inside.Row(inside.H-1).Spans(1, hints...)
}

func (p *Page) drawTabs(r canvas.Region, t *theme.Theme) {
	p.buttons = p.buttons[:0]
	tab := func(title string, current bool, press func()) {
		style := t.Faint
		if current {
			style = t.Key
		}
		end := r.Text(1, title, style) + 1
		p.buttons, r = append(p.buttons, button{r.Sub(0, 0, end, 1).Rect, press}), r.From(end)
	}
	scopes := r.From(r.W)
	if p.repo != "" {
		scopes = r.From(max(r.W-len(" Everywhere  Here "), 0))
	}
	r = r.Sub(0, 0, r.W-scopes.W, 1)
	first, end := fitTabs(p.sections, p.section, r.W)
	if first > 0 {
		tab("‹", false, func() { p.show(first - 1) })
	}
	for i := first; i < end; i++ {
		tab(p.sections[i].Title, i == p.section, func() { p.show(i) })
	}
	if end < len(p.sections) {
		tab("›", false, func() { p.show(end) })
	}
	if r = scopes; p.repo != "" {
		tab("Everywhere", p.scope == settings.User, func() { p.setScope(settings.User) })
		tab("Here", p.scope == settings.UserRepo, func() { p.setScope(settings.UserRepo) })
	}
}

// fitTabs returns the run of sections that has room in a row, with arrows for the rest. It includes the current one.
func fitTabs(sections []settings.Section, current, width int) (first, end int) {
	fits := func() bool {
		used := len(" < ") * (min(first, 1) + min(len(sections)-end, 1))
		for _, section := range sections[first:end] {
			used += len(section.Title) + 2
		}
		return used <= width
	}
	for end = len(sections); !fits() && end-first > 1; {
		if end > current+1 {
			end--
		} else {
			first++
		}
	}
	return first, end
}

func (p *Page) drawRow(r canvas.Region, t *theme.Theme, row settings.Row, current bool) {
	_, name, _ := strings.Cut(row.Name, ".")
	r.Sub(0, 0, nameWidth-1, 1).Fit(canvas.Span{Text: name})
	if r = r.From(nameWidth); current && p.editing != nil {
		p.editing.Draw(r, canvas.Span{Text: row.Takes(), Style: t.Faint})
		return
	}
	source, value := canvas.Span{Text: "  " + sources[row.Source], Style: t.Muted}, canvas.Span{Text: row.Value, Style: t.Accent}
	if row.Source == settings.Default {
		source.Style, value.Style = t.Faint, canvas.Style{}
	}
	if row.Locked {
		source.Text += ", locked"
	}
	r = r.Right(source)
	if len(row.Problems) > 0 {
		r = r.Right(canvas.Span{Text: "  a value is ignored", Style: t.Warning})
	}
	r.Fit(value)
}

// drawDetail explains the current row, after anything that is wrong with it or with a whole file.
func (p *Page) drawDetail(r canvas.Region, t *theme.Theme) {
	row := p.row()
	say := func(text string, style canvas.Style) { r = r.Below(r.Paragraph(text, style)) }
	if p.failure != nil {
		say(p.failure.Error(), t.Error)
	}
	for _, problem := range row.Problems {
		say(problem.Error(), t.Warning)
	}
	say(row.Help, canvas.Style{})
	for _, problem := range p.store.Layers().Resolve().Problems {
		if !slices.ContainsFunc(p.sections, func(s settings.Section) bool {
			return slices.ContainsFunc(s.Rows, func(r settings.Row) bool { return slices.Contains(r.Problems, problem) })
		}) {
			say(problem.Error(), t.Warning)
		}
	}
	say("Takes "+row.Takes()+".", t.Muted)
	if row.File != "" {
		say("Set at "+row.String(), t.Muted)
	}
}
