package templates

import (
	"context"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// Complete implements fleet.Templates.
func (c *Catalogue) Complete(owner state.Owner, request *rest.CreateSandbox) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, err := c.ready(owner, request.Template)
	if err != nil {
		return err
	}
	if err := c.checkSize(request.Limits, e); err != nil {
		return err
	}
	whole := inherit(rest.Recipe{Limits: request.Limits, Allow: request.Allow, Env: request.Env}, e.Defaults)
	if request.Limits, request.Env = whole.Limits, whole.Env; !request.Linked {
		request.Allow = whole.Allow
	}
	return nil
}

// Disk implements fleet.Templates. It is the last that was built, so a box still starts while its template is being
// built again, or after that has failed.
func (c *Catalogue) Disk(owner state.Owner, name string, config settings.Sandbox) (disk.Template, error) {
	if name == "" {
		return c.scratch.Use(c.fleet.Provider, config), nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	e, err := c.find(owner, name)
	if err != nil {
		return disk.Template{}, err
	}
	return c.diskOf(e)
}

func (c *Catalogue) diskOf(e *entry) (disk.Template, error) {
	if t, ok := c.store.Use(e.Disk); ok && t.About.Provider == c.fleet.Provider.Traits().Name {
		return t, nil
	} else if ok {
		t.Release()
	}
	return disk.Template{}, wire.Errorf(wire.Conflict, "the template %s has no disk; build it again", e.Name)
}

// prepull keeps the server's scratch template, which every VM without a template starts from.
func (c *Catalogue) prepull(ctx context.Context) {
	for tick := time.Tick(time.Hour); ; {
		c.scratch.Update(ctx, c.fleet.Provider, c.fleet.Config)
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

func (c *Catalogue) bootBlank(ctx context.Context, _ provider.Provider, config settings.Sandbox) (*box.Box, error) {
	launch := c.fleet.Plan(fleet.NewID(), rest.LimitsOf(config), nil)
	launch.Spool = c.spool
	m, err := c.fleet.Boot(ctx, launch)
	if err != nil {
		return nil, err
	}
	return m.Box, nil
}
