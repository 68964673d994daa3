// Package control opens the proxy's sockets, and answers its methods on the wire.
package control

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"code-browser/cb-egress/internal/journal"
	"code-browser/cb-egress/internal/learned"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// Register makes a server answer for a proxy and its journal. Whoever can call it has the user's rights. It tells keep
// of each host that the proxy learns.
func Register(server *wire.Server, p *proxy.Proxy, j *journal.Journal, keep func(learned.Host), home func() (profile.Profile, error)) {
	m := methods{p, j, keep, home}
	api.EgressCheck.Handle(server, m.check)
	api.EgressWatch.Handle(server, m.watch)
	api.EgressListen.Handle(server, m.listen)
	api.EgressGrant.Handle(server, m.grant)
}

type methods struct {
	proxy   *proxy.Proxy
	journal *journal.Journal
	keep    func(learned.Host)
	home    func() (profile.Profile, error)
}

func (m methods) check(_ context.Context, params api.EgressCheckParams) (egress.Decision, error) {
	target, err := egress.ParseTarget(params.Target, egress.HTTPS)
	if err != nil {
		return egress.Decision{}, wire.Errorf(wire.Invalid, "%v", err)
	}
	if params.Enforce {
		return m.proxy.Enforce(target), nil
	}
	return m.proxy.Decide(target), nil
}

func (m methods) watch(ctx context.Context, params api.EgressWatchParams, send func(api.EgressEvent) error) (wire.None, error) {
	if !params.Once {
		return wire.None{}, m.journal.Watch(ctx, params.Client, send)
	}
	for _, event := range m.journal.Latest(params.Client) {
		if err := send(event); err != nil {
			return wire.None{}, err
		}
	}
	return wire.None{}, nil
}

func (m methods) listen(ctx context.Context, params api.EgressListenParams, send func(wire.None) error) (wire.None, error) {
	if params.Client == "" || !filepath.IsAbs(string(params.Socket)) {
		return wire.None{}, wire.Errorf(wire.Invalid, "egress.listen needs a client's name and the absolute path of a socket")
	}
	own, err := ownOf(params)
	if err != nil {
		return wire.None{}, wire.Errorf(wire.Invalid, "%v", err)
	}
	door := proxy.Door{Client: params.Client, Own: own}
	if params.Learn != "" {
		if !learned.IsManager(params.Learn) {
			return wire.None{}, wire.Errorf(wire.Invalid, "%.70q is no name for a package manager; use up to 64 of a-z, 0-9 and ._-", params.Learn)
		}
		door.Learn = func(rule egress.Rule) { m.keep(learned.Host{Manager: params.Learn, Rule: rule}) }
	}
	listener, err := ListenUnix(string(params.Socket))
	if err != nil {
		return wire.None{}, wire.Errorf(wire.Conflict, "%v", err)
	}
	defer listener.Close()
	if len(params.Registries) > 0 {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		if door.Cache, err = m.openCache(ctx, door, params); err != nil {
			return wire.None{}, err
		}
	}
	if err := send(wire.None{}); err != nil {
		return wire.None{}, err
	}
	door.Listener = listener
	return wire.None{}, m.proxy.Serve(ctx, door)
}

func ownOf(params api.EgressListenParams) (*proxy.Own, error) {
	var rules *egress.ClientRules
	if given := params.Rules; given != nil {
		if params.Learn != "" {
			return nil, errors.New("a client that learns has the proxy's rules; give it none of its own")
		}
		parsed, err := egress.ParseClientRules(given.Mode, given.Allow, given.Inherit)
		if err != nil {
			return nil, err
		}
		if given.Capped {
			parsed = parsed.Capped()
		}
		rules = &parsed
	}
	credentials := make([]egress.Credential, len(params.Credentials))
	for i, credential := range params.Credentials {
		var err error
		if credentials[i], err = credential.Checked(); err != nil {
			return nil, fmt.Errorf("credential %.60q: %w", credential.Name, err)
		}
	}
	return proxy.NewOwn(rules, credentials, params.OwnCredentials), nil
}

func (m methods) grant(ctx context.Context, params api.EgressGrantParams, send func(api.EgressGranted) error) (wire.None, error) {
	credential, err := params.Credential.Checked()
	if err != nil {
		return wire.None{}, wire.Errorf(wire.Invalid, "credential %.60q: %v", credential.Name, err)
	}
	if !credential.Expires.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, credential.Expires)
		defer cancel()
	}
	revoke := m.proxy.Grant(params.Client, credential)
	defer revoke()
	root, err := m.proxy.Root(params.Client)
	if err == nil {
		err = send(api.EgressGranted{CA: string(root)})
	}
	if err == nil {
		<-ctx.Done()
	}
	return wire.None{}, err
}
