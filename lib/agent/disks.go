package agent

import "code-browser/lib/wire"

// DiskVolume is the fourth disk of a VM that has a volume.
const DiskVolume = "/dev/vdd"

// HookDownloads is the folder of the home in which a devcontainer's hooks keep their downloads.
const HookDownloads = ".devcontainer-downloads"

// Halt ends every process and leaves the disks whole. No call may follow it.
var Halt = wire.Unary[HaltParams, wire.None]{Name: "agent.halt"}

// Disks says what a machine's disks hold when it boots. The zero value is a blank scratch disk that dies with it.
type Disks struct {
	// Used is set if a VM's scratch disk has a file system: a template's, or its own from an earlier boot.
	Used bool `json:"used,omitempty"`
	// Durable is set if the scratch disk will be booted again, however this machine ends.
	Durable bool `json:"durable,omitempty"`
	// Volume is set if the home and the workspace are on a volume. A NewVolume is blank, and gets a copy of both.
	Volume    bool `json:"volume,omitempty"`
	NewVolume bool `json:"new_volume,omitempty"`
}

// HaltParams are the parameters of Halt.
type HaltParams struct {
	// Seal readies the scratch disk to be a template: temporary files go.
	Seal bool `json:"seal,omitempty"`
	// Only, with Seal, lists the folders of the home that stay, relative to it. Then nothing else does but Docker's data.
	Only []string `json:"only,omitempty"`
}
