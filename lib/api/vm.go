package api

import (
	"context"
	"time"

	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// ServiceVM runs sandboxes.
const ServiceVM = "vm"

// The limits of cb-vm.
const (
	// MaxSandboxes is how many may run at once, over all windows.
	MaxSandboxes = 6
	// MaxRuns is how many finished runs a lease keeps.
	MaxRuns = 32
	// MaxRunOutput is how much of the end of its output a run keeps.
	MaxRunOutput = 1 << 20
)

// Where things are in every sandbox.
const (
	// SandboxWorkspace holds the commit's tree. Writes stay in the sandbox.
	SandboxWorkspace = "/workspace"
	// SandboxHome is the home directory, empty at first.
	SandboxHome = "/home/cb"
	// SandboxTools holds a folder for each tool that a command asks for.
	SandboxTools = "/tools"
)

// The methods of cb-vm. All that take a token fail with Denied unless it is that of a lease still held, and know
// nothing of another lease's sandboxes and runs.
var (
	// VMLease holds a lease until the call is cancelled, which stops its sandboxes. The first item comes at once, and
	// another whenever something in it changes.
	VMLease = wire.Stream[wire.None, SandboxLease, wire.None]{Name: "vm.lease"}
	// VMProviders says what can run sandboxes here, in order of preference.
	VMProviders = wire.Stream[VMProvidersParams, SandboxProvider, wire.None]{Name: "vm.providers", Retry: true}

	// VMQuestions lists what the user must agree to before VMOpen succeeds with the same parameters.
	VMQuestions = wire.Stream[VMOpenParams, SandboxQuestion, wire.None]{Name: "vm.questions", Retry: true}
	// VMAnswer records an answer to one of them for the repository's location.
	VMAnswer = wire.Unary[VMAnswerParams, wire.None]{Name: "vm.answer", Retry: true}
	// VMOpen returns the lease's sandbox for a commit once it is ready, starting it if need be. It fails with Denied
	// while a question is open or was answered no, and with Limit past MaxSandboxes.
	VMOpen = wire.Unary[VMOpenParams, Sandbox]{Name: "vm.open"}
	// VMStop ends a sandbox and discards what it wrote, apart from what VMOpenParams.Reuse keeps.
	VMStop = wire.Unary[SandboxParams, wire.None]{Name: "vm.stop"}

	// VMExec runs a command. Whatever that starts is killed when it exits or the call is cancelled. It fails with
	// NotFound if the sandbox has stopped, as an idle one does: call VMOpen again.
	VMExec = wire.Duplex[VMExecParams, Run]{Name: "vm.exec"}
	// VMDial connects Stdin and Stdout to a TCP port on the sandbox's loopback.
	VMDial = wire.Duplex[VMDialParams, wire.None]{Name: "vm.dial"}
	// VMRun returns a finished run that was recorded, with its output.
	VMRun = wire.Unary[VMRunParams, RunRecord]{Name: "vm.run", Retry: true}

	// VMTools lists the tools that are installed for the provider that the parameters select.
	VMTools = wire.Stream[VMProvidersParams, string, wire.None]{Name: "vm.tools", Retry: true}
	// VMInstall runs a command in a new sandbox that holds no repository, with the tool's folder writable. If that
	// exits with 0, the folder is kept, for every later command that lists the tool.
	VMInstall = wire.Duplex[VMInstallParams, Run]{Name: "vm.install"}
)

// A SandboxLease is what one window or command holds.
type SandboxLease struct {
	Token string `json:"token"`
	// Sandboxes are in order of opening. One that has stopped stays until its commit is opened again.
	Sandboxes []Sandbox `json:"sandboxes"`
	// Runs are the recorded ones, oldest first: those in progress, and the last MaxRuns that have finished.
	Runs []Run `json:"runs"`
	// Containers are those of the sandboxes that are ready. A tree's devcontainer is listed before anything starts it.
	Containers []Container `json:"containers,omitempty"`
}

// Isolation is what stands between a sandbox and the host.
type Isolation string

// The kinds of isolation.
const (
	IsolationVM        Isolation = "vm"        // a kernel of its own
	IsolationNamespace Isolation = "namespace" // it shares the host's kernel
)

// VMProvidersParams select a provider as VMOpenParams do. Both may be empty.
type VMProvidersParams struct {
	Repo     Path   `json:"repo,omitempty"`
	Provider string `json:"provider,omitempty"`
}

// A SandboxProvider is one way to run sandboxes.
type SandboxProvider struct {
	Name      string    `json:"name"`
	Isolation Isolation `json:"isolation"`
	// Chosen marks the one that VMOpen would use.
	Chosen bool `json:"chosen"`
	// Warm is set while one of its machines waits, booted, for the next sandbox.
	Warm bool `json:"warm"`
	// Problem says why it cannot be used, and how to proceed.
	Problem string `json:"problem,omitempty"`
	// Problems holds each of those in Problem by itself, as a cause, a semicolon and a remedy.
	Problems []string `json:"problems,omitempty"`
	// Note says what a user should know of one that works, such as the limits that it cannot enforce.
	Note string `json:"note,omitempty"`
}

// VMOpenParams are the parameters of VMOpen and VMQuestions.
type VMOpenParams struct {
	Token string `json:"token"`
	Repo  Path   `json:"repo"`
	Rev   string `json:"rev"`
	// Provider overrides the setting. It has no effect on a sandbox that is open already.
	Provider string `json:"provider,omitempty"`
	// Automatic marks a start that the user did not ask for. It is subject to sandbox.auto_start.
	Automatic bool `json:"automatic,omitempty"`
	// Reuse lets a new sandbox start with the images and the dependencies that earlier ones of the repository left, and
	// leave its own. It leaves nothing if it is ever opened without.
	Reuse bool `json:"reuse,omitempty"`
}

// A QuestionKind says what a question is about.
type QuestionKind string

// The kinds of question.
const (
	// QuestionSharedKernel comes before an automatic start in a sandbox that is no VM. Either answer is kept.
	QuestionSharedKernel QuestionKind = "shared-kernel"
	// QuestionUntracked comes before untracked files first enter a sandbox. Only a yes is kept, for those files.
	QuestionUntracked QuestionKind = "untracked"
)

// A SandboxQuestion is for the user.
type SandboxQuestion struct {
	Kind  QuestionKind `json:"kind"`
	Text  string       `json:"text"`
	Files []Path       `json:"files,omitempty"`
}

// VMAnswerParams are the parameters of VMAnswer.
type VMAnswerParams struct {
	Token    string          `json:"token"`
	Repo     Path            `json:"repo"`
	Question SandboxQuestion `json:"question"`
	Yes      bool            `json:"yes"`
}

// A SandboxState says how far a sandbox has come.
type SandboxState string

// The states of a sandbox.
const (
	SandboxStarting SandboxState = "starting"
	SandboxReady    SandboxState = "ready"
	SandboxStopped  SandboxState = "stopped" // by its owner, or for being idle
	SandboxFailed   SandboxState = "failed"
)

// A Sandbox holds one commit of one repository.
type Sandbox struct {
	// ID is also its name as a client of cb-egress.
	ID string `json:"id"`
	// Repo is the repository's Location. It is empty, like Commit, while a tool is installed.
	Repo      Path         `json:"repo"`
	Commit    string       `json:"commit"`
	Provider  string       `json:"provider"`
	Isolation Isolation    `json:"isolation"`
	State     SandboxState `json:"state"`
	// Reason says why it stopped or failed.
	Reason string `json:"reason,omitempty"`
	// Notice is set while a remote one that is ready cannot be reached. Commands wait for it meanwhile.
	Notice string `json:"notice,omitempty"`
	// Reused is set if it started with what an earlier sandbox left.
	Reused bool `json:"reused,omitempty"`
	// Devcontainer is set once it is ready, if its tree has one.
	Devcontainer bool `json:"devcontainer,omitempty"`
}

// SandboxParams name a sandbox.
type SandboxParams struct {
	Token   string `json:"token"`
	Sandbox string `json:"sandbox"`
}

// A SandboxCommand is something to run.
type SandboxCommand struct {
	// Argv is never given to a shell. Its first word is looked for on the sandbox's PATH.
	Argv []string `json:"argv"`
	// Dir is absolute, or relative to SandboxWorkspace.
	Dir string `json:"dir,omitempty"`
	// Env holds NAME=VALUE pairs, which add to or replace those of the sandbox's own clean environment.
	Env []string `json:"env,omitempty"`
	// Tools are mounted read-only under SandboxTools, and the bin folder of each leads PATH.
	Tools []string `json:"tools,omitempty"`
	// Terminal asks for a pty of that size. All output is then Stdout.
	Terminal *wire.Size `json:"terminal,omitempty"`
	// TimeoutMS is 0 for no limit.
	TimeoutMS int64 `json:"timeout_ms,omitempty"`
	// In is PlaceSandbox if empty. A container is started if need be, and the wait is no part of the timeout. If one
	// that was asked for by name cannot be had, the command is not run.
	In Place `json:"in,omitempty"`
	// Image is for PlaceImage, and optional for PlaceAuto.
	Image string `json:"image,omitempty"`
}

// VMExecParams are the parameters of VMExec.
type VMExecParams struct {
	SandboxParams
	SandboxCommand
	// Record keeps the run with the lease, so that it can be cited.
	Record bool `json:"record,omitempty"`
}

// VMDialParams are the parameters of VMDial.
type VMDialParams struct {
	SandboxParams
	Port uint16 `json:"port"`
}

// VMInstallParams are the parameters of VMInstall.
type VMInstallParams struct {
	Token string `json:"token"`
	// Repo and Provider only select the provider.
	VMProvidersParams
	// Tool names the folder, with up to 64 letters, digits and ._-. Put the version in it, since it is never replaced.
	Tool string `json:"tool"`
	// Manager names the package manager that the command uses. If it is set, the command may reach any public host,
	// and those that it does reach become that manager's preset in cb-egress.
	Manager string `json:"manager,omitempty"`
	SandboxCommand
}

// A RunStatus says what became of a command.
type RunStatus string

// The statuses of a run.
const (
	RunRunning   RunStatus = "running"
	RunRan       RunStatus = "ran"
	RunTimedOut  RunStatus = "timed-out"
	RunCancelled RunStatus = "cancelled" // its caller left, or its sandbox stopped
	RunNotRun    RunStatus = "not-run"   // it could not be started
)

// A Run is one execution of a command.
type Run struct {
	ID      string    `json:"id"`
	Sandbox string    `json:"sandbox"`
	Argv    []string  `json:"argv"`
	Dir     string    `json:"dir,omitempty"`
	Status  RunStatus `json:"status"`
	// ExitCode is 128 and the signal's number for a command that was killed, and -1 unless Status is RunRan.
	ExitCode int `json:"exit_code"`
	// Reason says why it did not run, or which limit ended it. It may hold foreign text.
	Reason     string    `json:"reason,omitempty"`
	Started    time.Time `json:"started"`
	DurationMS int64     `json:"duration_ms"`

	Repo      Path      `json:"repo"`
	Commit    string    `json:"commit"`
	Provider  string    `json:"provider"`
	Isolation Isolation `json:"isolation"`
	// Place is empty until one has been chosen, and never PlaceAuto. Image is set for PlaceImage.
	Place Place  `json:"place,omitempty"`
	Image string `json:"image,omitempty"`
	// Fresh is set if nothing else had run in the sandbox by the time this ended, so it saw the tree as committed.
	// It is never set in a sandbox that is Reused.
	Fresh bool `json:"fresh"`
	// Variables names, in order, those that the command or the setting sandbox.env set. A value may be a secret, and a
	// citation is published, so none is kept.
	Variables []string `json:"variables,omitempty"`
	// EgressMode is the proxy's mode when the run started.
	EgressMode string `json:"egress_mode"`
	// Hosts are what the sandbox asked the proxy for during the run, in order of name.
	Hosts []RunHost `json:"hosts"`
	// HostsCut is set if there were more than can be listed, or the proxy's log could not be read to its end.
	HostsCut bool `json:"hosts_cut,omitempty"`
}

// A RunHost is a host that a sandbox reached, or was kept from.
type RunHost struct {
	Host    string         `json:"host"`
	Port    uint16         `json:"port"`
	Verdict egress.Verdict `json:"verdict"`
}

// VMRunParams are the parameters of VMRun.
type VMRunParams struct {
	Token string `json:"token"`
	Run   string `json:"run"`
}

// A RunRecord is a finished run with its output.
type RunRecord struct {
	Run
	// Output is the last MaxRunOutput bytes of stdout and stderr, in order of arrival. OutputBytes counts them all.
	Output      []byte `json:"output"`
	OutputBytes int64  `json:"output_bytes"`
}

// HoldSandboxes takes a lease from cb-vm that lasts as long as ctx, and returns its token.
func HoldSandboxes(ctx context.Context, c *wire.Client) (string, error) {
	token, failed := make(chan string, 1), make(chan error, 1)
	go func() {
		_, err := VMLease.Call(ctx, c, wire.None{}, func(lease SandboxLease) error {
			select {
			case token <- lease.Token:
			default:
			}
			return nil
		})
		failed <- err
	}()
	select {
	case t := <-token:
		return t, nil
	case err := <-failed:
		return "", err
	}
}
