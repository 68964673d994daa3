package api

import (
	"fmt"
	"strings"

	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// The limits of containers.
const (
	// MaxContainers is how many one sandbox may be asked for, its devcontainer included.
	MaxContainers = 32
	// MaxContainerLog is how many of its last lines a container's log keeps, and MaxContainerLine how many bytes of each.
	MaxContainerLog  = 2000
	MaxContainerLine = 2000
)

// cb-vm's methods for the containers in a sandbox. Only a VM can have any.
var (
	// VMContainerUp starts a container unless that has been tried, and returns it once it is ready, has failed or is
	// known to be unavailable. The start goes on if the caller leaves. It fails with NotFound for the devcontainer of a
	// tree that has none.
	VMContainerUp = wire.Unary[ContainerUpParams, Container]{Name: "vm.container-up"}
	// VMContainerLog sends the lines of a container's log, which are foreign text, and follows it while that is starting.
	VMContainerLog = wire.Stream[ContainerParams, string, Container]{Name: "vm.container-log"}
	// VMPlace chooses where VMExec would run a command, and starts what that takes. It sends each container that it
	// tries, and again at each change. It fails with Conflict if one that was asked for by name cannot be had.
	VMPlace = wire.Stream[VMPlaceParams, Container, ChosenPlace]{Name: "vm.place"}
)

// A Place is where in a sandbox a command runs.
type Place string

// The places. In each, the tree is at SandboxWorkspace, and SandboxHome and SandboxTools are the sandbox's.
const (
	// PlaceSandbox is the VM or the namespace itself.
	PlaceSandbox Place = "sandbox"
	// PlaceDevcontainer has the user, the HOME and the environment that its configuration gives. A relative Dir starts
	// at its own workspace folder, which is seldom SandboxWorkspace.
	PlaceDevcontainer Place = "devcontainer"
	// PlaceImage is a container of an image, with the sandbox's user, HOME, /tmp and network, and the image's PATH.
	PlaceImage Place = "image"
	// PlaceAuto follows sandbox.run_in. By default that takes the first to have the command's program of: the
	// devcontainer, the container of the command's Image, and the sandbox. Without an Image, a toolchain's program
	// tries the images that are up, and then the usual one for its language.
	PlaceAuto Place = "auto"
)

// VMPlaceParams are the parameters of VMPlace.
type VMPlaceParams struct {
	SandboxParams
	SandboxCommand
}

// A ChosenPlace is a Place other than PlaceAuto, with the image for PlaceImage.
type ChosenPlace struct {
	Place Place  `json:"place"`
	Image string `json:"image,omitempty"`
}

func (p ChosenPlace) String() string {
	if p.Place == PlaceSandbox {
		return "the sandbox itself"
	}
	return Container{Image: p.Image}.Name()
}

// ContainerParams name a container.
type ContainerParams struct {
	SandboxParams
	// Image is as for docker pull, and empty for the devcontainer.
	Image string `json:"image,omitempty"`
}

// ContainerUpParams are the parameters of VMContainerUp.
type ContainerUpParams struct {
	ContainerParams
	// Again starts one that has failed anew.
	Again bool `json:"again,omitempty"`
}

// A ContainerState says how far a container has come.
type ContainerState string

// The states of a container.
const (
	ContainerWaiting     ContainerState = "waiting" // a devcontainer that nothing has needed yet
	ContainerStarting    ContainerState = "starting"
	ContainerReady       ContainerState = "ready"
	ContainerFailed      ContainerState = "failed"
	ContainerUnavailable ContainerState = "unavailable" // the sandbox is no VM, or a setting forbids it
)

// A Container is in a sandbox, and ends with it. Its Step, Reason, Warning, Dir and labels are foreign text.
type Container struct {
	Sandbox string `json:"sandbox"`
	// Image is empty for the devcontainer.
	Image string         `json:"image,omitempty"`
	State ContainerState `json:"state"`
	// Step is the latest line of its log, while it is starting.
	Step string `json:"step,omitempty"`
	// Reason says why it failed or is unavailable.
	Reason string `json:"reason,omitempty"`
	// Warning says what has failed since it became ready, which is its postAttachCommand. The log then ends with that.
	Warning string `json:"warning,omitempty"`
	// Dir is the workspace folder of one that is ready.
	Dir string `json:"dir,omitempty"`
	// Ports are a devcontainer's forwardPorts. VMDial reaches them.
	Ports []ForwardPort `json:"ports,omitempty"`
}

// Name is as in "the devcontainer".
func (c Container) Name() string {
	if c.Image == "" {
		return "the devcontainer"
	}
	return "a container of " + c.Image
}

// Trouble says what is wrong with one that has failed or is unavailable.
func (c Container) Trouble() string {
	if c.State == ContainerFailed {
		return c.Name() + " failed: " + c.Reason
	}
	return c.Name() + " cannot start: " + c.Reason
}

// A ForwardPort is a port that a devcontainer wants offered to its user.
type ForwardPort struct {
	Port  uint16 `json:"port"`
	Label string `json:"label,omitempty"`
}

// Devcontainer returns that of one of the lease's sandboxes, if its tree has one.
func (l SandboxLease) Devcontainer(sandbox string) (Container, bool) {
	for _, c := range l.Containers {
		if c.Sandbox == sandbox && c.Image == "" {
			return c, true
		}
	}
	return Container{}, false
}

// Container names the container that a run was in, as in "the devcontainer". It is empty if there was none.
func (r Run) Container() string {
	if r.Place != PlaceDevcontainer && r.Place != PlaceImage {
		return ""
	}
	return Container{Image: r.Image}.Name()
}

// RefusedHosts lists the first few of the hosts that the proxy refused. It is empty if there were none.
func RefusedHosts(hosts []RunHost) string {
	var refused []string
	for _, host := range hosts {
		if host.Verdict == egress.Blocked {
			refused = append(refused, fmt.Sprintf("%s:%d", host.Host, host.Port))
		}
	}
	if most := 10; len(refused) > most {
		refused = append(refused[:most], fmt.Sprint("and ", len(refused)-most, " more"))
	}
	return strings.Join(refused, ", ")
}
