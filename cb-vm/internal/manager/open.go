package manager

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// A request is a call to open a sandbox, resolved.
type request struct {
	lease     *lease
	repo      api.Repository
	commit    string
	config    settings.Sandbox
	branches  settings.Repository
	provider  provider.Provider
	questions []api.SandboxQuestion
	// existing is the sandbox that the lease has already. Then the provider has not been chosen.
	existing *sandbox
}

func (m *manager) examine(ctx context.Context, params api.VMOpenParams) (r request, err error) {
	if r.lease, err = m.lease(params.Token); err != nil {
		return r, err
	}
	if r.repo, r.commit, err = m.resolve(ctx, params.Repo, params.Rev); err != nil {
		return r, err
	}
	m.mu.Lock()
	r.existing = r.lease.holding(r.repo.Location, r.commit)
	m.mu.Unlock()
	if r.existing != nil {
		return r, nil
	}

	layers := m.layersOf(r.repo)
	now := layers.Resolve()
	if params.Automatic {
		// A file that cannot be read holds auto_start at its strictest.
		layers.Repo, _ = settings.ReadRepository(ctx, m.services, r.repo.Location, now.Repository)
		if now = layers.Resolve(); !now.Sandbox.AutoStart {
			return r, wire.Errorf(wire.Denied, "sandbox.auto_start is off")
		}
	}
	r.config, r.branches = now.Sandbox, now.Repository
	if r.provider, err = choose(ctx, m.candidates(ctx, params.Provider, r.config), params.Provider, r.config); err != nil {
		return r, err
	}
	r.questions, err = m.questions(ctx, r, params.Automatic)
	return r, err
}

func (m *manager) questions(ctx context.Context, r request, automatic bool) (open []api.SandboxQuestion, err error) {
	answers := m.answers.Read(r.repo.Location)
	if traits := r.provider.Traits(); automatic && traits.Isolation != api.IsolationVM && !traits.Remote {
		if answers.SharedKernel == nil {
			open = append(open, api.SandboxQuestion{
				Kind: api.QuestionSharedKernel,
				Text: "Start sandboxes for this repository unasked? They would share this machine's kernel, which is weaker than a VM.",
			})
		} else if !*answers.SharedKernel {
			return nil, wire.Errorf(wire.Denied, "you chose to start this repository's sandboxes by hand")
		}
	}
	untracked, _, err := api.GitUntracked.Collect(ctx, m.services, api.RevParams{Repo: r.repo.Location, Rev: r.commit})
	if files := answers.Unagreed(untracked); len(files) > 0 {
		open = append(open, api.SandboxQuestion{
			Kind: api.QuestionUntracked, Files: files,
			Text: "Let these untracked files into a sandbox? The code that runs there can read any secret in them.",
		})
	}
	return open, err
}

func (m *manager) listQuestions(ctx context.Context, params api.VMOpenParams, send func(api.SandboxQuestion) error) (wire.None, error) {
	r, err := m.examine(ctx, params)
	for _, question := range r.questions {
		if err == nil {
			err = send(question)
		}
	}
	return wire.None{}, err
}

func (m *manager) answer(ctx context.Context, params api.VMAnswerParams) (none wire.None, err error) {
	if _, err := m.lease(params.Token); err != nil {
		return none, err
	}
	repo, _, err := m.resolve(ctx, params.Repo, "")
	if err != nil {
		return none, err
	}
	return none, m.answers.Record(repo.Location, params.Question, params.Yes)
}

func (m *manager) open(ctx context.Context, params api.VMOpenParams) (api.Sandbox, error) {
	r, err := m.examine(ctx, params)
	if err != nil {
		return api.Sandbox{}, err
	}
	if len(r.questions) > 0 {
		return api.Sandbox{}, wire.Errorf(wire.Denied, "the user has yet to answer: %s", r.questions[0].Text)
	}
	s := r.existing
	if s == nil {
		s, err = m.start(r.lease, plan{
			repo: r.repo.Location, commit: r.commit, provider: r.provider, config: r.config, reuse: params.Reuse, branches: r.branches,
			content: func(ctx context.Context) (layer.Layer, error) {
				return m.snapshot(ctx, api.RevParams{Repo: r.repo.Location, Rev: r.commit}, r.provider.Traits().Format)
			},
		})
	}
	if err != nil {
		return api.Sandbox{}, err
	}
	if !params.Reuse {
		m.change(s.lease, func() { s.discard = true })
	}
	info, err := m.await(ctx, s)
	if err == nil && params.Automatic && info.Devcontainer {
		_, err = m.need(s, "", false)
	}
	return info, err
}

// snapshot is keyed by location as well, so that no repository can supply another's tree.
func (m *manager) snapshot(ctx context.Context, rev api.RevParams, format layer.Format) (layer.Layer, error) {
	name := fmt.Sprintf("tree-%.8x-%s", sha256.Sum256([]byte(rev.Repo)), rev.Rev)
	if cached, ok := m.layers.Use(name, format); ok {
		return cached, nil
	}
	made, err := m.layers.Add(ctx, name, format, func(ctx context.Context, w io.Writer) error {
		_, err := api.GitSnapshot.Call(ctx, m.services, rev, w)
		return err
	})
	if err != nil {
		return made, fmt.Errorf("cannot take a snapshot of %.12s: %w", rev.Rev, err)
	}
	return made, nil
}
