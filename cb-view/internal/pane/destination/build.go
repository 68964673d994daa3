package destination

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

const (
	// fewChecks is how many are listed whatever their state.
	fewChecks = 8
	// glimpse is how many lines of a body the compact form shows.
	glimpse = 8
)

func (p *Pane) add(spans ...canvas.Span) { p.rows = append(p.rows, row{spans: spans}) }

func (p *Pane) muted(text string) canvas.Span { return canvas.Span{Text: text, Style: p.theme.Muted} }

func (p *Pane) text(text string, role markdown.Role) {
	for _, line := range markdown.Wrap(markdown.Run{}, markdown.Line{{Text: text, Role: role}}, p.width) {
		p.add(line.Spans(p.theme)...)
	}
}

func (p *Pane) button(text, key string, does intent.Intent) {
	p.rows = append(p.rows, row{
		spans: []canvas.Span{{Text: "› ", Style: p.theme.Key}, {Text: text}}, aside: canvas.Span{Text: key, Style: p.theme.Key}, does: does,
	})
}

func (p *Pane) command(text string, id command.ID) {
	key := p.theme.Keys.Key(id)
	if strings.HasPrefix(key, ":") {
		key = ""
	}
	p.button(text, key, intent.Run(id))
}

func (p *Pane) section(title string, about ...canvas.Span) {
	p.add()
	p.add(append([]canvas.Span{{Text: title + "  ", Style: canvas.Style{}.Bold()}}, about...)...)
}

// body puts a bar beside a stranger's text, so that none of it can pass for a line of the page.
func (p *Pane) body(text string) {
	lines, _ := p.gallery.Render(text, max(p.width-2, 1))
	bar := canvas.Span{Text: "│ ", Style: p.theme.Renamed}
	for i, line := range lines {
		if p.Compact && i == glimpse && len(lines) > glimpse+1 {
			more := p.muted("… " + phrase.Count(len(lines)-i, "more line"))
			p.rows = append(p.rows, row{spans: []canvas.Span{bar, more}, does: intent.Run(command.Destination)})
			return
		}
		p.rows = append(p.rows, row{spans: append([]canvas.Span{bar}, line.Spans(p.theme)...), body: line, does: line.Follow()})
	}
}

func (p *Pane) build() {
	p.gallery = p.Library.Gallery()
	o := p.overlay
	if o == nil {
		p.text("Reading…", markdown.Muted)
		return
	}
	p.heading()
	p.add()
	if p.Compact {
		p.command("Open as a tab", command.Destination)
		p.actions()
	} else {
		p.button("Start with the first file", p.theme.Keys.Key(command.NextChange), start)
		p.export()
	}
	if o.Proposal != nil {
		if p.section("Description"); strings.TrimSpace(o.Proposal.Body) == "" {
			p.text("There is none.", markdown.Muted)
		}
		p.body(o.Proposal.Body)
	}
	if !o.Fetched.IsZero() {
		p.checks()
		p.comments("Reviews", o.Reviews)
		p.threads()
		p.comments("Conversation", o.Conversation)
	}
	if !p.Compact {
		p.add()
		p.actions()
	}
}

