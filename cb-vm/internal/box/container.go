package box

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxLabel bounds the name that a devcontainer gives to a port.
const maxLabel = 100

// HasDevcontainer says whether the workspace has a devcontainer's configuration. Only the machine ever reads that.
func (b *Box) HasDevcontainer(ctx context.Context) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	found, err := agent.FindDevcontainer.Call(ctx, &b.client, wire.None{})
	return found, foreign(err)
}

// Up starts a container of an image or, with none, the devcontainer of the project of that name.
func (b *Box) Up(ctx context.Context, image, project string, log io.Writer) (agent.Container, error) {
	params := agent.UpParams{
		Container: image, Project: project, Env: environment(b.machine.Path, b.config.Env, api.SandboxCommand{}), Shared: b.config.Env,
		PullSeconds: b.config.PullSeconds,
	}
	if image == "" {
		params.Container = agent.Devcontainer
	}
	c, err := agent.Up.Call(ctx, &b.client, params, wire.Streams{Stdout: log})
	if err == nil && c.Failure != "" {
		err = errors.New(c.Failure)
	}
	c.Dir = fmt.Sprintf("%.*s", maxMessage, c.Dir)
	c.Ports = slices.DeleteFunc(c.Ports, func(p api.ForwardPort) bool { return p.Port == 0 })
	c.Ports = slices.Clone(c.Ports[:min(len(c.Ports), api.MaxPorts)])
	for i, p := range c.Ports {
		c.Ports[i].Label = fmt.Sprintf("%.*s", maxLabel, p.Label)
	}
	return c, foreign(err)
}

// Attached waits for the devcontainer's postAttachCommand to end, if it has one.
func (b *Box) Attached(ctx context.Context) (agent.Attachment, error) {
	a, err := agent.Attached.Call(ctx, &b.client, wire.None{})
	a.Failure = fmt.Sprintf("%.*s", maxMessage, a.Failure)
	return a, foreign(err)
}

// Has says whether a command's program is in its place. It fails if that is a container which has stopped.
func (b *Box) Has(ctx context.Context, command api.SandboxCommand) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	found, err := agent.Has.Call(ctx, &b.client, b.spell(command))
	return found, foreign(err)
}

// startDocker does not wait for it.
func (b *Box) startDocker(ctx context.Context) error {
	return ask(ctx, b, agent.StartDocker, wire.None{})
}

// StopDocker leaves Docker's data fit to be copied, if it has run. With clean, that is only images and the build cache.
func (b *Box) StopDocker(ctx context.Context, clean bool) error {
	return ask(ctx, b, agent.StopDocker, agent.StopDockerParams{Clean: clean})
}

// spell puts a command whose place has been chosen in the agent's terms.
func (b *Box) spell(command api.SandboxCommand) agent.Command {
	c := agent.Command{Argv: command.Argv, Dir: command.Dir, Terminal: command.Terminal}
	switch command.In {
	case api.PlaceDevcontainer:
		c.Container = agent.Devcontainer
	case api.PlaceImage:
		c.Container = command.Image
	default:
		if !path.IsAbs(c.Dir) {
			c.Dir = path.Join(api.SandboxWorkspace, c.Dir)
		}
		c.Env = environment(b.machine.Path, b.config.Env, command)
		return c
	}
	c.Path, c.Env = toolFolders(command), command.Env
	if command.Terminal != nil {
		c.Env = slices.Concat([]string{"TERM=" + terminalType}, c.Env)
	}
	return c
}
