// Package provider says what it takes to run a sandbox: a way to start cb-agent somewhere that is cut off from the host.
package provider

import (
	"context"
	"io"

	"code-browser/cb-vm/internal/layer"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/settings"
)

// A Provider starts machines.
type Provider interface {
	Traits() Traits
	// Check returns a note for the user, or an error that says why no machine can start and how to proceed.
	// Lacking joins several reasons.
	Check(ctx context.Context, config settings.Sandbox) (note string, err error)
	Start(ctx context.Context, spec Spec) (*Machine, error)
}

// A Spec describes a machine to start.
type Spec struct {
	// Dir may keep the machine's files. It is empty, and is removed after the machine has stopped.
	Dir    string
	Config settings.Sandbox
	Disks  Disks
	// Roots returns the certificate authorities that it is to trust, as PEM. Only a Peer has to see to that itself.
	Roots func() []byte
}

// Traits describe a provider.
type Traits struct {
	Name      string
	Isolation api.Isolation
	Format    layer.Format
	// Remote is set if its machines are each a Peer. It is then used only by name, and is given no Disks and no spare
	// to keep warm, since its room is shared with others.
	Remote bool
}

// A Machine runs one agent.
type Machine struct {
	// Path holds the folders of programs, as the sandbox sees them.
	Path []string
	// Peer is set for a machine on another host. All that follows is for one on this host.
	Peer Peer

	*Process
	// Link leads to the agent.
	Link io.ReadWriteCloser
	// Host is set if the agent has to build the sandbox out of the host's folders.
	Host *agent.HostView
	// Disks tells the agent what it will find, and Top is where it writes.
	Disks agent.Disks
	Top   Top
	// Attach makes the layer at a path available to the agent.
	Attach func(path string) (agent.Layer, error)
	// Police is set if some limits are enforced from outside. It does so until ctx ends, and reports each time it acts.
	Police func(ctx context.Context, report func(reason string))
}
