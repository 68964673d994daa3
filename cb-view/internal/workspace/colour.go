package workspace

import (
	"context"
	"fmt"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
)

const (
	colourJob = within + "colour/"
	// blockLines is how many lines are coloured by one call.
	blockLines = 256
)

// A block is a run of lines that are coloured together.
type block struct {
	side  doc.Side
	index int
}

func blockOf(side doc.Side, line int) block { return block{side, (line - 1) / blockLines} }

// colour asks for the colours of the lines on and near the screen, and of where the next file will open. It cancels
// the requests for any others.
func (w *Workspace) colour() {
	wanted := map[string]bool{}
	if tab := w.Tab(); tab.Pane != nil {
		last := [2]block{{index: -1}, {index: -1}}
		for side, line := range tab.Pane.Lines() {
			if b := blockOf(side, line); b != last[side] {
				last[side] = b
				wanted[w.colourBlock(tab.book, b)] = true
			}
		}
	}
	if path := w.upcoming(); path != "" {
		if next := w.shelf.find(path, w.reading(path)); next != nil && len(next.Hunks) > 0 {
			wanted[w.colourBlock(next, blockOf(doc.Head, next.Hunks[0][doc.Head].Start))] = true
		}
	}
	w.run.CancelIf(func(key string) bool { return strings.HasPrefix(key, colourJob) && !wanted[key] })
}

// colourBlock makes sure that a block has been asked for, and returns its job's key.
func (w *Workspace) colourBlock(b *book, at block) string {
	key := fmt.Sprintf("%s%p/%d/%d", colourJob, b, at.side, at.index)
	if b.coloured[at] || w.run.Running(key) || !b.IsText(at.side) {
		return key
	}
	client, params := w.client, api.HighlightParams{
		BlobParams: api.BlobParams{Repo: w.Subject.Repo.Location, Blob: b.Blob(at.side)},
		Path:       b.PathOn(at.side), Line: at.index*blockLines + 1, EndLine: (at.index + 1) * blockLines,
	}
	effect.Stream(w.run, effect.Job{Key: key},
		func(ctx context.Context, send func(api.Highlight) error) (api.HighlightResult, error) {
			return api.IntelHighlight.Call(ctx, client, params, send)
		},
		func(colours api.Highlight) { b.SetColours(at.side, colours) },
		// Code reads well enough without colours, so a failure is left for cb doctor to explain.
		func(api.HighlightResult, error) { b.coloured[at] = true })
	return key
}
