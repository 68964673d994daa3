package templates

import (
	"cmp"
	"context"
	"log/slog"
	"strings"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// Put defines a template. It starts a build unless one from the same inputs has been done, or is under way.
func (c *Catalogue) Put(owner state.Owner, name string, recipe rest.Recipe) (rest.Template, error) {
	recipe.Base = cmp.Or(recipe.Base, rest.DefaultBase)
	if err := check(name, recipe); err != nil {
		return rest.Template{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e, owned := c.entries[id{owner, name}], 0
	for key := range c.entries {
		if key.owner == owner {
			owned++
		}
	}
	if e == nil && owned >= maxTemplates {
		return rest.Template{}, wire.Errorf(wire.Limit, "this token has %d templates, which is the limit; remove some", owned)
	} else if e == nil {
		e = &entry{Template: state.Template{Owner: owner, Template: rest.Template{Name: name}}}
	}
	err := c.define(e, recipe, true)
	return e.Template.Template, err
}

// Rebuild starts to build a template again, on what its base is now.
func (c *Catalogue) Rebuild(owner state.Owner, name string) (rest.Template, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, err := c.find(owner, name)
	if err != nil {
		return rest.Template{}, err
	}
	err = c.define(e, e.Recipe, false)
	return e.Template.Template, err
}

// define changes nothing if it fails. It needs the lock.
func (c *Catalogue) define(e *entry, recipe rest.Recipe, cached bool) error {
	t := e.Template
	t.Recipe, t.Defaults, t.Reason = recipe, inherit(recipe, rest.Recipe{}), ""
	base, err := c.baseOf(t)
	if err != nil {
		return err
	}
	var under disk.Template
	if base != nil {
		if under, err = c.diskOf(base); err != nil {
			return err
		}
		t.Defaults = inherit(recipe, base.Defaults)
	}
	started := false
	defer func() {
		if !started {
			under.Release()
		}
	}()
	if len(strings.Join(t.Defaults.Env, " ")) > maxEnv {
		return wire.Errorf(wire.Limit, "env, with the base's, is over the limit of %d KiB", maxEnv>>10)
	}
	limits, err := c.fleet.Fit(t.Defaults.Limits)
	if err != nil {
		return err
	}
	if c.isVM() {
		t.Defaults.Limits.DiskGiB = limits.DiskGiB
	}

	machine := c.machineFor(limits)
	name := diskName(t, machine, under.Layers)
	built, found := c.store.Use(name)
	built.Release()
	switch {
	case e.build != nil && e.build.disk == name:
		return c.commit(e, t, nil)
	case found && cached:
		var log []byte
		if t.Disk != name || t.State != rest.TemplateReady {
			log = []byte("The disk had been built already, from the same inputs.\n")
			t.LogBytes = int64(len(log))
		}
		t.State, t.Disk, t.Machine, t.Bytes = rest.TemplateReady, name, machine, built.Bytes()
		if err = c.commit(e, t, log); err == nil {
			e.abandon()
		}
	default:
		err = c.start(e, t, &build{disk: name, machine: machine, base: under, limits: limits})
		started = err == nil
	}
	c.sweep()
	return err
}

// renew builds again each template whose disk is gone or was made for another guest image, and those that are built on it.
// It runs no command of a revoked token's.
func (c *Catalogue) renew(ctx context.Context) {
	revoked, err := c.fleet.Store.Revoked()
	if err != nil {
		slog.Error("cannot tell which templates to build again", "error", err)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	var under func(base id)
	under = func(base id) {
		var children []*entry
		for _, e := range c.entries {
			if e.Base == base.name && !revoked[e.Owner] && (base.owner == "" || e.Owner == base.owner) {
				children = append(children, e)
			}
		}
		for _, e := range children {
			if key := (id{e.Owner, e.Name}); c.entries[key] == e && ctx.Err() == nil {
				c.renewOne(ctx, e)
				under(key)
			}
		}
	}
	under(id{name: rest.DefaultBase})
}

// renewOne waits for the build, so that a host is not filled with them.
func (c *Catalogue) renewOne(ctx context.Context, e *entry) {
	built, err := c.diskOf(e)
	built.Release()
	limits, _ := c.fleet.Fit(e.Defaults.Limits) // define reports those that the host no longer allows
	if e.State != rest.TemplateReady || err == nil && e.Machine == c.machineFor(limits) {
		return
	}
	slog.Info("building a template again", "template", e.Name)
	if err := c.define(e, e.Recipe, true); err != nil && ctx.Err() == nil {
		c.fail(e, err, nil)
	} else if e.build != nil {
		c.pause(ctx, e.build.ended)
	}
}
