package app

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/command"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/terminal"
	"code-browser/cb-view/internal/theme"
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

// A look is the theme, and what it was chosen from.
type look struct {
	theme    *theme.Theme
	depth    theme.Depth
	reported tcell.Color // the terminal's background, if it has said
	wanted   tcell.Color // theme.Dark or theme.Light, if the user has said
	current  tcell.Color
}

func (l *look) choose(name string, depth theme.Depth) {
	l.depth, l.wanted = depth, map[string]tcell.Color{"dark": theme.Dark, "light": theme.Light}[name]
	l.apply()
}

// report takes the terminal's answer, or its lack of one.
func (l *look) report(background tcell.Color) {
	if l.reported = background; background == tcell.ColorDefault {
		l.reported = guessBackground(os.Getenv("COLORFGBG"))
	}
	l.apply()
}

func (l *look) flip() {
	if l.wanted = theme.Dark; theme.IsDark(l.current) {
		l.wanted = theme.Light
	}
	l.apply()
}

// apply mixes tints from the real background unless that contradicts the user.
func (l *look) apply() {
	l.current = l.reported
	if l.wanted != tcell.ColorDefault && (l.reported == tcell.ColorDefault || theme.IsDark(l.reported) != theme.IsDark(l.wanted)) {
		l.current = l.wanted
	}
	l.theme = theme.New(l.depth, l.current)
}

// guessBackground reads COLORFGBG, which ends in the number of the background's colour. Most terminals are dark.
func guessBackground(colorFgBg string) tcell.Color {
	if n, err := strconv.Atoi(colorFgBg[strings.LastIndexByte(colorFgBg, ';')+1:]); err == nil && (n == 7 || n > 8) {
		return theme.Light
	}
	return theme.Dark
}
