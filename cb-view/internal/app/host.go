package app

import (
	"context"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/terminal"
	"code-browser/lib/command"
)

// Do implements window.Host.
func (a *app) Do(id command.ID) {
	switch id {
	case command.Quit:
		a.done = true
	case command.Redraw:
		a.term.Repaint()
	case command.Theme:
		a.look.flip()
	case command.Suspend:
		if err := a.term.Suspend(); err != nil {
			a.done, a.err = true, err
		}
	}
}

// Copy implements window.Host.
func (a *app) Copy(text string) {
	a.term.Copy(text)
	repo := string(a.space.Subject.Repo.Location)
	effect.Run(a.run, effect.Job{Key: "copy", Urgent: true},
		func(ctx context.Context) (struct{}, error) {
			return struct{}{}, terminal.CopyThroughTmux(ctx, text, repo)
		},
		func(_ struct{}, err error) {
			if err != nil {
				a.space.Say("Sent to the terminal. If tmux drops it, run: tmux set -g set-clipboard on")
			}
		})
}
