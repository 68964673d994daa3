package fleet

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// emptyLayer is the workspace of a sandbox that names none. No owner's layer has a name without a dash.
const emptyLayer = "empty"

var layerName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

func layerPrefix(owner state.Owner) string { return string(owner) + "-" }

// layerKey keeps each owner's names apart, even on a file system that ignores case.
func layerKey(owner state.Owner, name string) (string, error) {
	if !layerName.MatchString(name) {
		return "", wire.Errorf(wire.Invalid, "%.70q is no name for a layer; use up to 128 letters, digits and ._-", name)
	}
	return fmt.Sprintf("%s%.16x", layerPrefix(owner), sha256.Sum256([]byte(name))), nil
}

// Layer returns one that the owner has uploaded.
func (f *Fleet) Layer(owner state.Owner, name string) (layer.Layer, error) {
	key, err := layerKey(owner, name)
	if err != nil {
		return layer.Layer{}, err
	}
	found, ok := f.Layers.Use(key, f.Provider.Traits().Format)
	if !ok {
		return found, wire.Errorf(wire.NotFound, "this token has no layer %s; upload it, again if it has been evicted", name)
	}
	return found, nil
}

// AddLayer stores the tar that write writes. Only the same owner's layers are evicted for it.
func (f *Fleet) AddLayer(ctx context.Context, owner state.Owner, name string, write func(context.Context, io.Writer) error) error {
	key, err := layerKey(owner, name)
	if err != nil {
		return err
	}
	if found, ok := f.Layers.Use(key, f.Provider.Traits().Format); ok {
		found.Release()
		return wire.Errorf(wire.Conflict, "there is a layer called %s, and a layer never changes; choose another name", name)
	}
	made, err := f.Layers.AddTo(ctx, layerPrefix(owner), key, f.Provider.Traits().Format, write)
	if err == nil {
		made.Release()
	}
	return err
}

// Mount gives a machine one of its owner's layers. With none, a tool is writable and a workspace is empty.
func (f *Fleet) Mount(ctx context.Context, m *Machine, owner state.Owner, mount rest.Mount) error {
	if err := box.CheckTool(mount.Tool); err != nil && mount.Tool != "" {
		return err
	}
	asked := false
	err := m.Mount(ctx, mount.Tool, func() (layer.Layer, error) {
		if err := m.claim(mount); err != nil {
			return layer.Layer{}, err
		}
		asked = true
		return f.content(ctx, owner, mount)
	})
	m.mu.Lock()
	defer m.mu.Unlock()
	switch there, known := m.mounts[mount.Tool]; {
	case err != nil && asked:
		delete(m.mounts, mount.Tool)
	case err == nil && (!known || there != mount.Layer):
		return wire.Errorf(wire.Conflict, "something else is mounted there")
	}
	return err
}

func (m *Machine) claim(mount rest.Mount) error {
	const maxMounts = 64
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.mounts) >= maxMounts {
		return wire.Errorf(wire.Limit, "the sandbox has %d mounts, which is the limit", maxMounts)
	}
	for tool, layer := range m.mounts {
		if tool != "" && layer == "" && mount.Tool != "" && mount.Layer == "" {
			return wire.Errorf(wire.Conflict, "the tool %s is writable, and a sandbox has only one such; give a layer", tool)
		}
	}
	m.mounts[mount.Tool] = mount.Layer
	return nil
}

func (f *Fleet) content(ctx context.Context, owner state.Owner, mount rest.Mount) (layer.Layer, error) {
	switch {
	case mount.Layer != "":
		return f.Layer(owner, mount.Layer)
	case mount.Tool != "":
		return layer.Layer{Release: func() {}}, nil
	}
	format := f.Provider.Traits().Format
	if found, ok := f.Layers.Use(emptyLayer, format); ok {
		return found, nil
	}
	return f.Layers.AddTo(ctx, emptyLayer, emptyLayer, format, func(context.Context, io.Writer) error { return nil })
}
