// Package agents is the window's side of the questions that agents put to the user, which wait in the supervisor.
package agents

import (
	"context"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/pane/question"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	watchJob = "agents/watch"
	// within starts the key of every job that is about the question on the screen, and ends with it.
	within    = "agents/question/"
	settleJob = within + "settle"

	rewatchDelay = time.Second
	// A yes is taken only so long after the dialog was opened, and after its question took the place of another.
	afterOpening  = 300 * time.Millisecond
	afterArriving = time.Second
)

// A Desk belongs to the window's loop.
type Desk struct {
	// client must not start a supervisor, or an idle window would undo cb stop.
	client *wire.Client
	run    *effect.Runner
	space  *workspace.Workspace
	bell   func()

	dialog  *question.Dialog
	arrived time.Time
}

// New returns a desk that rings bell for each new question.
func New(client *wire.Client, run *effect.Runner, space *workspace.Workspace, bell func()) *Desk {
	return &Desk{client: client, run: run, space: space, bell: bell}
}

// Drawn starts the watch, which no first frame has to wait for.
func (d *Desk) Drawn() {
	if !d.run.Running(watchJob) {
		d.watch(0)
	}
}

func (d *Desk) watch(delay time.Duration) {
	client := d.client
	effect.Stream(d.run, effect.Job{Key: watchJob},
		func(ctx context.Context, send func(api.Questions) error) (wire.None, error) {
			if _, err := effect.After(delay)(ctx); err != nil {
				return wire.None{}, err
			}
			return api.WatchQuestions.Call(ctx, client, wire.None{}, send)
		},
		d.receive,
		func(wire.None, error) { // the questions have gone with the supervisor
			d.receive(api.Questions{})
			d.watch(rewatchDelay)
		})
}

// receive never hands the keys from one question to the next.
func (d *Desk) receive(now api.Questions) {
	if d.dialog != nil && (now.First == nil || now.First.ID != d.dialog.ID) {
		if time.Until(d.dialog.Expires) < time.Second {
			d.space.Say("No answer in time, so " + d.dialog.Agent + " may not " + d.dialog.Action)
		}
		d.dialog = nil
		d.run.Cancel(within)
	}
	if now.First == nil {
		return
	}
	if d.dialog == nil {
		d.dialog, d.arrived = &question.Dialog{Question: *now.First}, time.Now()
		d.bell()
		d.tick()
	}
	d.dialog.Behind = now.Waiting - 1
}

// tick has the time that is left drawn again each second.
func (d *Desk) tick() {
	effect.Run(d.run, effect.Job{Key: within + "tick"}, effect.After(time.Second), func(struct{}, error) { d.tick() })
}

// Dialog returns the question that is to be answered next, or nil.
func (d *Desk) Dialog() *question.Dialog { return d.dialog }

// IsOpen reports whether a question has the keys.
func (d *Desk) IsOpen() bool { return d.dialog != nil && d.dialog.State == question.Open }

// Open gives the keys to the question.
func (d *Desk) Open() {
	dialog := d.dialog
	if dialog == nil {
		d.space.Say("No agent is waiting for an answer")
		return
	}
	dialog.State, dialog.Settled = question.Open, false
	effect.Run(d.run, effect.Job{Key: settleJob}, effect.After(max(afterOpening, afterArriving-time.Since(d.arrived))),
		func(struct{}, error) { dialog.Settled = true })
}

// Handle passes an event to the open question, and reports whether it was meant for that.
func (d *Desk) Handle(event input.Event) bool {
	switch response := d.dialog.Handle(event); response {
	case question.Yes, question.No:
		d.answer(response == question.Yes)
	case question.Later:
		d.dialog.State = question.Aside
	case question.Stray:
		d.dialog.State = question.Waiting
		return false
	}
	return true
}

func (d *Desk) answer(yes bool) {
	client, asked := d.client, d.dialog.Question
	d.dialog.State = question.Waiting
	effect.Run(d.run, effect.Job{Key: "agents/answer/" + asked.ID, Urgent: true},
		func(ctx context.Context) (wire.None, error) {
			return api.AnswerQuestion.Call(ctx, client, api.AnswerQuestionParams{ID: asked.ID, Yes: yes})
		},
		func(_ wire.None, err error) {
			switch {
			case err != nil:
				d.space.Fail(err)
			case yes:
				d.space.Say("Allowed " + asked.Agent + " to " + asked.Action + ", once")
			default:
				d.space.Say("Refused: " + asked.Agent + " may not " + asked.Action)
			}
		})
}
