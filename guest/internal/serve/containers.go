//go:build linux

package serve

import (
	"context"

	"code-browser/guest/internal/docker"
	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func (s *server) handleContainers(methods *wire.Server) {
	agent.FindDevcontainer.Handle(methods, func(context.Context, wire.None) (bool, error) {
		return docker.FindConfig() != "", nil
	})
	agent.Up.Handle(methods, func(ctx context.Context, params agent.UpParams, streams wire.Streams) (agent.Container, error) {
		return s.docker.Up(ctx, params, streams.Stdout), nil
	})
	agent.Attached.Handle(methods, func(ctx context.Context, _ wire.None) (agent.Attachment, error) {
		return s.docker.Attached(ctx)
	})
	agent.Has.Handle(methods, func(ctx context.Context, command agent.Command) (bool, error) {
		return s.docker.Has(ctx, command)
	})
	agent.StartDocker.Handle(methods, func(context.Context, wire.None) (wire.None, error) {
		s.docker.StartEarly()
		return wire.None{}, nil
	})
	agent.StopDocker.Handle(methods, func(ctx context.Context, params agent.StopDockerParams) (wire.None, error) {
		return wire.None{}, s.docker.Stop(ctx, params.Clean)
	})
}
