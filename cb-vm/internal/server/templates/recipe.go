package templates

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	// maxTemplates bounds one token's, and maxDepth a chain of bases.
	maxTemplates, maxDepth = 64, 8
	// maxCommand is a little under what Linux allows one argument.
	maxCommands, maxCommand, maxEnv = 256, 120 << 10, 32 << 10
)

var templateName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)

func check(name string, recipe rest.Recipe) error {
	switch {
	case !templateName.MatchString(name):
		return wire.Errorf(wire.Invalid, "%.70q is no name for a template; use up to 63 lower-case letters, digits and ._-", name)
	case name == rest.DefaultBase:
		return wire.Errorf(wire.Invalid, "%s is the name of the plain machine; choose another", name)
	case len(recipe.Install) > maxCommands:
		return wire.Errorf(wire.Limit, "install is over the limit of %d commands", maxCommands)
	}
	for n, command := range recipe.Install {
		switch {
		case len(command) > maxCommand:
			return wire.Errorf(wire.Limit, "install command %d is over the limit of %d KiB", n+1, maxCommand>>10)
		case strings.TrimSpace(command) == "" || strings.Contains(command, "\x00"):
			return wire.Errorf(wire.Invalid, "install command %d is empty, or holds a NUL byte", n+1)
		case strings.Contains(command+"\n", "\r\n"): // "$(cat FILE)" drops the last newline
			return wire.Errorf(wire.Invalid, "install command %d has Windows line endings, which sh cannot read; convert them", n+1)
		}
	}
	return cmp.Or(box.CheckEnv(recipe.Env), fleet.CheckAllow(recipe.Allow))
}

// inherit fills in the limits and the allow-list that are left out, and puts the environment after that of the defaults.
func inherit(own, defaults rest.Recipe) rest.Recipe {
	if own.Allow == nil {
		own.Allow = defaults.Allow
	}
	return rest.Recipe{Allow: own.Allow, Env: slices.Concat(defaults.Env, own.Env), Limits: rest.Limits{
		MemoryMiB: cmp.Or(own.Limits.MemoryMiB, defaults.Limits.MemoryMiB), CPUs: cmp.Or(own.Limits.CPUs, defaults.Limits.CPUs),
		Processes: cmp.Or(own.Limits.Processes, defaults.Limits.Processes), DiskGiB: cmp.Or(own.Limits.DiskGiB, defaults.Limits.DiskGiB),
	}}
}

// checkSize refuses another size for a VM's disk than that of the template which it is a clone of.
func (c *Catalogue) checkSize(asked rest.Limits, from *entry) error {
	if size := from.Defaults.Limits.DiskGiB; c.isVM() && asked.DiskGiB != 0 && asked.DiskGiB != size {
		return wire.Errorf(wire.Invalid, "a VM's disk has the size of its template's, and that of %s is %d GiB; leave out limits.diskGiB", from.Name, size)
	}
	return nil
}

func (c *Catalogue) isVM() bool { return c.fleet.Provider.Traits().Isolation == api.IsolationVM }

// baseOf returns nil for the plain machine. It needs the lock.
func (c *Catalogue) baseOf(t state.Template) (*entry, error) {
	if t.Base == rest.DefaultBase {
		return nil, nil
	}
	for depth, name := 1, t.Base; name != rest.DefaultBase; depth++ {
		e, err := c.find(t.Owner, name)
		switch {
		case name == t.Name:
			return nil, wire.Errorf(wire.Invalid, "%s would be built on itself", t.Name)
		case err != nil:
			return nil, wire.Errorf(wire.Invalid, "%v; the base must be one of its own, or %s", err, rest.DefaultBase)
		case depth == maxDepth:
			return nil, wire.Errorf(wire.Limit, "that is a chain of over %d templates, which is the limit", maxDepth)
		}
		name = e.Base
	}
	base, err := c.ready(t.Owner, t.Base)
	if err != nil {
		return nil, err
	}
	return base, c.checkSize(t.Limits, base)
}

// machineFor names the kind of machine that builds and runs a template.
func (c *Catalogue) machineFor(limits rest.Limits) string {
	return c.fleet.Provider.Traits().Name + " " + box.Kind(c.fleet.Provider, limits.Within(c.fleet.Config))
}

// diskName is a digest of all that goes into a build. The owner is part of that: no token's disk ever serves another.
func diskName(t state.Template, machine string, baseLayers []string) string {
	inputs := fmt.Appendf(nil, "%q %q %q %q %q", t.Owner, machine, baseLayers, t.Install, t.Defaults.Env)
	return fmt.Sprintf("%s%.16x", diskPrefix, sha256.Sum256(inputs))
}
