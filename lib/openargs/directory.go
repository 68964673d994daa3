package openargs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"code-browser/lib/api"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

// Directory turns a command's PATH or URL into the Repo that methods take. It clones a URL that is not in the cache.
func Directory(ctx context.Context, c *wire.Client, arg string) (api.Path, error) {
	if !IsURL(arg) {
		abs, err := filepath.Abs(arg)
		return api.Path(abs), err
	}
	var meter Meter
	defer meter.Clear()
	clone, err := api.GitClone.Call(ctx, c, api.CloneParams{URL: arg, Access: api.OwnAccess()}, meter.Show)
	return clone.Location, err
}

// A Meter shows a transfer's progress on one line of standard error, if that is a terminal.
type Meter struct{ shown bool }

const clearLine = "\r\x1b[K"

// Show replaces the line.
func (m *Meter) Show(p api.Progress) error {
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return nil
	}
	m.shown = true
	_, err := fmt.Fprintf(os.Stderr, "%s%.70s", clearLine, safetext.Line(p.String()))
	return err
}

// Clear removes the line.
func (m *Meter) Clear() {
	if m.shown {
		fmt.Fprint(os.Stderr, clearLine)
	}
	m.shown = false
}