func (p *Pane) heading() {
	o, t := p.overlay, p.theme
	if o.Proposal == nil {
		p.text(o.Project+o.Short, markdown.Strong)
	} else {
		p.text(o.Proposal.Title, markdown.Strong)
		who := []canvas.Span{State(t, o.Proposal.State), p.muted("  " + o.Short + " by "), {Text: o.Proposal.Author}}
		branches := []canvas.Span{{Text: o.Proposal.Base.Label, Style: t.Accent}, p.muted(" ← "), {Text: o.Proposal.Head.Label, Style: t.Accent}}
		if p.Compact {
			p.add(who...)
			p.add(branches...)
		} else {
			p.add(slices.Concat(who, []canvas.Span{p.muted(", " + phrase.Ago(o.Proposal.Created, time.Now()) + "   ")}, branches)...)
		}
	}
	source := " from " + o.System
	if !p.Compact {
		source += ", " + o.Project
	}
	switch {
	case o.Fetching:
		source += ", fetching…"
	case !o.Fetched.IsZero() && p.Compact:
		source += ", " + o.Fetched.Local().Format("15:04")
	case !o.Fetched.IsZero():
		source += ", fetched " + o.Fetched.Local().Format("2 Jan 15:04")
	}
	p.add(canvas.Span{Text: "remote", Style: t.Renamed}, p.muted(source))
	if o.Problem != "" {
		p.text("It could not be fetched: "+o.Problem+".", markdown.Warning)
	}
	if o.Proposal != nil && o.Proposal.Head.Commit != p.head {
		p.text(fmt.Sprintf("Its head is %s, and you are reading %s.", gitid.Short(o.Proposal.Head.Commit), gitid.Short(p.head)), markdown.Warning)
	}
}

func (p *Pane) export() {
	if n := p.overlay.Waiting; n > 0 {
		p.command("Export "+phrase.Count(n, "item"), command.Export)
	}
}

func (p *Pane) actions() {
	if p.Compact {
		p.export()
	}
	p.command("Fetch", command.Fetch)
	p.command("Open on "+p.overlay.System, command.Visit)
	p.command("Detach", command.Detach)
}

func (p *Pane) checks() {
	o := p.overlay
	p.section("Checks", tally(p.theme, o.Checks)...)
	if o.ChecksProblem != "" {
		p.text("They could not be read: "+o.ChecksProblem+".", markdown.Warning)
	} else if len(o.Checks) == 0 {
		p.text("There are none.", markdown.Muted)
	}
	folded := 0
	for _, state := range checkStates {
		for _, check := range o.Checks {
			switch calm := state == api.CheckPassed || state == api.CheckSkipped; {
			case check.State != state:
			case calm && !p.allChecks && (p.Compact || len(o.Checks) > fewChecks):
				folded++
			default:
				spans := []canvas.Span{mark(p.theme, state), {Text: " " + check.Name}, p.muted("  " + string(state) + "  " + check.Detail)}
				p.rows = append(p.rows, row{spans: spans, does: intent.Visit(check.URL)})
			}
		}
	}
	if folded > 0 {
		p.rows = append(p.rows, row{spans: []canvas.Span{p.muted("▸ " + phrase.Number(folded) + " passed or skipped")}, unfolds: true})
	}
}

func (p *Pane) threads() {
	if all := p.overlay.Threads; len(all) > 0 {
		open := len(slices.DeleteFunc(slices.Clone(all), func(t api.RemoteThread) bool { return t.State != api.ThreadOpen }))
		p.section("Threads", p.muted(phrase.Number(open)+" of "+phrase.Number(len(all))+" open"))
		p.command("List them", command.Threads)
	}
}

func (p *Pane) comments(title string, comments []api.RemoteComment) {
	if len(comments) == 0 {
		return
	}
	p.section(title, p.muted(phrase.Number(len(comments))))
	for i, c := range comments {
		if i > 0 && comments[i-1].Body != "" {
			p.add()
		}
		byline := []canvas.Span{{Text: c.Author, Style: p.theme.Accent}}
		fact := func(holds bool, span canvas.Span) {
			if holds {
				byline = append(byline, p.muted(" · "), span)
			}
		}
		fact(c.Verdict != "", p.theme.Verdict(c.Verdict))
		fact(c.Dismissed, p.muted("dismissed"))
		fact(c.Pending, canvas.Span{Text: "not submitted", Style: p.theme.Warning})
		fact(c.Commit != "" && c.Commit != p.overlay.Proposal.Head.Commit, p.muted("on "+gitid.Short(c.Commit)))
		fact(c.Edited, p.muted("edited"))
		fact(true, p.muted(phrase.Ago(c.Created, time.Now())))
		p.add(byline...)
		p.body(c.Body)
	}
}
