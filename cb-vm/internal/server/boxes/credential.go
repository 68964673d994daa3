package boxes

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/forge"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/api"
	"code-browser/lib/authority"
	"code-browser/lib/egress"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// The bytes of a token, as cb-egress bounds them.
const minToken, maxToken = 8, 8 << 10

// newForgeClient lets the server's own calls reach public hosts and the operator's private exceptions, and no others.
func newForgeClient(ctx context.Context, f *fleet.Fleet) *forge.Client {
	const name = "server"
	out := f.NewGate(api.EgressListenParams{
		Client: name, Socket: api.Path(f.Profile.Socket(name + "-out")), Rules: &api.EgressRules{Mode: egress.AllowAll}, OwnCredentials: true,
	})
	return forge.NewClient(func() (net.Conn, error) { return out.Dial(ctx) })
}

func (h *held) setToken(token string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.token = token
}

// noteLostTokens marks the boxes whose tokens went with the last server.
func (b *Boxes) noteLostTokens() error {
	records, err := b.fleet.Store.Living()
	for _, r := range records {
		if r.Box != nil && r.Box.Repository != nil && r.Box.Repository.Credential == rest.CredentialToken {
			r.Box.Repository.NeedsToken = true
			err = cmp.Or(err, b.fleet.Store.Save(r))
		}
	}
	return err
}

