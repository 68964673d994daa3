package boxes

import (
	"cmp"
	"context"
	"net/http"
	"strings"
	"unicode/utf8"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/forge"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/server/web"
	"code-browser/lib/rest"
)

// GitHub's limits on a pull request, in characters.
const maxTitle, maxBody = 256, 65536

// Route adds the routes that only a box has.
func (b *Boxes) Route(s *web.Server) {
	s.Handle("GET /v1/sandboxes/{sandbox}/ssh", b.withMachine(b.serveSSH))
	s.Handle("POST /v1/sandboxes/{sandbox}/pushes", b.withMachine(b.servePush))
	s.Handle("PATCH /v1/sandboxes/{sandbox}/repository", b.withBox(b.serveChange))
	s.Handle("POST /v1/sandboxes/{sandbox}/pulls", b.withBox(b.servePull))
}

func (b *Boxes) withBox(h func(http.ResponseWriter, web.Call, state.Record) error) web.Handler {
	return func(w http.ResponseWriter, c web.Call) error {
		r, err := b.find(c.Owner, c.PathValue("sandbox"))
		if err != nil {
			return err
		}
		return h(w, c, r)
	}
}

// withMachine starts a box that has stopped, and keeps it from being idle.
func (b *Boxes) withMachine(h func(http.ResponseWriter, web.Call, state.Record, *fleet.Machine) error) web.Handler {
	return b.withBox(func(w http.ResponseWriter, c web.Call, r state.Record) error {
		if r.DesiredState != rest.Running || r.State == rest.Failed {
			if _, err := b.fleet.Change(r.Owner, r.ID, rest.ChangeSandbox{DesiredState: rest.Running}); err != nil {
				return err
			}
		}
		m, done, err := b.fleet.Use(c.Context(), r.Owner, r.ID)
		if err != nil {
			return err
		}
		defer done()
		return h(w, c, r, m)
	})
}

func (b *Boxes) serveSSH(w http.ResponseWriter, c web.Call, r state.Record, m *fleet.Machine) error {
	ctx, cancel := m.While(c.Context())
	defer cancel()
	return web.Carry(ctx, w, c, func(ctx context.Context, peer web.Peer) (*rest.Run, error) {
		conn, err := b.dialSSH(ctx, r, m)
		if err == nil {
			carry(ctx, conn, peer.Streams)
		}
		if cause := context.Cause(m.Context()); cause != nil {
			err = rest.Conflict.Errorf("the box has stopped: %v", cause)
		}
		return nil, err
	})
}

func (b *Boxes) servePush(w http.ResponseWriter, c web.Call, r state.Record, m *fleet.Machine) error {
	push, err := web.Decode[rest.Push](w, c)
	if err != nil {
		return err
	}
	pushed, err := b.push(c.Context(), r, m, push)
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, pushed)
}

func (b *Boxes) serveChange(w http.ResponseWriter, c web.Call, r state.Record) error {
	change, err := web.Decode[rest.ChangeRepository](w, c)
	if err == nil {
		r, err = b.change(r, change)
	}
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, r.Sandbox)
}

func checkPull(pull rest.CreatePull) error {
	switch {
	case strings.TrimSpace(pull.Title) == "":
		return rest.Invalid.Errorf("a pull request needs a title")
	case utf8.RuneCountInString(pull.Title) > maxTitle || utf8.RuneCountInString(pull.Body) > maxBody:
		return rest.OverLimit.Errorf("a pull request's title has at most %d characters, and its body %d", maxTitle, maxBody)
	}
	// A branch has no colon, so the head cannot be that of a fork.
	return cmp.Or(checkBranch(pull.Head), checkBranch(cmp.Or(pull.Base, pull.Head)))
}

func (b *Boxes) servePull(w http.ResponseWriter, c web.Call, r state.Record) error {
	pull, err := web.Decode[rest.CreatePull](w, c)
	repo, missing := repositoryOf(r)
	if err = cmp.Or(err, checkPull(pull), missing); err != nil {
		return err
	}
	token, err := b.secret(c.Context(), r, forge.Proposing)
	if err != nil {
		return err
	}
	number, address, err := b.forge.OpenPull(c.Context(), repo, token, forge.Pull(pull))
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusCreated, rest.Pull{Number: number, URL: address})
}
