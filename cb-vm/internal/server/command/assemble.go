package command

import (
	"context"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/templates"
	"code-browser/cb-vm/internal/server/web"
)

// assemble gives a fleet that is not open yet its modes, and returns the whole API.
func (f *serveFlags) assemble(ctx context.Context, machines *fleet.Fleet, metrics *web.Metrics) (*web.Server, error) {
	catalogue, err := templates.Open(machines)
	if err != nil {
		return nil, err
	}
	server := web.New(machines, metrics)
	server.HandleTemplates(catalogue)
	return server, f.boxes.add(ctx, machines, server)
}
