package source

import (
	"context"

	"code-browser/lib/api"
)

// Run takes a finished run from cb-vm, which answers only for the lease that made it.
func (g *Git) Run(ctx context.Context, token, id string) (api.RunRecord, error) {
	return api.VMRun.Call(ctx, g.client, api.VMRunParams{Token: token, Run: id})
}
