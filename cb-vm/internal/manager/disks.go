package manager

import (
	"context"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/gate"
	"code-browser/cb-vm/internal/prepull"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/reuse"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// keepTime bounds the sealing of a sandbox that has stopped.
const keepTime = 3 * time.Minute

// disks are what the manager keeps for later sandboxes.
type disks struct {
	ctx     context.Context // ends with the service
	spool   string
	store   *disk.Store
	reuse   *reuse.Cache
	scratch *prepull.Builder
}

func (m *manager) setUpDisks(ctx context.Context, d dirs, s *wire.Server) error {
	store, err := disk.Open(filepath.Join(d.top, "disks"), d.spool)
	if err != nil {
		return err
	}
	m.disks = disks{
		ctx: ctx, spool: d.spool, store: store, reuse: &reuse.Cache{Store: store},
		scratch: &prepull.Builder{Store: store, Dir: d.top, Services: m.services, Boot: m.bootBlank},
	}
	m.pool.Template = m.disks.scratch.Use
	m.running.Go(func() { m.disks.reuse.Trim(reuseBudget(m.machineWide())) })
	api.VMDisks.Handle(s, m.listDisks)
	api.VMPruneDisks.Handle(s, m.pruneDisks)
	return nil
}

func (m *manager) machineWide() settings.Sandbox {
	return m.layersOf(api.Repository{}).Resolve().Sandbox
}

func reuseBudget(config settings.Sandbox) int64 { return int64(config.ReuseGiB) << 30 }

func (m *manager) bootBlank(ctx context.Context, p provider.Provider, config settings.Sandbox) (*box.Box, error) {
	root, err := m.proxyRoots(config)
	if err != nil {
		return nil, err
	}
	b, err := box.Boot(ctx, p, m.disks.spool, config, root)
	if err != nil {
		return nil, err
	}
	id := newID("scratch-")
	way := gate.New(m.services, api.EgressListenParams{Client: id, Socket: api.Path(m.profile.Socket(id)), Registries: config.Registries})
	go way.Serve(ctx, b.Accept)
	return b, nil
}

// machineFor boots on what earlier sandboxes have left, if this one is to reuse that. Otherwise the pool has one.
func (m *manager) machineFor(ctx context.Context, s *sandbox, root []byte) (*box.Box, error) {
	traits := s.provider.Traits()
	if traits.Remote {
		return box.Boot(ctx, s.provider, m.disks.spool, s.config, root)
	}
	if traits.Isolation == api.IsolationVM {
		defer m.running.Go(func() { m.disks.scratch.Update(m.disks.ctx, s.provider, m.machineWide()) })
	}
	if s.reuse && s.config.Reuse {
		var asking sync.WaitGroup
		defer asking.Wait()
		asking.Go(func() { s.beganTrusted = m.trusted(ctx, s) })
		var kept disk.Template
		s.loan, kept = m.disks.reuse.Borrow(s.ctx, reuse.Key{
			Repo: s.repo, Commit: s.commit, Provider: traits.Name, Machine: box.Kind(s.provider, s.config),
		})
		if len(kept.Layers) > 0 {
			b, err := box.BootFrom(ctx, s.provider, m.disks.spool, s.config, root, kept)
			if err == nil || ctx.Err() != nil {
				m.change(s.lease, func() { s.info.Reused = true })
				return b, err
			}
			// Whatever wrote the disk may have ruined it.
			slog.Warn("cannot reuse a disk", "error", err)
			s.loan.Discard()
		}
	}
	return m.pool.Take(ctx, s.provider, s.config, root)
}

func (m *manager) trusted(ctx context.Context, s *sandbox) bool {
	return reuse.Trusted(ctx, m.services, s.repo, s.branches, s.commit)
}

// leave keeps the layers and the dependencies of a sandbox that was stopped, if it has gained any. Its machine is then dead.
func (m *manager) leave(s *sandbox, began time.Time) {
	if s.loan == nil {
		return
	}
	defer s.loan.Return()
	m.mu.Lock()
	wanted := s.err == nil && !s.discard && s.info.State == api.SandboxStopped
	// Dependencies come through the proxy, but layers can be built without it.
	devcontainer := s.container("")
	built := devcontainer >= 0 && s.containers[devcontainer].info.State == api.ContainerReady && s.box.Base.About.Commit != s.commit
	m.mu.Unlock()
	if !wanted {
		return
	}
	hosts, _ := s.gate.Since(began)
	if !built && !slices.ContainsFunc(hosts, func(h api.RunHost) bool { return h.Verdict != egress.Blocked }) {
		return
	}
	ctx, cancel := context.WithTimeout(m.disks.ctx, keepTime)
	defer cancel()
	top, err := s.box.Seal(ctx, reuse.Folders()...)
	if err == nil {
		// A head is often merged while its window is open, and what ran there ran as a stranger's.
		trusted := s.beganTrusted && m.trusted(ctx, s)
		limits := reuse.Limits{Disk: int64(s.config.DiskGiB) << 30, Total: reuseBudget(m.machineWide())}
		err = s.loan.Keep(s.box.Base, top, trusted, limits)
	}
	if err != nil {
		slog.Warn("cannot keep a sandbox's layers and dependencies", "error", err)
	}
}

func (m *manager) listDisks(_ context.Context, _ wire.None, send func(api.KeptDisk) error) (none wire.None, err error) {
	if missing, ok := m.disks.scratch.Missing(); ok {
		err = send(missing)
	}
	for _, entry := range m.disks.store.List() {
		if err == nil {
			err = send(entry.KeptDisk)
		}
	}
	return none, err
}

func (m *manager) pruneDisks(ctx context.Context, params api.VMPruneDisksParams, send func(api.KeptDisk) error) (none wire.None, err error) {
	var repo api.Repository
	if params.Repo == "" {
		m.disks.scratch.Forget()
	} else if repo, _, err = m.resolve(ctx, params.Repo, ""); err != nil {
		return none, err
	}
	m.disks.reuse.Revoke(repo.Location)
	for _, entry := range m.disks.store.List() {
		if params.Repo != "" && entry.Repo != repo.Location {
			continue
		}
		if err := m.disks.store.Remove(entry.Name); err != nil {
			return none, err
		}
		if err := send(entry.KeptDisk); err != nil {
			return none, err
		}
	}
	return none, nil
}
