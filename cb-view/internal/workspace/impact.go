package workspace

import (
	"context"

	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
)

const impactJob = within + "impact"

// Position returns what names a place in a lookup. Only the head has a sandbox for a language server to run in.
func (w *Workspace) Position(at intent.Place) api.PositionParams {
	params := api.PositionParams{ShowParams: api.ShowParams{RevParams: w.Head(), Path: at.Path}, Line: at.Line, Column: at.Column, Lease: w.Lease}
	if at.Side == doc.Base && !w.Subject.Browsing() {
		params.Rev, params.Lease = w.Subject.Base.Commit, ""
	}
	return params
}

// ReviseImpact has the impact worked out again when it is next shown, as after an index has come. The old answers stay
// until the new ones replace them.
func (w *Workspace) ReviseImpact() { w.impactAsked = false }

// impact fills in who uses each changed symbol, once the symbols are listed.
func (w *Workspace) impact(symbols *changeset.Symbols) {
	if w.impactAsked || !symbols.Done || symbols.Err != nil {
		return
	}
	w.impactAsked, symbols.Tracing = true, true
	client, params := w.client, w.Subject.Range()
	effect.Stream(w.run, effect.Job{Key: impactJob},
		func(ctx context.Context, send func(api.Impact) error) (api.ImpactResult, error) {
			return api.IntelImpact.Call(ctx, client, params, send)
		},
		symbols.SetImpact,
		func(result api.ImpactResult, err error) {
			if symbols.Tracing, symbols.Notice = false, result.Notice; err != nil {
				symbols.Notice = "No callers are known: " + err.Error()
			}
		})
}
