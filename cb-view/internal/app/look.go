package app

import (
	"os"
	"strconv"
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/theme"
	"code-browser/lib/settings"
)

// A look is the theme, and what it was chosen from.
type look struct {
	theme    *theme.Theme
	flag     string
	settings *settings.Settings
	depth    theme.Depth
	reported tcell.Color // the terminal's background, if it has said
	wanted   tcell.Color // theme.Dark or theme.Light, if the user has said
	current  tcell.Color
}

// follow takes up the settings. The command line's theme holds until the setting changes.
func (l *look) follow(now *settings.Settings) {
	was := l.settings
	if was == now {
		return
	}
	name := now.View.Theme
	if was == nil && l.flag != "" {
		name = l.flag
	}
	if l.settings = now; was == nil || was.View.Theme != name {
		l.wanted = map[string]tcell.Color{"dark": theme.Dark, "light": theme.Light}[name]
	}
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
	l.theme.Keys = l.settings.Keys
}

// guessBackground reads COLORFGBG, which ends in the number of the background's colour. Most terminals are dark.
func guessBackground(colorFgBg string) tcell.Color {
	if n, err := strconv.Atoi(colorFgBg[strings.LastIndexByte(colorFgBg, ';')+1:]); err == nil && (n == 7 || n > 8) {
		return theme.Light
	}
	return theme.Dark
}
