// Package sandbox is the window's side of cb-vm: its lease, the sandbox of the commit on the screen, the commands that
// run there, the ports that they listen on and the hosts that they ask for.
package sandbox

import (
	"context"
	"errors"
	"slices"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/cb-view/internal/prefs"
	"code-browser/cb-view/internal/runs"
	"code-browser/cb-view/internal/traffic"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	leaseJob = "sandbox/lease"
	// within starts the key of every job that is about the commit on the screen, and ends with it.
	within = "sandbox/commit/"
)

// A Keeper belongs to the window's loop. It calls nothing until a sandbox is wanted.
type Keeper struct {
	// client starts a supervisor if there is none, and quiet, for what the user did not ask for, does not.
	client, quiet *wire.Client
	run           *effect.Runner
	space         *workspace.Workspace
	prefs         *prefs.Prefs

	lease   api.SandboxLease
	waiting []func(token string, err error) // for the lease
	opened  []string                        // the sandboxes that this keeper opened, the latest last
	asking  *confirm.Dialog

	runs     []*runs.Run
	numbered int
	traffic  traffic.Table
	ports    map[string]api.SandboxPorts // by sandbox
	lost     string                      // the last sandbox that failed after it had been ready

	target
}

// A target is everything that is forgotten when another commit comes on the screen.
type target struct {
	repo   api.Path
	commit string
	tried  bool // to start it unasked
	// questions stand in the way of that, and trouble is why the last start failed.
	questions []api.SandboxQuestion
	trouble   error
	provider  *api.SandboxProvider
}

// New returns a keeper for whatever a workspace has open.
func New(client, quiet *wire.Client, run *effect.Runner, space *workspace.Workspace, prefs *prefs.Prefs) *Keeper {
	return &Keeper{client: client, quiet: quiet, run: run, space: space, prefs: prefs, ports: map[string]api.SandboxPorts{}}
}

// Update follows the workspace to another commit.
func (k *Keeper) Update() {
	if subject := k.space.Subject; subject.Repo.Location != k.repo || subject.Head.Commit != k.commit {
		k.run.Cancel(within)
		k.target, k.asking = target{repo: subject.Repo.Location, commit: subject.Head.Commit}, nil
	}
}

// Free reports whether the sandbox of the commit on the screen is ready, and done with whatever it was started for.
func (k *Keeper) Free() bool {
	_, ready := k.Ready()
	return ready && !k.run.Running(openJob) &&
		!slices.ContainsFunc(k.runs, func(r *runs.Run) bool { return r.Active() && r.Repo == k.repo && r.Commit == k.commit })
}

// Token returns the lease's token, or "" while none is held.
func (k *Keeper) Token() string { return k.lease.Token }

// Lease passes the token to then, once it has taken a lease if it must. That starts no sandbox.
func (k *Keeper) Lease(then func(token string, err error)) { k.take(k.client, then) }

func (k *Keeper) take(client *wire.Client, then func(token string, err error)) {
	if k.lease.Token != "" {
		then(k.lease.Token, nil)
		return
	}
	if k.waiting = append(k.waiting, then); k.run.Running(leaseJob) {
		return
	}
	effect.Stream(k.run, effect.Job{Key: leaseJob},
		func(ctx context.Context, send func(api.SandboxLease) error) (wire.None, error) {
			return api.VMLease.Call(ctx, client, wire.None{}, send)
		},
		func(lease api.SandboxLease) {
			k.follow(lease)
			k.release(nil)
		},
		func(_ wire.None, err error) {
			if err == nil {
				err = errors.New("cb-vm has ended the window's lease; run the command again")
			}
			if _, had := k.Current(); had {
				k.trouble = err
			}
			k.opened = nil
			k.follow(api.SandboxLease{})
			k.release(err)
		})
}

func (k *Keeper) release(err error) {
	waiting := k.waiting
	k.waiting = nil
	for _, then := range waiting {
		then(k.lease.Token, err)
	}
}

// Current returns the sandbox of the commit on the screen, in whatever state, if there is one.
func (k *Keeper) Current() (api.Sandbox, bool) {
	i := slices.IndexFunc(k.lease.Sandboxes, func(s api.Sandbox) bool { return s.Repo == k.repo && s.Commit == k.commit })
	if i < 0 {
		return api.Sandbox{}, false
	}
	return k.lease.Sandboxes[i], true
}

// Ready is Current, for a sandbox that can run commands now.
func (k *Keeper) Ready() (api.Sandbox, bool) {
	box, _ := k.Current()
	return box, box.State == api.SandboxReady
}

func isLive(box api.Sandbox) bool {
	return box.State == api.SandboxStarting || box.State == api.SandboxReady
}
