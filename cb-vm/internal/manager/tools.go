package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

const toolPrefix = "tool-"

func (m *manager) providerFor(ctx context.Context, params api.VMProvidersParams) (provider.Provider, settings.Sandbox, error) {
	now, err := m.settingsFor(ctx, params.Repo)
	if err != nil {
		return nil, now.Sandbox, err
	}
	p, err := choose(ctx, m.candidates(ctx, params.Provider, now.Sandbox), params.Provider, now.Sandbox)
	return p, now.Sandbox, err
}

func (m *manager) listTools(ctx context.Context, params api.VMProvidersParams, send func(string) error) (none wire.None, err error) {
	p, _, err := m.providerFor(ctx, params)
	if err != nil {
		return none, err
	}
	for _, name := range m.layers.Names(toolPrefix, p.Traits().Format) {
		if err := send(name); err != nil {
			return none, err
		}
	}
	return none, nil
}

func (m *manager) mountTools(ctx context.Context, s *sandbox, tools []string) error {
	for _, tool := range tools {
		if err := box.CheckTool(tool); err != nil {
			return err
		}
		err := s.box.Mount(ctx, tool, func() (layer.Layer, error) {
			found, ok := m.layers.Use(toolPrefix+tool, s.box.Format)
			if !ok {
				return found, wire.Errorf(wire.Invalid, "the tool %s is not installed for %s sandboxes", tool, s.box.Name)
			}
			return found, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *manager) install(ctx context.Context, params api.VMInstallParams, streams wire.Streams) (api.Run, error) {
	l, err := m.lease(params.Token)
	if err = cmp.Or(err, box.CheckTool(params.Tool), box.CheckCommand(params.SandboxCommand), checkPlace(params.SandboxCommand)); err != nil {
		return api.Run{}, err
	}
	p, config, err := m.providerFor(ctx, params.VMProvidersParams)
	if err != nil {
		return api.Run{}, err
	}
	s, err := m.start(l, plan{
		provider: p, config: config, tool: params.Tool, packageManager: params.Manager,
		content: func(context.Context) (layer.Layer, error) { return layer.Layer{Release: func() {}}, nil },
	})
	if err != nil {
		return api.Run{}, err
	}
	defer func() {
		s.stop(errors.New("its installation ended"))
		<-s.stopped
	}()
	ctx, done, err := m.use(ctx, s)
	if err != nil {
		return api.Run{}, err
	}
	defer done()

	// There is no workspace to start in.
	if !path.IsAbs(params.Dir) {
		params.Dir = path.Join(api.SandboxHome, params.Dir)
	}
	info, err := m.run(ctx, s, params.SandboxCommand, streams, false)
	if err != nil || info.ExitCode != 0 {
		return info, err
	}
	kept, err := m.layers.Add(ctx, toolPrefix+params.Tool, s.box.Format, s.box.Pack)
	if err != nil {
		return info, fmt.Errorf("cannot keep %s: %w", params.Tool, err)
	}
	kept.Release()
	return info, nil
}
