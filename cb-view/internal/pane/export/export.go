// Package export is the dialog that shows what an export would send, asks, and follows it to its end.
package export

import (
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

type stage int

const (
	planning stage = iota
	asking
	sending
	done
	failed
)

// A Dialog starts out waiting for a plan. Its owner sets the exported fields, and tells it what happens.
type Dialog struct {
	To api.Destination
	// OnPlan asks for a new plan, and OnSend carries out the one that the user has agreed to.
	OnPlan, OnStop, OnClose func()
	OnSend                  func(api.Plan)
	// Hidden is set once it has been closed, which an export outlasts.
	Hidden bool

	stage    stage
	plan     api.Plan
	progress api.Progress
	outcome  api.Exported
	problem  string
	// seen is set once the plan has been drawn, so that a y that was typed ahead agrees to nothing.
	seen, fullText bool

	// The rows are built again when the theme or the width changes, or when theme is cleared.
	theme       *theme.Theme
	width       int
	rows        [][]canvas.Span
	top, height int
}

func (d *Dialog) enter(s stage, err error) {
	if d.stage, d.seen, d.theme, d.top = s, false, nil, 0; err != nil {
		d.stage, d.problem = failed, err.Error()
	}
}

// Planned shows a plan, or why there is none.
func (d *Dialog) Planned(plan api.Plan, err error) {
	d.plan = plan
	d.enter(asking, err)
}

// Advance shows how far the export has come.
func (d *Dialog) Advance(p api.Progress) { d.progress, d.theme = p, nil }

// Finished shows how the export ended.
func (d *Dialog) Finished(outcome api.Exported, err error) {
	d.outcome = outcome
	d.enter(done, err)
}

// Handle takes an event. Only y sends, so that an enter meant for something else cannot.
func (d *Dialog) Handle(event input.Event) intent.Intent {
	if m, ok := event.(input.Mouse); ok {
		d.top += m.Scroll()
	}
	key, _ := event.(input.Key)
	d.top += map[input.Key]int{
		"j": 1, "down": 1, "k": -1, "up": -1, "G": len(d.rows), "g": -len(d.rows),
		"ctrl-d": d.height / 2, "ctrl-u": -d.height / 2, "pgdn": d.height, "space": d.height, "pgup": -d.height,
	}[key]
	d.top = max(min(d.top, len(d.rows)-d.height), 0)
	switch {
	case key == "y" && d.stage == asking && d.seen && !d.plan.Empty():
		d.progress = api.Progress{Phase: "Starting"}
		d.enter(sending, nil)
		d.OnSend(d.plan)
	case key == "t" && d.stage == asking:
		d.fullText, d.theme = !d.fullText, nil
	case key == "r" && d.stage == failed:
		d.enter(planning, nil)
		d.OnPlan()
	case key == "o" && d.stage == done:
		return intent.Dismiss{Then: intent.Visit(d.outcome.URL)}
	case (key == "s" || key == "ctrl-c") && d.stage == sending:
		d.OnStop()
		return intent.Dismiss{}
	case key == "esc", key == "q", key == "n", key == "ctrl-c", key == "enter" && d.stage == done:
		d.Hidden = true
		d.OnClose()
		return intent.Dismiss{}
	}
	return nil
}
