package agent

import (
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// The methods for containers. All but FindDevcontainer need a VM, where the first to need Docker starts it.
var (
	// FindDevcontainer says whether the workspace has a devcontainer's configuration.
	FindDevcontainer = wire.Unary[wire.None, bool]{Name: "agent.find-devcontainer"}
	// Up starts a container, with the log of that as Stdout.
	Up = wire.Duplex[UpParams, Container]{Name: "agent.up"}
	// Attached waits for the devcontainer's postAttachCommand to end, if Up started one. That goes on if the caller leaves.
	Attached = wire.Unary[wire.None, Attachment]{Name: "agent.attached"}
	// Has says whether a command's program could be found, without running it.
	Has = wire.Unary[Command, bool]{Name: "agent.has"}
	// StartDocker returns at once. Whatever needs Docker later waits for it, and reports a failure.
	StartDocker = wire.Unary[wire.None, wire.None]{Name: "agent.start-docker"}
	// StopDocker ends Docker and its containers, and leaves its data fit to be copied. It does nothing unless Docker runs.
	StopDocker = wire.Unary[StopDockerParams, wire.None]{Name: "agent.stop-docker"}
)

// Devcontainer is the Container of a Command that runs there. No image has such a name.
const Devcontainer = "."

// UpParams are the parameters of Up.
type UpParams struct {
	// Container is Devcontainer, or an image.
	Container string `json:"container"`
	// Project is the name that the devcontainer's configuration sees for the workspace's folder.
	Project string `json:"project,omitempty"`
	// Env is the whole environment of the programs that start it.
	Env []string `json:"env"`
	// Shared is added to the environment of every container, and of every step of a build.
	Shared []string `json:"shared,omitempty"`
	// PullSeconds bounds each attempt to pull an image. The devcontainer's CLI pulls for itself.
	PullSeconds int `json:"pull_seconds"`
}

// StopDockerParams are the parameters of StopDocker.
type StopDockerParams struct {
	// Clean removes containers, volumes and networks first, which leaves images and the build cache.
	Clean bool `json:"clean,omitempty"`
}

// An Attachment is how a postAttachCommand ended. It is empty unless that failed.
type Attachment struct {
	Failure string `json:"failure,omitempty"`
	// Log is the end of its output.
	Log string `json:"log,omitempty"`
}

// A Container is the outcome of Up.
type Container struct {
	// Failure says why there is none.
	Failure string            `json:"failure,omitempty"`
	Dir     string            `json:"dir,omitempty"`
	Ports   []api.ForwardPort `json:"ports,omitempty"`
}
