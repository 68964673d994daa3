// Package agent declares what cb-vm and cb-agent say to each other.
//
// They share one byte stream, on which the agent first sends Greeting. After that it carries yamux. Each stream that
// the host opens is one call of the methods below, and each that the agent opens is a connection to the proxy.
package agent

import (
	"time"

	"code-browser/lib/wire"
)

// The arguments with which cb-agent is started.
const (
	ModeSerial    = "serial"    // as a VM's init, on the virtio port called PortName
	ModeVsock     = "vsock"     // as a VM's init, listening on VsockPort
	ModeNamespace = "namespace" // in new namespaces, on descriptor 3
	ModeProbe     = "probe"     // in new namespaces, only to see whether it may mount there
)

const (
	// PortName is the name of the virtio serial port.
	PortName = "cb.agent"
	// VsockPort is where the agent accepts its one connection.
	VsockPort = 1024
	// ProxyAddress is where commands find the proxy.
	ProxyAddress = "127.0.0.1:3128"
	// RootsFile holds the certificate authorities that a sandbox trusts.
	RootsFile = "/etc/ssl/certs/ca-certificates.crt"
	// User is the uid and the gid of every command.
	User = 1000
)

// A VM's disks, in order.
const (
	DiskRoot    = "/dev/vda" // erofs
	DiskScratch = "/dev/vdb" // blank, unless Disks says otherwise
	DiskShelf   = "/dev/vdc" // read-only; the host writes layers to it as they are needed
)

// The methods of cb-agent.
var (
	// Prepare builds the sandbox's file system. It comes first, and once.
	Prepare = wire.Unary[PrepareParams, wire.None]{Name: "agent.prepare"}
	// SetClock sets a VM's clock.
	SetClock = wire.Unary[time.Time, wire.None]{Name: "agent.set-clock"}
	// Mount makes a layer the workspace or a tool.
	Mount = wire.Unary[MountParams, wire.None]{Name: "agent.mount"}
	// Exec runs a command, and kills all that it started when it exits or the call is cancelled.
	Exec = wire.Duplex[Command, Exit]{Name: "agent.exec"}
	// Dial connects to a port on the sandbox's loopback.
	Dial = wire.Duplex[uint16, wire.None]{Name: "agent.dial"}
	// Pack sends a tar of the tool that was mounted with no layer.
	Pack = wire.Raw[wire.None, wire.None]{Name: "agent.pack"}
)

// PrepareParams are the parameters of Prepare.
type PrepareParams struct {
	// Host is nil in a VM.
	Host *HostView `json:"host,omitempty"`
	// Disks says what is on the disks.
	Disks Disks `json:"disks,omitzero"`
	// Roots are added to RootsFile, as PEM.
	Roots []byte `json:"roots"`
	// Processes bounds the processes and threads of all commands together, and FileBytes the size of one file.
	Processes int   `json:"processes"`
	FileBytes int64 `json:"file_bytes"`
}

// A HostView lists the paths of the host that a namespace sandbox is made from.
type HostView struct {
	// Visible are read-only at their own paths. A symlink is copied and not followed.
	Visible []string `json:"visible"`
	// Layers holds every layer, and only the agent sees it.
	Layers string `json:"layers"`
	// Scratch takes all that is written.
	Scratch string `json:"scratch"`
	// Template holds the Scratch of earlier sandboxes, oldest first, which this one starts from and never writes.
	Template []string `json:"template,omitempty"`
	// Volume takes the home and the workspace instead, if it is set.
	Volume string `json:"volume,omitempty"`
	// Stage is an empty directory to mount on.
	Stage string `json:"stage"`
}

// A Layer is a read-only tree: a directory under HostView.Layers, or an erofs image on DiskShelf.
type Layer struct {
	Dir    string `json:"dir,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	Size   int64  `json:"size,omitempty"`
}

// MountParams are the parameters of Mount.
type MountParams struct {
	// Tool is empty for the workspace.
	Tool string `json:"tool,omitempty"`
	// Layer is nil for a tool that is yet to be installed. Its folder is then writable.
	Layer *Layer `json:"layer,omitempty"`
}

// A Command is something to run, with its whole environment.
type Command struct {
	Argv     []string   `json:"argv"`
	Dir      string     `json:"dir"`
	Env      []string   `json:"env"`
	Terminal *wire.Size `json:"terminal,omitempty"`
	// Root runs it as root, with the whole file system writable. Only a VM allows that.
	Root bool `json:"root,omitempty"`
	// Container names one that is up. Env then only adds to the environment there, Path leads its PATH, and Dir may be
	// relative to its workspace folder.
	Container string   `json:"container,omitempty"`
	Path      []string `json:"path,omitempty"`
}

// An Exit is how a command ended.
type Exit struct {
	Code int `json:"code"`
	// NotRun says why it never started.
	NotRun string `json:"not_run,omitempty"`
}
