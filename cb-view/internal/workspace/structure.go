package workspace

import (
	"context"

	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	outlineJob = within + "outline/"
	symbolsJob = within + "symbols"
)

// outline asks for the open file's definitions, and for the base's when the cursor is on one of its lines.
func (w *Workspace) outline() {
	if b := w.Tab().book; b != nil && b.Notice == nil && b.Package == "" {
		w.outlineSide(b, b.Shown())
		w.outlineSide(b, w.Tab().Place().Side)
	}
}

func (w *Workspace) outlineSide(b *book, side doc.Side) {
	if b == w.outlining[side] || b.Outlines[side] != nil || !b.IsText(side) {
		return
	}
	w.outlining[side] = b
	client, params := w.client, api.OutlineParams{
		BlobParams: api.BlobParams{Repo: w.Subject.Repo.Location, Blob: b.Blob(side)}, Path: b.PathOn(side),
	}
	effect.Run(w.run, effect.Job{Key: outlineJob + string(side.Name())},
		func(ctx context.Context) (api.Outline, error) { return api.IntelOutline.Call(ctx, client, params) },
		func(outline api.Outline, err error) {
			if b.Outlines[side] = &outline; err != nil {
				outline.Notice = err.Error()
			}
		})
}

// Symbols returns the change by symbol, as far as it is known. Nothing is parsed for it until the first call.
func (w *Workspace) Symbols() *changeset.Symbols {
	if w.symbols != nil {
		w.impact(w.symbols)
		return w.symbols
	}
	symbols := &changeset.Symbols{Files: map[api.Path]*api.FileSymbols{}}
	w.symbols = symbols
	client, params := w.client, api.SymbolsParams{RangeParams: w.Subject.Range(), First: w.Tab().Path}
	effect.Stream(w.run, effect.Job{Key: symbolsJob},
		func(ctx context.Context, send func(api.FileSymbols) error) (wire.None, error) {
			return api.IntelSymbols.Call(ctx, client, params, send)
		},
		func(file api.FileSymbols) {
			symbols.Files[file.Path] = &file
			symbols.Version++
		},
		func(_ wire.None, err error) { symbols.Done, symbols.Err = true, err })
	return symbols
}
