package templates

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// buildTime bounds a whole build.
const buildTime = time.Hour

// A build is one run of a template's install commands.
type build struct {
	// disk is the name that its result gets.
	disk, machine string
	base          disk.Template
	limits        rest.Limits

	log    *journal
	cancel context.CancelFunc
	ended  chan struct{}
}

// abandon ends the entry's build, if it has one, so that nothing comes of it.
func (e *entry) abandon() {
	if e.build != nil {
		e.build.cancel()
		e.build = nil
	}
}

// checkRoom refuses to build one template while the owner's others take all that it may keep. It needs the lock.
func (c *Catalogue) checkRoom(e *entry) error {
	var disks []string
	for _, other := range c.entries {
		if other.Owner == e.Owner && other != e {
			disks = append(disks, other.Disk)
		}
	}
	if taken := c.store.Bytes(disks...) >> 20; taken >= int64(c.fleet.TemplateMiB) {
		return wire.Errorf(wire.Limit, "this token's other templates take %d MiB, and the limit is %d; remove some", taken, c.fleet.TemplateMiB)
	}
	return nil
}

// start commits t as building. If it succeeds, the build releases its base. It needs the lock.
func (c *Catalogue) start(e *entry, t state.Template, b *build) error {
	if err := c.checkRoom(e); err != nil {
		return err
	}
	room, release, err := c.fleet.Reserve(t.Owner, b.limits)
	if err != nil {
		return err
	}
	t.State, t.LogBytes = rest.TemplateBuilding, 0
	if err := c.commit(e, t, []byte{}); err != nil {
		release()
		return err
	}
	e.abandon()
	ctx, cancel := context.WithTimeoutCause(room, buildTime, fmt.Errorf("the build took over %s, which is the limit", buildTime))
	e.build, b.log, b.cancel, b.ended = b, newJournal(), cancel, make(chan struct{})
	c.fleet.Go(func(context.Context) {
		defer cancel()
		err := c.run(ctx, t, b)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		b.base.Release()
		release()
		c.finish(e, b, err)
	})
	return nil
}

func (c *Catalogue) finish(e *entry, b *build, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer b.log.wake()
	defer close(b.ended)
	defer c.sweep()
	if e.build != b {
		return
	}
	log, total, _ := b.log.read()
	e.build, e.LogBytes = nil, total
	if err == nil {
		built, _ := c.store.Use(b.disk)
		built.Release()
		t := e.Template
		t.State, t.Disk, t.Machine, t.Bytes = rest.TemplateReady, b.disk, b.machine, built.Bytes()
		err = c.commit(e, t, log)
	}
	if err != nil {
		c.fail(e, err, log)
	}
}

func (c *Catalogue) run(ctx context.Context, t state.Template, b *build) error {
	machine := fleet.NewID()
	slog.Info("building", "sandbox", machine, "template", t.Name, "token", c.fleet.Store.TokenName(t.Owner))
	launch := c.fleet.Plan(machine, b.limits, nil)
	launch.Spool, launch.Egress.Rules = c.spool, &api.EgressRules{Mode: egress.AllowAll}
	launch.Config.Env = slices.Concat(launch.Config.Env, installEnv(c.isVM()), t.Defaults.Env)
	if len(b.base.Layers) == 0 {
		b.base = c.scratch.Use(c.fleet.Provider, launch.Config)
	}
	launch.Disks.Template = b.base.Layers
	m, err := c.fleet.Boot(ctx, launch)
	if err != nil {
		return err
	}
	defer m.Close()
	if err := c.fleet.Mount(ctx, m, t.Owner, rest.Mount{}); err != nil {
		return err
	}
	if err := c.install(ctx, m, t.Install, b.log); err != nil {
		return err
	}
	top, err := m.Seal(ctx)
	if err != nil {
		return fmt.Errorf("cannot seal the disk: %w", err)
	}
	return c.store.Add(b.disk, api.KeptDisk{Provider: m.Name}, b.base, top)
}

// installEnv has package managers ask nothing, and put programs where a sandbox will find them.
func installEnv(root bool) []string {
	env := []string{"DEBIAN_FRONTEND=noninteractive", "PIP_BREAK_SYSTEM_PACKAGES=1", "CARGO_INSTALL_ROOT=" + api.SandboxHome + "/.local"}
	if root {
		return append(env, "USER=root", "LOGNAME=root", "PIP_ROOT_USER_ACTION=ignore")
	}
	return append(env, "NPM_CONFIG_PREFIX="+api.SandboxHome+"/.local")
}

func (c *Catalogue) install(ctx context.Context, m *fleet.Machine, commands []string, log *journal) error {
	exec, hint := m.Exec, " (this server's sandboxes are namespaces, where it is not root and can write only "+api.SandboxHome+" and "+api.SandboxWorkspace+")"
	if c.isVM() {
		exec, hint = m.ExecAsRoot, ""
	}
	shell := func(text string) error {
		began := time.Now()
		exit, err := exec(ctx, api.SandboxCommand{Argv: []string{"sh", "-ec", text}}, wire.Streams{Stdout: log, Stderr: log})
		switch enforced := m.Enforced(began); {
		case enforced != "":
			return errors.New(enforced)
		case err == nil && exit.NotRun != "":
			return errors.New(exit.NotRun)
		case err == nil && exit.Code != 0:
			return fmt.Errorf("it exited with %d%s; see the log", exit.Code, hint)
		}
		return err
	}
	if c.isVM() {
		// apt does some of its work as a user of its own.
		if err := shell("chmod 1777 /tmp /var/tmp"); err != nil {
			return fmt.Errorf("cannot ready the machine: %w", err)
		}
	}
	for n, command := range commands {
		fmt.Fprintf(log, "$ %s\n", command)
		if err := shell(command); err != nil {
			return fmt.Errorf("install command %d failed: %w", n+1, err)
		}
	}
	if c.isVM() {
		if err := shell("chown -hR cb:cb " + api.SandboxHome + " " + api.SandboxWorkspace); err != nil {
			return fmt.Errorf("cannot give the files to the sandbox's user: %w", err)
		}
	}
	return nil
}
