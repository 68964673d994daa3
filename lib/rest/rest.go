// Package rest is the API of cb-vm serve: its types, its OpenAPI description and a client.
//
//	client, err := rest.Connect(now.Remote)
//	sandbox, err := client.Create(ctx, rest.CreateSandbox{Workspace: "tree-1"})
//	run, err := client.Exec(ctx, sandbox.ID, rest.Command{Argv: []string{"make"}}, wire.Streams{Stdout: os.Stdout})
//	_, err = client.SetState(ctx, sandbox.ID, rest.Destroyed)
package rest

import (
	_ "embed"
	"time"

	"code-browser/lib/api"
)

// OpenAPI describes every route, as YAML.
//
//go:embed openapi.yaml
var OpenAPI string

// The limits of the API.
const (
	// MaxBody bounds a request that is JSON, and a message on a WebSocket.
	MaxBody = 16 << 20
	// MaxWait is how long one request may wait for a sandbox to settle.
	MaxWait = time.Minute
	// MaxOutput is how much of the end of each stream a Result holds.
	MaxOutput = 1 << 20
)

// An Envelope holds every reply that is JSON and no Problem.
type Envelope[T any] struct {
	Data T `json:"data"`
}

// Health says that the server can read its state.
type Health struct {
	Status string `json:"status"`
}

// A Host is what a server offers.
type Host struct {
	Version      string        `json:"version"`
	Architecture string        `json:"architecture"`
	Provider     string        `json:"provider"`
	Isolation    api.Isolation `json:"isolation"`
	// Note says what a user should know of the provider.
	Note string `json:"note"`
	// Limits are the defaults of a sandbox, and the most that one may ask for.
	Limits        Limits `json:"limits"`
	MaxTTLSeconds int    `json:"maxTtlSeconds"`
	// Machines counts those of all tokens.
	Machines    int `json:"machines"`
	MaxMachines int `json:"maxMachines"`
	// NetworkCapped is set if an allow-list or a build reaches only what the server's own settings allow too.
	NetworkCapped bool `json:"networkCapped"`
}

// A Mode says what a sandbox keeps, and for how long.
type Mode string

// The modes.
const (
	ModeSandbox Mode = "sandbox" // it has a TTL, and its disk goes with its machine
	ModeBox     Mode = "box"     // its files outlast its machine
)

// A State says how far a sandbox has come. Running, Stopped and Destroyed can also be asked for.
type State string

// The states.
const (
	Starting  State = "starting"
	Running   State = "running"
	Stopping  State = "stopping"
	Stopped   State = "stopped"
	Failed    State = "failed"
	Destroyed State = "destroyed"
)

// Settled reports whether a state lasts until something happens.
func (s State) Settled() bool { return s != Starting && s != Stopping }

// CreateSandbox asks for a sandbox. Every field may be left out.
type CreateSandbox struct {
	// Name can stand for the id. No two of a token's sandboxes have the same.
	Name   string `json:"name,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
	Limits Limits `json:"limits,omitzero"`
	// Template names the one that it starts from, which has the defaults for Limits, Allow and Env.
	Template string `json:"template,omitempty"`
	// Allow lists all that it may reach. Nil leaves that to the server's policy, and an empty list closes the network.
	Allow []string `json:"allow,omitzero"`
	// Env holds NAME=VALUE pairs for every command.
	Env        []string `json:"env,omitempty"`
	TTLSeconds int      `json:"ttlSeconds,omitempty"`
	// Workspace names the layer that becomes /workspace.
	Workspace string `json:"workspace,omitempty"`
	// Linked makes a sandbox for the remote provider. Its only way out is the link, its workspace is mounted later, and
	// its TTL runs only while nothing uses it.
	Linked bool `json:"linked,omitempty"`
	// Roots are more certificate authorities for it to trust, as PEM.
	Roots string `json:"roots,omitempty"`
	// Repository is for a box.
	Repository *CreateRepository `json:"repository,omitempty"`
}

// ChangeSandbox is the body of a PATCH. What is left out stays as it is.
type ChangeSandbox struct {
	DesiredState State `json:"desiredState,omitempty"`
	// TTLSeconds counts from now.
	TTLSeconds int `json:"ttlSeconds,omitempty"`
}

// A Sandbox is a machine of either mode.
type Sandbox struct {
	ID           string `json:"id"`
	Name         string `json:"name,omitempty"`
	Mode         Mode   `json:"mode"`
	DesiredState State  `json:"desiredState"`
	State        State  `json:"state"`
	// Reason says why it is not running. It may hold foreign text.
	Reason    string        `json:"reason,omitempty"`
	Provider  string        `json:"provider"`
	Isolation api.Isolation `json:"isolation"`

	Template   string   `json:"template,omitempty"`
	Limits     Limits   `json:"limits"`
	Allow      []string `json:"allow,omitzero"`
	Env        []string `json:"env,omitempty"`
	TTLSeconds int      `json:"ttlSeconds,omitempty"`
	Workspace  string   `json:"workspace,omitempty"`
	Linked     bool     `json:"linked,omitempty"`
	// Box is set if that is its mode.
	Box *Box `json:"box,omitempty"`

	Created time.Time `json:"created"`
	// Changed is when State last did.
	Changed time.Time `json:"changed"`
	// Used is when it last started, or had a command or a connection.
	Used    time.Time `json:"used"`
	Expires time.Time `json:"expires,omitzero"`
}

// A Layer is a read-only tree that a token has uploaded.
type Layer struct {
	Name string `json:"name"`
}

// A Mount makes a layer a tool, or the workspace of a linked sandbox.
type Mount struct {
	// Tool names a folder under /tools. It is empty for the workspace.
	Tool string `json:"tool,omitempty"`
	// Layer is empty for a tool that is yet to be installed. Its folder is then writable.
	Layer string `json:"layer,omitempty"`
}
