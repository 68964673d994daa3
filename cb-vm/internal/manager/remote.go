package manager

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/provider/remote"
	"code-browser/lib/api"
	"code-browser/lib/settings"
)

// candidates asks a server only when remote is the provider that is called for.
func (m *manager) candidates(ctx context.Context, name string, config settings.Sandbox) []provider.Provider {
	if cmp.Or(name, config.Provider) != remote.Name {
		return m.providers
	}
	return append(slices.Clone(m.providers), m.servers.Find(ctx, m.layersOf(api.Repository{}).Resolve().Remote))
}

// passNotices tells a sandbox's holder whenever the connection to it goes or comes.
func (m *manager) passNotices(s *sandbox) {
	for s.box.Remote {
		select {
		case notice := <-s.box.Notices():
			m.change(s.lease, func() { s.info.Notice = notice })
		case <-s.ctx.Done():
			m.change(s.lease, func() { s.info.Notice = "" })
			return
		}
	}
}
