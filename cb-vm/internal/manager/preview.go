package manager

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// A watched sandbox is asked for its ports again after restFactor times as long as it took to answer, within these
	// bounds, so that asking costs a slow machine little.
	minRest, maxRest, restFactor = 500 * time.Millisecond, 5 * time.Second, 20
	// offerTime is how long a list of offers waits for one sandbox's ports.
	offerTime = 10 * time.Second
)

func (m *manager) handlePreviews(s *wire.Server) {
	api.VMPorts.Handle(s, m.watchPorts)
	api.VMPreview.Handle(s, m.previewOwn)
	api.VMOfferPreviews.Handle(s, m.offerPreviews)
	api.VMOffers.Handle(s, m.listOffers)
	api.VMPreviewOffered.Handle(s, m.previewOffered)
}

// previewed is a sandbox as its previews see it.
type previewed struct {
	*box.Box
	manager *manager
	sandbox *sandbox
}

func (p previewed) Use(ctx context.Context) {
	if _, done, err := p.manager.use(ctx, p.sandbox); err == nil {
		context.AfterFunc(ctx, done)
	}
}

func (m *manager) watchPorts(ctx context.Context, params api.SandboxParams, send func(api.SandboxPorts) error) (none wire.None, err error) {
	s, err := m.sandbox(params)
	if err == nil {
		_, err = m.await(ctx, s)
	}
	if err != nil {
		return none, err
	}
	for last := (api.SandboxPorts{}); ; {
		asked := time.Now()
		// A sandbox that does not answer is either busy or about to be found dead.
		if now, err := m.ports(ctx, s); err == nil && (last.Ports == nil || now.Cut != last.Cut || !slices.Equal(now.Ports, last.Ports)) {
			if err := send(now); err != nil {
				return none, err
			}
			last = now
		}
		select {
		case <-time.After(min(max(restFactor*time.Since(asked), minRest), maxRest)):
		case <-s.ctx.Done():
			return none, nil
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// ports needs a sandbox that has been ready. It leaves alone one in which nothing can be running.
func (m *manager) ports(ctx context.Context, s *sandbox) (list api.SandboxPorts, err error) {
	m.mu.Lock()
	// In a VM, containers outlive the command or the hook that started them.
	running := s.users > 0 || s.commands > 0 && s.info.Isolation == api.IsolationVM
	var forwarded []api.ForwardPort
	if i := s.container(""); i >= 0 {
		forwarded = s.containers[i].info.Ports
	}
	m.mu.Unlock()
	if list.Ports = []api.SandboxPort{}; running {
		if list, err = s.box.Ports(ctx); err != nil {
			return list, err
		}
	}
	entry := func(port uint16) *api.SandboxPort {
		i, found := slices.BinarySearchFunc(list.Ports, port, func(p api.SandboxPort, port uint16) int { return cmp.Compare(p.Port, port) })
		if !found {
			list.Ports = slices.Insert(list.Ports, i, api.SandboxPort{Port: port})
		}
		return &list.Ports[i]
	}
	for _, forward := range forwarded {
		entry(forward.Port).Forwarded = true
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for port, url := range s.previews {
		entry(port).URL = url
	}
	return list, nil
}

func (m *manager) previewOwn(ctx context.Context, params api.VMDialParams) (api.Preview, error) {
	s, err := m.sandbox(params.SandboxParams)
	if err != nil {
		return api.Preview{}, err
	}
	return m.preview(ctx, s, params.Port)
}

func (m *manager) preview(ctx context.Context, s *sandbox, port uint16) (api.Preview, error) {
	if port == 0 {
		return api.Preview{}, wire.Errorf(wire.Invalid, "a port is a number from 1 to 65535")
	}
	if _, err := m.await(ctx, s); err != nil {
		return api.Preview{}, err
	}
	local := m.layersOf(api.Repository{}).Resolve().Sandbox.PreviewPort
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.previews[port] == "" {
		if len(s.previews) == api.MaxPorts {
			return api.Preview{}, wire.Errorf(wire.Limit, "this sandbox has %d previews, which is the limit", api.MaxPorts)
		}
		url, err := m.previews.Add(s.ctx, previewed{s.box, m, s}, port, uint16(local))
		if err != nil {
			return api.Preview{}, err
		}
		if s.previews == nil {
			s.previews = map[uint16]string{}
		}
		s.previews[port] = url
	}
	return api.Preview{Port: port, URL: s.previews[port], Sandbox: s.info.ID, Commit: s.commit}, nil
}

func (m *manager) offerPreviews(_ context.Context, params api.VMOfferPreviewsParams) (none wire.None, err error) {
	l, err := m.lease(params.Token)
	if err != nil {
		return none, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	l.offeredBy = fmt.Sprintf("%.40s", cmp.Or(params.Holder, "a program"))
	return none, nil
}

// An offer is a sandbox whose lease's holder lets others preview it.
type offer struct {
	api.PreviewOffer
	sandbox *sandbox
}

func (m *manager) offers() (all []offer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, l := range m.leases {
		for _, s := range l.sandboxes {
			if l.offeredBy != "" && s.repo != "" && s.info.State == api.SandboxReady {
				all = append(all, offer{api.PreviewOffer{Sandbox: s.info.ID, Commit: s.commit, Holder: l.offeredBy}, s})
			}
		}
	}
	slices.SortFunc(all, func(a, b offer) int { return cmp.Compare(a.Sandbox, b.Sandbox) })
	return all
}

func (m *manager) listOffers(ctx context.Context, params api.VMOffersParams, send func(api.PreviewOffer) error) (none wire.None, err error) {
	repo, commit, err := m.resolve(ctx, params.Repo, params.Rev)
	if err != nil {
		return none, err
	}
	for _, o := range m.offers() {
		if o.sandbox.repo != repo.Location || params.Rev != "" && o.Commit != commit {
			continue
		}
		asking, cancel := context.WithTimeout(ctx, offerTime)
		o.SandboxPorts, _ = m.ports(asking, o.sandbox) // one that does not answer must not hide the others
		cancel()
		if err := send(o.PreviewOffer); err != nil {
			return none, err
		}
	}
	return none, nil
}

func (m *manager) previewOffered(ctx context.Context, params api.VMPreviewOfferedParams) (api.Preview, error) {
	for _, o := range m.offers() {
		if o.Sandbox == params.Sandbox {
			return m.preview(ctx, o.sandbox, params.Port)
		}
	}
	return api.Preview{}, wire.Errorf(wire.NotFound, "no window or cb shell has a sandbox %.40q", params.Sandbox)
}
