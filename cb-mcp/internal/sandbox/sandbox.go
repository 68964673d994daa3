// Package sandbox is an agent's side of cb-vm: its lease, and the sandbox of the commit that it is reading.
package sandbox

import (
	"context"
	"sync"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A Keeper calls nothing until it is first used. It is safe for concurrent use.
type Keeper struct {
	lifetime context.Context
	services *wire.Client

	mu     sync.Mutex
	token  string
	latest api.SandboxParams
	users  map[api.SandboxParams]int
}

// New returns a keeper whose sandboxes end with ctx.
func New(ctx context.Context, services *wire.Client) *Keeper {
	return &Keeper{lifetime: ctx, services: services, users: map[api.SandboxParams]int{}}
}

// Token returns that of the lease, and takes one if none is held, as after cb-vm has been stopped.
func (k *Keeper) Token() (string, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.token != "" {
		return k.token, nil
	}
	granted, ended := make(chan string, 1), make(chan error, 1)
	go func() {
		var token string
		_, err := api.VMLease.Call(k.lifetime, k.services, wire.None{}, func(lease api.SandboxLease) error {
			if token == "" {
				token = lease.Token
				granted <- token
			}
			return nil
		})
		if token == "" {
			ended <- err
			return
		}
		k.mu.Lock()
		defer k.mu.Unlock()
		k.token = ""
	}()
	select {
	case k.token = <-granted:
		return k.token, nil
	case err := <-ended:
		return "", err
	}
}

// A Plan is a sandbox that can be had, and has perhaps not been started.
type Plan struct {
	Provider api.SandboxProvider
	// Questions are for the user. Run takes them to be answered with yes.
	Questions []api.SandboxQuestion

	open api.VMOpenParams
}

// Plan finds whatever would keep a command from running on a commit. It starts no sandbox.
func (k *Keeper) Plan(ctx context.Context, repo api.Path, commit string) (p Plan, err error) {
	p.open = api.VMOpenParams{Repo: repo, Rev: commit}
	if p.open.Token, err = k.Token(); err != nil {
		return p, err
	}
	if p.Questions, _, err = api.VMQuestions.Collect(ctx, k.services, p.open); err != nil {
		return p, err
	}
	_, err = api.VMProviders.Call(ctx, k.services, api.VMProvidersParams{Repo: repo}, func(provider api.SandboxProvider) error {
		if provider.Chosen {
			p.Provider = provider
		}
		return nil
	})
	return p, err
}

// Run runs a command, and has it recorded. After an error the run's status still says whether it may have started.
func (k *Keeper) Run(ctx context.Context, p Plan, command api.SandboxCommand, streams wire.Streams) (api.Run, error) {
	notRun := api.Run{Status: api.RunNotRun}
	for _, question := range p.Questions {
		agreed := api.VMAnswerParams{Token: p.open.Token, Repo: p.open.Repo, Question: question, Yes: true}
		if _, err := api.VMAnswer.Call(ctx, k.services, agreed); err != nil {
			return notRun, err
		}
	}
	opened, err := api.VMOpen.Call(ctx, k.services, p.open)
	if err != nil {
		return notRun, err
	}
	box := api.SandboxParams{Token: p.open.Token, Sandbox: opened.ID}
	k.use(box, +1)
	defer k.use(box, -1)
	run, err := api.VMExec.Call(ctx, k.services, api.VMExecParams{SandboxParams: box, SandboxCommand: command, Record: true}, streams)
	switch {
	case wire.CodeOf(err) == wire.Unavailable:
		return api.Run{Status: api.RunCancelled}, err
	case err != nil:
		return notRun, err
	}
	return run, nil
}

// use counts a sandbox's commands, and stops the sandboxes of earlier commits as they fall idle. An agent that commits
// as it goes would otherwise soon have all that there may be.
func (k *Keeper) use(box api.SandboxParams, change int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.users[box] += change; change > 0 {
		k.latest = box
	}
	for old, users := range k.users {
		if users == 0 && old != k.latest {
			delete(k.users, old)
			_, _ = api.VMStop.Call(k.lifetime, k.services, old) // it may have stopped by itself
		}
	}
}
