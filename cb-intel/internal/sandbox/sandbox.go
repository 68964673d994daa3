// Package sandbox is cb-intel's way to run anything at all: through cb-vm, under somebody else's lease.
package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// A Box is a running sandbox, and the place in it where commands run.
type Box struct {
	api.Sandbox
	client *wire.Client
	token  string
	place  api.Place
	image  string
}

// Open returns a lease's sandbox for a commit, which it starts if need be.
func Open(ctx context.Context, client *wire.Client, params api.VMOpenParams) (Box, error) {
	opened, err := api.VMOpen.Call(ctx, client, params)
	return Running(client, params.Token, opened), err
}

// Running returns a sandbox that the lease's holder has opened.
func Running(client *wire.Client, token string, opened api.Sandbox) Box {
	return Box{Sandbox: opened, client: client, token: token}
}

func (b Box) params() api.SandboxParams { return api.SandboxParams{Token: b.token, Sandbox: b.ID} }

func (b Box) provider() api.VMProvidersParams {
	return api.VMProvidersParams{Repo: b.Repo, Provider: b.Provider}
}

// Run fails unless a command exits with 0.
func (b Box) Run(ctx context.Context, command api.SandboxCommand, streams wire.Streams) error {
	command.In, command.Image = b.place, b.image
	return outcome(api.VMExec.Call(ctx, b.client, api.VMExecParams{SandboxParams: b.params(), SandboxCommand: command}, streams))
}

// Stop ends the sandbox.
func (b Box) Stop(ctx context.Context) error {
	_, err := api.VMStop.Call(ctx, b.client, b.params())
	return err
}

// Installed reports whether there is a tool for sandboxes like this one.
func (b Box) Installed(ctx context.Context, tool string) (bool, error) {
	tools, _, err := api.VMTools.Collect(ctx, b.client, b.provider())
	return slices.Contains(tools, tool), err
}

// Install makes a tool for sandboxes like this one, in another that holds no repository. If a package manager is
// named, the hosts that the command reaches become that manager's.
func (b Box) Install(ctx context.Context, tool, manager string, command api.SandboxCommand, streams wire.Streams) error {
	params := api.VMInstallParams{Token: b.token, VMProvidersParams: b.provider(), Tool: tool, Manager: manager, SandboxCommand: command}
	return outcome(api.VMInstall.Call(ctx, b.client, params, streams))
}

// A Failure is a command that did not succeed, in a sandbox that may well work.
type Failure struct{ api.Run }

func (f Failure) Error() string {
	var blocked []string
	for _, host := range f.Hosts {
		if host.Verdict == egress.Blocked {
			blocked = append(blocked, host.Host)
		}
	}
	switch {
	case f.Status != api.RunRan || f.Reason != "":
		return cmp.Or(f.Reason, string(f.Status))
	case blocked != nil:
		return "the proxy refused " + strings.Join(blocked[:min(len(blocked), 3)], ", ")
	}
	return fmt.Sprintf("exit status %d", f.ExitCode)
}

// Failed tells a command that failed from a sandbox that did.
func Failed(err error) bool {
	_, ok := errors.AsType[Failure](err)
	return ok && !Stopped(err)
}

// Stopped reports whether an error means only that a sandbox has stopped, as an idle one does.
func Stopped(err error) bool {
	failure, ok := errors.AsType[Failure](err)
	return ok && failure.Status == api.RunCancelled || wire.CodeOf(err) == wire.NotFound
}

func outcome(run api.Run, err error) error {
	if err == nil && (run.Status != api.RunRan || run.ExitCode != 0) {
		return Failure{run}
	}
	return err
}
