package manager

import (
	"context"

	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/settings"
)

// Local chooses a provider that runs on this machine, for a server with its layers and its spool in dir.
func Local(ctx context.Context, dir, name string, config settings.Sandbox) (p provider.Provider, note string, err error) {
	if p, err = choose(ctx, providers(dirsIn(dir)), name, config); err == nil {
		note, err = p.Check(ctx, config)
	}
	return p, note, err
}
