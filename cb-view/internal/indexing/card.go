package indexing

import (
	"fmt"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/menu"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// Badge returns what the header says while projects are being indexed, or after one has failed.
func (d *Desk) Badge(t *theme.Theme) canvas.Span {
	planned, failed := 0, 0
	for _, p := range d.projects {
		if p.Phase != api.PhaseIdle {
			planned++
		}
		if p.Phase == api.PhaseFailed {
			failed++
		}
	}
	if busy := d.busy(); busy > 0 {
		return canvas.Span{Text: fmt.Sprintf("indexing %d/%d", planned-busy+1, planned), Style: t.Muted}
	} else if failed > 0 {
		return canvas.Span{Text: fmt.Sprintf("%d not indexed %s", failed, t.Keys.Key(command.Sandbox)), Style: t.Warning}
	}
	return canvas.Span{}
}

// Write writes the card in the Sandbox tab.
func (d *Desk) Write(s *menu.Sheet) {
	if !d.listed && !d.run.Running(listJob) && !d.begun {
		d.List()
	}
	if len(d.projects) == 0 && d.notice == "" {
		return
	}
	s.Gap()
	s.Add(canvas.Span{Text: "Index", Style: canvas.Style{}.Bold()})
	if d.notice != "" {
		s.Text(d.notice, s.Warning)
	}
	for _, p := range d.projects {
		writeProject(s, p)
	}
	if s.Gap(); d.busy() > 0 {
		s.Command("Stop indexing", command.StopIndexing)
	} else {
		s.Command("Index the projects", command.Index)
	}
	s.Command("Index on opening", command.AutoIndex)
	s.Rows[len(s.Rows)-1].Aside = canvas.Span{Text: map[bool]string{true: "on", false: "off"}[d.prefs.Index.Auto], Style: s.Muted}
}

func writeProject(s *menu.Sheet, p api.ProjectState) {
	sign, status := canvas.Span{Text: "… ", Style: s.Accent}, canvas.Span{Text: string(p.Phase), Style: s.Accent}
	var does intent.Intent = intent.ShowIndexLog{Project: p.ID, Base: p.Base}
	switch p.Phase {
	case api.PhaseIdle:
		sign, status = canvas.Span{Text: "· ", Style: s.Faint}, canvas.Span{Text: "no index", Style: s.Faint}
		if !p.Base {
			does = intent.Index(p.ID)
		}
	case api.PhaseQueued:
		sign.Style, status.Style = s.Faint, s.Faint
	case api.PhaseReady:
		sign, status = canvas.Span{Text: "✓ ", Style: s.Added}, canvas.Span{Text: strings.TrimPrefix(p.Status(), "ready, "), Style: s.Muted}
	case api.PhaseFailed:
		sign, status.Style = canvas.Span{Text: "✕ ", Style: s.Error}, s.Error
	}
	s.Rows = append(s.Rows, menu.Row{Spans: []canvas.Span{sign, {Text: p.Label()}}, Aside: status, Key: "project " + p.Label(), Does: does})

	defer s.Indent()()
	if made := p.Made(); made != "" {
		s.Text(made, s.Muted)
	}
	if p.Phase.Busy() && p.Detail != "" {
		s.Add(canvas.Span{Text: p.Detail, Style: s.Faint})
	} else if p.Detail != "" {
		s.Text(p.Detail, s.Warning)
	}
	if !p.Base {
		writeFacts(s, p)
	}
}

func writeFacts(s *menu.Sheet, p api.ProjectState) {
	if p.Phase == api.PhaseFailed || p.Phase == api.PhaseReady && p.Detail != "" {
		s.Button("Try again", intent.Index(p.ID))
		s.Rows[len(s.Rows)-1].Key += p.ID
	}
	version := canvas.Span{Text: p.Describe(), Style: s.Muted}
	if p.Unmatched {
		version.Style = s.Warning
	} else if p.Version == "" {
		version.Text = "any version"
	}
	s.Rows = append(s.Rows, menu.Row{Spans: []canvas.Span{version}, Key: "version " + p.ID, Does: intent.ChooseVersion(p.ID)})
	if p.DependsOn != nil {
		s.Text("depends on "+strings.Join(p.DependsOn, ", "), s.Muted)
	}
	if p.UsedBy != nil {
		s.Text("used by "+strings.Join(p.UsedBy, ", "), s.Muted)
	}
}

// VersionPrompt returns the dialog that takes a project's toolchain version.
func VersionPrompt(id string) *picker.Picker {
	p := &picker.Picker{
		Title: "The toolchain for " + id, Placeholder: "a version, such as 3.12", Note: "It is kept in your settings, not in the repository.",
		Keys: [][2]string{{"enter", "choose"}, {"esc", "close"}},
	}
	p.OnQuery = func(query string) {
		choice := intent.SetVersion{Project: id, Version: strings.TrimSpace(query)}
		item := picker.Item{Label: "Use " + choice.Version, Choose: func(bool) intent.Intent { return intent.Dismiss{Then: choice} }}
		if choice.Version == "" {
			item.Label = "Go by the repository's files"
		}
		p.SetItems([]picker.Item{item})
	}
	p.SetQuery("")
	return p
}
