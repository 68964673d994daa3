// Package templates builds and keeps the disks that a server's sandboxes start from.
package templates

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/prepull"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// diskPrefix starts the name of each template's disk in the store.
const diskPrefix = "template-"

// A Catalogue is safe for concurrent use. Its methods know nothing of another owner's templates.
type Catalogue struct {
	fleet   *fleet.Fleet
	store   *disk.Store
	spool   string
	scratch *prepull.Builder

	mu      sync.Mutex
	entries map[id]*entry
}

type id struct {
	owner state.Owner
	name  string
}

// An entry is a template. The catalogue's lock guards it.
type entry struct {
	state.Template
	build *build // set while it is building
}

// Open takes up the templates that an earlier server left, and offers them to a fleet that is not open yet.
func Open(f *fleet.Fleet) (*Catalogue, error) {
	// The disks lie beside those of boxes, which link to them.
	dir := filepath.Join(f.Data, "templates")
	c := &Catalogue{fleet: f, spool: filepath.Join(dir, "spool"), entries: map[id]*entry{}}
	scrub.Remove(c.spool)
	records, err := f.Store.Templates()
	if err = cmp.Or(err, os.MkdirAll(c.spool, 0o700)); err == nil {
		c.store, err = disk.Open(dir, c.spool)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the templates: %w", err)
	}
	c.scratch = &prepull.Builder{Store: c.store, Dir: dir, Services: f.Services, Boot: c.bootBlank}
	for _, t := range records {
		e := &entry{Template: t}
		if c.entries[id{t.Owner, t.Name}] = e; e.State == rest.TemplateBuilding {
			c.fail(e, errors.New("the server was restarted during its build"), nil)
		}
	}
	c.sweep()
	f.Templates = c
	return c, nil
}

// Start implements fleet.Templates.
func (c *Catalogue) Start() {
	c.fleet.Go(c.renew)
	c.fleet.Go(c.prepull)
}

// find needs the lock, like all down to sweep.
func (c *Catalogue) find(owner state.Owner, name string) (*entry, error) {
	if e := c.entries[id{owner, name}]; e != nil {
		return e, nil
	}
	return nil, wire.Errorf(wire.NotFound, "this token has no template %.70q", name)
}

// ready is find for a template that is to be used.
func (c *Catalogue) ready(owner state.Owner, name string) (*entry, error) {
	e, err := c.find(owner, name)
	switch {
	case err != nil:
		return nil, err
	case e.State == rest.TemplateBuilding:
		return nil, wire.Errorf(wire.Conflict, "the template %s is being built; wait for that", name)
	case e.State == rest.TemplateFailed:
		return nil, wire.Errorf(wire.Conflict, "the template %s did not build: %s", name, e.Reason)
	}
	return e, nil
}

// commit stores a template, and only then makes it the entry's.
func (c *Catalogue) commit(e *entry, t state.Template, log []byte) error {
	if t.State != e.State {
		t.Changed = time.Now()
	}
	if err := c.fleet.Store.SaveTemplate(t, log); err != nil {
		return wire.Errorf(wire.Unavailable, "the server cannot store its state: %v", err)
	}
	e.Template, c.entries[id{t.Owner, t.Name}] = t, e
	return nil
}

// fail notes a failure, even if that cannot be stored.
func (c *Catalogue) fail(e *entry, cause error, log []byte) {
	t := e.Template
	t.State, t.Reason = rest.TemplateFailed, cause.Error()
	if err := c.commit(e, t, log); err != nil {
		slog.Error("a change was not stored", "template", t.Name, "error", err)
		e.Template = t
	}
}

// sweep removes the disks that no template has or is about to.
func (c *Catalogue) sweep() {
	needed := map[string]bool{}
	for _, e := range c.entries {
		if needed[e.Disk] = true; e.build != nil {
			needed[e.build.disk] = true
		}
	}
	for _, name := range c.store.Names(diskPrefix) {
		if needed[name] {
			continue
		}
		if err := c.store.Remove(name); err != nil {
			slog.Warn("cannot remove a template's disk", "error", err)
		}
	}
}

// List returns an owner's templates, in order of name.
func (c *Catalogue) List(owner state.Owner) []rest.Template {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := []rest.Template{}
	for _, e := range c.entries {
		if e.Owner == owner {
			found = append(found, e.Template.Template)
		}
	}
	slices.SortFunc(found, func(a, b rest.Template) int { return cmp.Compare(a.Name, b.Name) })
	return found
}

// Await returns a template when it is not building, or as it is when ctx ends.
func (c *Catalogue) Await(ctx context.Context, owner state.Owner, name string) (rest.Template, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		e, err := c.find(owner, name)
		if err != nil {
			return rest.Template{}, err
		}
		if e.build == nil || ctx.Err() != nil {
			return e.Template.Template, nil
		}
		c.pause(ctx, e.build.ended)
	}
}

// pause lets go of the lock until something happens.
func (c *Catalogue) pause(ctx context.Context, event <-chan struct{}) {
	c.mu.Unlock()
	defer c.mu.Lock()
	select {
	case <-event:
	case <-ctx.Done():
	}
}

// Remove ends a template's build and deletes it. Sandboxes that run on it go on, but boxes and templates need it again.
func (c *Catalogue) Remove(owner state.Owner, name string) (rest.Template, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, err := c.find(owner, name)
	if err != nil {
		return rest.Template{}, err
	}
	for _, other := range c.entries {
		if other.Owner == owner && other.Base == name {
			return rest.Template{}, wire.Errorf(wire.Conflict, "%s is the base of the template %s; remove that first", name, other.Name)
		}
	}
	for _, r := range c.fleet.Records() {
		if r.Owner == owner && r.Template == name && r.Mode == rest.ModeBox && r.DesiredState != rest.Destroyed {
			return rest.Template{}, wire.Errorf(wire.Conflict, "the box %s starts from %s; remove that first", cmp.Or(r.Name, r.ID), name)
		}
	}
	if err := c.fleet.Store.DeleteTemplate(owner, name); err != nil {
		return rest.Template{}, err
	}
	e.abandon()
	delete(c.entries, id{owner, name})
	c.sweep()
	return e.Template.Template, nil
}