func checkAccess(token string, push rest.PushPolicy) error {
	switch {
	case token != "" && (len(token) < minToken || len(token) > maxToken || strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' })):
		return wire.Errorf(wire.Invalid, "the repository's token must be %d to %d ASCII characters, with no spaces", minToken, maxToken)
	case push != "" && push != rest.PushAlways && push != rest.PushApproved:
		return wire.Errorf(wire.Invalid, "push cannot be %.40q; give %s or %s", push, rest.PushAlways, rest.PushApproved)
	}
	return nil
}

func (b *Boxes) admitRepository(owner state.Owner, request rest.CreateRepository) (*rest.Repository, error) {
	repo, err := forge.ParseRepository(request.URL)
	if err = cmp.Or(err, checkAccess(request.Token, request.Push)); err == nil && request.Branch != "" {
		err = checkBranch(request.Branch)
	}
	if err != nil {
		return nil, err
	}
	admitted := &rest.Repository{URL: repo.String(), Branch: request.Branch, Credential: rest.CredentialNone, Push: cmp.Or(request.Push, rest.PushAlways)}
	switch {
	case request.App && request.Token != "":
		err = wire.Errorf(wire.Invalid, "the repository has both a token and app; give one")
	case request.App:
		admitted.Credential, err = rest.CredentialApp, b.checkGrant(owner, repo)
	case request.Token != "":
		admitted.Credential = rest.CredentialToken
	}
	return admitted, err
}

// checkGrant keeps the App, which may be installed on much more, to what the operator has granted a token.
func (b *Boxes) checkGrant(owner state.Owner, repo forge.Repository) error {
	if b.App == nil {
		return wire.Errorf(wire.Denied, "the server has no GitHub App; give a token of your own")
	}
	grants, err := b.fleet.Store.GrantsOf(owner)
	switch {
	case err != nil:
		return err
	case repo.Host != b.App.Host:
		return wire.Errorf(wire.Denied, "the server's GitHub App is for %s, not %s; give a token of your own", b.App.Host, repo.Host)
	case !repo.Among(grants):
		return wire.Errorf(wire.Denied, "your token may not use the server's GitHub App for %s; its operator can allow that with cb-vm serve token grant", repo.Path)
	}
	return nil
}

// repositoryOf fails for a box that has none.
func repositoryOf(r state.Record) (forge.Repository, error) {
	if r.Box.Repository == nil {
		return forge.Repository{}, wire.Errorf(wire.Conflict, "the box was made without a repository")
	}
	return forge.ParseRepository(r.Box.Repository.URL)
}

// secret returns the token with which to do something to a box's repository. Only cb-egress and the forge are given it.
func (b *Boxes) secret(ctx context.Context, r state.Record, purpose forge.Purpose) (string, error) {
	repo, err := repositoryOf(r)
	if err != nil {
		return "", err
	}
	switch r.Box.Repository.Credential {
	case rest.CredentialNone:
		return "", wire.Errorf(wire.Denied, "the box has no credential for its repository; stop it, and give it a token with cb box set")
	case rest.CredentialApp:
		if err := b.checkGrant(r.Owner, repo); err != nil {
			return "", err
		}
		return b.App.Token(ctx, b.forge, repo, purpose)
	}
	h := b.heldFor(r.ID)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.token == "" {
		return "", wire.Errorf(wire.Denied, "the server has restarted, and keeps no token; run cb box start %s on your machine to send it again", r.Name)
	}
	return h.token, nil
}

// change gives a box another token or another policy. Both hold from git's next request.
func (b *Boxes) change(r state.Record, change rest.ChangeRepository) (state.Record, error) {
	_, err := repositoryOf(r)
	switch err = cmp.Or(err, checkAccess(change.Token, change.Push)); {
	case err != nil:
		return r, err
	case change == rest.ChangeRepository{}:
		return r, wire.Errorf(wire.Invalid, "that changes nothing; give token or push")
	case change.Token != "" && r.Box.Repository.Credential == rest.CredentialNone && r.State != rest.Stopped && r.State != rest.Failed:
		// Its machine does not trust the proxy for that host.
		return r, wire.Errorf(wire.Conflict, "a box gets its first credential when it starts; stop it first")
	case change.Token != "":
		b.heldFor(r.ID).setToken(change.Token)
	}
	return b.edit(r, func(r *state.Record) {
		repo := r.Box.Repository
		if repo.Push = cmp.Or(change.Push, repo.Push); change.Token != "" {
			repo.Credential, repo.NeedsToken = rest.CredentialToken, false
		}
	})
}

func (b *Boxes) brokerSocket(id string) string { return b.fleet.Profile.Socket(id + "-git") }

// connect lets a machine reach its repository, and answers cb-egress's questions about that until ctx ends.
func (b *Boxes) connect(ctx context.Context, r state.Record, launch *fleet.Launch) error {
	repo, err := repositoryOf(r)
	if err != nil {
		return err
	}
	rules := *cmp.Or(launch.Egress.Rules, &api.EgressRules{Inherit: true})
	rules.Allow = slices.Concat(rules.Allow, []string{repo.Host.String()})
	if launch.Egress.Rules = &rules; r.Box.Repository.Credential == rest.CredentialNone {
		return nil
	}
	root, err := authority.ForCredentials(b.fleet.Profile).Root([]string{repo.Host.Host})
	if err != nil {
		return err
	}
	socket := b.brokerSocket(r.ID)
	launch.Roots = slices.Concat(launch.Roots, root)
	launch.Egress.Credentials = []egress.Credential{{
		Name: "repository", Host: repo.Host.String(), Paths: []string{"/" + repo.Path, "/" + repo.Path + ".git"}, User: "x-access-token", Broker: socket,
	}}

	os.Remove(socket) // that of the box's last machine
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket})
	if err != nil {
		return fmt.Errorf("cannot offer the credential to cb-egress: %w", err)
	}
	listener.SetUnlinkOnClose(false) // by then the path may be its successor's
	var broker wire.Server
	api.BrokerSecret.Handle(&broker, func(ctx context.Context, access api.GitAccess) (string, error) {
		return b.decide(ctx, r.Owner, r.ID, access)
	})
	go broker.Serve(ctx, listener) //nolint:errcheck // cb-egress tells git if it finds nobody there
	return nil
}

// decide answers one of git's requests, by the box's record as it is now.
func (b *Boxes) decide(ctx context.Context, owner state.Owner, id string, access api.GitAccess) (string, error) {
	r, err := b.find(owner, id)
	if err != nil {
		return "", err
	}
	if !access.Push {
		return b.secret(ctx, r, forge.Fetching)
	}
	h := b.heldFor(id)
	h.mu.Lock()
	approved := h.approval
	h.mu.Unlock()
	if approved != nil {
		approved.heard.Store(true)
	}
	switch {
	case r.Box.Repository.Push == rest.PushAlways:
	case approved == nil:
		return "", wire.Errorf(wire.Denied, "this box pushes only with approval: use the push tool, or cb box push %s on your machine", r.Name)
	default:
		if err := approved.admit(ctx, access); err != nil {
			return "", err
		}
	}
	return b.secret(ctx, r, forge.Pushing)
}
