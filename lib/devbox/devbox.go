// Package devbox is the user's side of the dev boxes on a server.
//
//	boxes, err := devbox.Connect(p)
//	box, err := boxes.Start(ctx, "dev")
//	run, err := boxes.Exec(ctx, box.ID, rest.Command{Argv: []string{"make"}}, streams)
package devbox

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"

	"code-browser/lib/profile"
	"code-browser/lib/rest"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// A Client is that of the API, with what a box needs besides. A box is given by its name or its id.
type Client struct {
	*rest.Client
	// Warn is told of what went wrong without stopping a call. It may be nil.
	Warn func(error)

	dir string
}

// Dir returns where a profile keeps what it knows of boxes.
func Dir(p profile.Profile) string { return filepath.Join(p.Data, "boxes") }

// Connect returns a client for the server in the user's settings, and sends nothing.
func Connect(p profile.Profile) (*Client, error) {
	client, err := rest.Connect(settings.Layers{User: settings.Read(p.Config)}.Resolve().Remote)
	if err != nil {
		return nil, err
	}
	return &Client{Client: client, dir: Dir(p)}, nil
}

// Find returns a box as it is. Its Box is not nil.
func (c *Client) Find(ctx context.Context, name string) (rest.Sandbox, error) {
	box, err := c.Get(ctx, name)
	if rest.NotFound.Of(err) || err == nil && box.Box == nil {
		return box, wire.Errorf(wire.NotFound, "there is no box called %.70q; cb box list shows yours", name)
	}
	return box, err
}

// Make asks for a box, and returns it while it is starting. The token's source may be the zero value.
func (c *Client) Make(ctx context.Context, request rest.CreateSandbox, token TokenSource) (box rest.Sandbox, err error) {
	if request.Mode = rest.ModeBox; !token.IsZero() && request.Repository != nil {
		request.Repository = new(*request.Repository)
		if request.Repository.Token, err = token.read(ctx); err != nil {
			return box, err
		}
	}
	if box, err = c.Create(ctx, request); err == nil && !token.IsZero() {
		err = c.remember(box.ID, token)
	}
	return box, err
}

// Start returns a box once it is running. If the server has lost the user's token, that is sent again first.
func (c *Client) Start(ctx context.Context, name string) (rest.Sandbox, error) {
	box, err := c.findReady(ctx, name)
	if err == nil && (box.State != rest.Running || box.DesiredState != rest.Running) {
		return c.reach(ctx, box.ID, rest.Running)
	}
	return box, err
}

// findReady is Find, and sends the token again if need be. A box is of use without one, so a failure is only a warning.
func (c *Client) findReady(ctx context.Context, name string) (rest.Sandbox, error) {
	box, err := c.Find(ctx, name)
	if err != nil || box.Box.Repository == nil || !box.Box.Repository.NeedsToken {
		return box, err
	}
	source, err := c.recall(box.ID)
	if err == nil {
		_, err = c.Change(ctx, box.ID, source, "")
	}
	if err != nil && c.Warn != nil {
		c.Warn(fmt.Errorf("the server has restarted and no longer has the token for this box's repository: %w; give it with cb box set", err))
	}
	return box, nil
}

// Stop returns a box once it has stopped.
func (c *Client) Stop(ctx context.Context, name string) (rest.Sandbox, error) {
	box, err := c.Find(ctx, name)
	if err != nil {
		return box, err
	}
	return c.reach(ctx, box.ID, rest.Stopped)
}

// Remove destroys a box, with its files.
func (c *Client) Remove(ctx context.Context, name string) (rest.Sandbox, error) {
	box, err := c.Find(ctx, name)
	if err != nil {
		return box, err
	}
	id := box.ID
	if box, err = c.reach(ctx, id, rest.Destroyed); err == nil {
		c.forget(id)
	}
	return box, err
}

func (c *Client) reach(ctx context.Context, id string, state rest.State) (rest.Sandbox, error) {
	if box, err := c.SetState(ctx, id, state); err != nil {
		return box, err
	}
	return c.Expect(ctx, id, state)
}

// Expect waits for a box to settle, and fails unless that is in the given state.
func (c *Client) Expect(ctx context.Context, id string, state rest.State) (rest.Sandbox, error) {
	box, err := c.Await(ctx, id)
	switch {
	case err != nil:
	case box.State != state && (state != rest.Stopped || box.State != rest.Failed): // one that has failed has no processes either
		err = wire.Errorf(wire.Unavailable, "the box %s is not %s but %s: %s", box.Name, state, box.State, box.Reason)
	case box.Box == nil && state != rest.Destroyed:
		err = errors.New("the server answered with something that is not a box")
	}
	return box, err
}

// Change gives a box a new token, a new policy, or both. What is left at its zero value stays as it is.
func (c *Client) Change(ctx context.Context, name string, token TokenSource, push rest.PushPolicy) (box rest.Sandbox, err error) {
	change := rest.ChangeRepository{Push: push}
	if !token.IsZero() {
		if change.Token, err = token.read(ctx); err != nil {
			return box, err
		}
	}
	box, err = rest.Do[rest.Sandbox](ctx, c.Client, http.MethodPatch, rest.SandboxPath(name, "repository"), change)
	if err == nil && !token.IsZero() {
		err = c.remember(box.ID, token)
	}
	return box, err
}

// Restrict makes a box fit for an agent: from then on its credential permits no push but one that Push makes.
func (c *Client) Restrict(ctx context.Context, name string) (rest.Sandbox, error) {
	box, err := c.Find(ctx, name)
	if err != nil || box.Box.Repository == nil || box.Box.Repository.Push == rest.PushApproved {
		return box, err
	}
	return c.Change(ctx, box.ID, TokenSource{}, rest.PushApproved)
}

// Push makes a push that the user has approved, and starts the box if need be.
func (c *Client) Push(ctx context.Context, name string, push rest.Push) (rest.Pushed, error) {
	box, err := c.Start(ctx, name)
	if err != nil {
		return rest.Pushed{}, err
	}
	return rest.Do[rest.Pushed](ctx, c.Client, http.MethodPost, rest.SandboxPath(box.ID, "pushes"), push)
}

// OpenPull has the server open a pull request. The box has no part in that, and need not be running.
func (c *Client) OpenPull(ctx context.Context, name string, pull rest.CreatePull) (rest.Pull, error) {
	box, err := c.findReady(ctx, name)
	if err != nil {
		return rest.Pull{}, err
	}
	return rest.Do[rest.Pull](ctx, c.Client, http.MethodPost, rest.SandboxPath(box.ID, "pulls"), pull)
}
