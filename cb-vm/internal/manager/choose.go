package manager

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/provider/remote"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

const auto = "auto"

var errNeedsVM = errors.New("it is no VM, and sandbox.require_vm is on; turn that off, or mend the settings if they cannot be read")

func check(ctx context.Context, p provider.Provider, config settings.Sandbox) (note string, err error) {
	// A server that has not said what it is has a problem of its own to tell.
	if isolation := p.Traits().Isolation; config.RequireVM && isolation != api.IsolationVM && isolation != "" {
		return "", errNeedsVM
	}
	return p.Check(ctx, config)
}

// choose returns the named provider, or the configured one, or the first that works.
func choose(ctx context.Context, all []provider.Provider, name string, config settings.Sandbox) (provider.Provider, error) {
	name = cmp.Or(name, config.Provider)
	var names, problems []string
	for _, p := range all {
		own := p.Traits().Name
		if names = append(names, own); name != own && (name != auto || p.Traits().Remote) {
			continue
		}
		_, err := check(ctx, p, config)
		if err == nil {
			return p, nil
		}
		problems = append(problems, own+": "+err.Error())
	}
	if len(problems) == 0 && name == remote.Name {
		return nil, wire.Errorf(wire.Invalid, "a server runs its sandboxes itself; choose %s or %s", strings.Join(names, ", "), auto)
	} else if len(problems) == 0 {
		return nil, wire.Errorf(wire.Invalid, "this system has no provider %.40q; choose %s, %s or %s", name, strings.Join(names, ", "), remote.Name, auto)
	}
	return nil, wire.Errorf(wire.Unavailable, "no sandbox can start. %s", strings.Join(problems, ". "))
}

func survey(ctx context.Context, all []provider.Provider, name string, config settings.Sandbox) (found []api.SandboxProvider) {
	chosen, _ := choose(ctx, all, name, config) // each provider's own problem is given below
	for _, p := range all {
		traits := p.Traits()
		entry := api.SandboxProvider{Name: traits.Name, Isolation: traits.Isolation, Chosen: p == chosen}
		if note, err := check(ctx, p, config); err != nil {
			entry.Problem, entry.Problems = err.Error(), provider.Problems(err)
		} else {
			entry.Note = note
		}
		found = append(found, entry)
	}
	return found
}

// Survey says what can run sandboxes under the user's settings. It needs no supervisor.
func Survey(ctx context.Context, p profile.Profile) []api.SandboxProvider {
	now, all := settings.Layers{User: settings.Read(p.Config)}.Resolve(), providers(dirsOf(p))
	if now.Remote.URL != "" || now.Sandbox.Provider == remote.Name {
		all = append(all, new(remote.Finder).Find(ctx, now.Remote))
	}
	return survey(ctx, all, "", now.Sandbox)
}

func (m *manager) listProviders(ctx context.Context, params api.VMProvidersParams, send func(api.SandboxProvider) error) (none wire.None, err error) {
	now, err := m.settingsFor(ctx, params.Repo)
	if err != nil {
		return none, err
	}
	all := m.candidates(ctx, params.Provider, now.Sandbox)
	for i, entry := range survey(ctx, all, params.Provider, now.Sandbox) {
		entry.Warm = m.pool.Warm(all[i].Traits())
		if err := send(entry); err != nil {
			return none, err
		}
	}
	return none, nil
}

func (m *manager) layersOf(repo api.Repository) settings.Layers {
	return settings.Layers{User: settings.Read(m.profile.Config), Location: repo.Address()}
}

// settingsFor takes a directory in a repository, or none.
func (m *manager) settingsFor(ctx context.Context, dir api.Path) (now settings.Settings, err error) {
	var repo api.Repository
	if dir != "" {
		repo, _, err = m.resolve(ctx, dir, "")
	}
	return m.layersOf(repo).Resolve(), err
}

// resolve asks cb-git, unless it has already done so for that very commit id.
func (m *manager) resolve(ctx context.Context, dir api.Path, rev string) (repo api.Repository, commit string, err error) {
	const maxResolved = 256
	m.mu.Lock()
	repo, known := m.resolved[api.RevParams{Repo: dir, Rev: rev}]
	m.mu.Unlock()
	if known {
		return repo, rev, nil
	}
	subject, err := api.GitOpen.Call(ctx, m.services, api.OpenParams{Repo: dir, Head: rev, Browse: true})
	if err != nil {
		return repo, "", err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.resolved) == maxResolved {
		clear(m.resolved)
	}
	m.resolved[api.RevParams{Repo: dir, Rev: subject.Head.Commit}] = subject.Repo
	return subject.Repo, subject.Head.Commit, nil
}
