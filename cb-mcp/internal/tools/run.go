package tools

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-mcp/internal/clip"
	"code-browser/cb-mcp/internal/sandbox"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/safetext"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// The limits of run_in_repository.
const (
	runTime = 60 * time.Second
	// maxOutput bounds stdout and stderr, each, in characters.
	maxOutput = 20_000
	// maxCommand is in bytes. Linux takes no argument over 128 KiB.
	maxCommand = 64 << 10
	// maxBlocked is how many refused hosts are named.
	maxBlocked = 20
	// maxUntracked is how many untracked files the user can be expected to read through in one question.
	maxUntracked = 200
)

type runIn struct {
	Command string `json:"command" jsonschema:"One bash command, which may have pipes, && and several lines"`
}

type runOut struct {
	Status    api.RunStatus `json:"status" jsonschema:"ran, timed-out, cancelled, or not-run with a reason"`
	ExitCode  *int          `json:"exit_code,omitempty" jsonschema:"Set if it ran"`
	Stdout    string        `json:"stdout"`
	Stderr    string        `json:"stderr"`
	Truncated bool          `json:"truncated" jsonschema:"Whether the middle of either was cut; send long output to a file and search that"`
	Reason    string        `json:"reason,omitempty"`
	Blocked   []string      `json:"blocked_hosts,omitempty" jsonschema:"What the proxy refused; only the user can allow a host"`
	Run       string        `json:"run,omitempty" jsonschema:"For cite_run"`
	Commit    string        `json:"commit,omitempty"`
	Fresh     bool          `json:"fresh,omitempty" jsonschema:"The sandbox was new, without what earlier commands wrote"`
}

const runLimits = " It has a clean environment, no input and 60 seconds, and no process outlives it. stdout and stderr are each cut to " +
	"20,000 characters. The network reaches only hosts that the user allows. The user may be asked first, and sees the exact command."

var runInRepository = tool[runIn, runOut]{
	name: "run_in_repository", title: "Run a command in a sandbox", effect: reaches,
	description: "Run one bash command at the top of a sandboxed copy of the head, which has no .git. What it writes stays for your " +
		"next command until the head changes, and never reaches the user's files." + runLimits,
	failed: notRun,
	run: func(c *call, in runIn) (out runOut, err error) {
		command, err := bash(in.Command)
		if err != nil {
			return out, err
		}
		subject, err := c.subject()
		if err != nil {
			return out, err
		}
		plan, err := c.sandboxes.Plan(c.ctx, subject.Repo.Location, subject.Head.Commit)
		if err != nil {
			return out, fmt.Errorf("%w; only the user can put that right, and cb doctor tells them how", err)
		}
		if slices.ContainsFunc(plan.Questions, func(q api.SandboxQuestion) bool { return len(q.Files) > maxUntracked }) {
			return out, fmt.Errorf("over %d untracked files would enter the sandbox, and each needs the user's leave; have git ignore or track them", maxUntracked)
		}
		// To allow commands is not to agree to untracked files.
		if c.policy() != settings.Allow || len(plan.Questions) > 0 {
			if err := c.ask("run a command", in.Command, c.runFacts(subject, plan)...); err != nil {
				return out, err
			}
		}
		return capture(func(streams wire.Streams) (api.Run, error) { return c.sandboxes.Run(c.ctx, plan, command, streams) })
	},
}

// bash passes a command as one argument, which nothing is ever added to.
func bash(command string) (api.SandboxCommand, error) {
	argv := []string{"bash", "-c", command}
	switch {
	case strings.TrimSpace(command) == "":
		return api.SandboxCommand{}, errors.New("the command is empty; give one line of bash or more")
	case len(command) > maxCommand:
		return api.SandboxCommand{}, fmt.Errorf("the command is over the limit of %d KiB; write a script in several calls, then run that", maxCommand>>10)
	case strings.Contains(command, "\x00"):
		return api.SandboxCommand{}, errors.New(`the command holds a NUL byte, which no argument can; use printf '\0'`)
	case command[0] == '-' || command[0] == '+': // bash would take it for an option
		argv = []string{"bash", "-c", "--", command}
	}
	return api.SandboxCommand{Argv: argv, TimeoutMS: runTime.Milliseconds()}, nil
}

func (c *call) runFacts(subject api.Subject, plan sandbox.Plan) []api.Fact {
	isolation := "a VM"
	if plan.Provider.Isolation != api.IsolationVM {
		isolation = "shares the kernel of the machine that it is on"
	}
	facts := []api.Fact{
		{Name: "repository", Value: c.address},
		{Name: "commit", Value: fmt.Sprintf("%.12s, %s", subject.Head.Commit, subject.Head.Label)},
		{Name: "sandbox", Value: plan.Provider.Name + ": " + isolation},
	}
	for _, question := range plan.Questions {
		facts = append(facts, api.Fact{Name: "also", Value: question.Text})
		for _, file := range question.Files {
			facts = append(facts, api.Fact{Name: "file", Value: file.Quoted()})
		}
	}
	return facts
}

// capture runs a command, and keeps what an agent can take of its output.
func capture(exec func(wire.Streams) (api.Run, error)) (runOut, error) {
	stdout, stderr := clip.NewEnds(maxOutput), clip.NewEnds(maxOutput)
	run, err := exec(wire.Streams{Stdout: stdout, Stderr: stderr})
	out := runOut{Status: run.Status, Reason: safetext.Block(run.Reason), Run: run.ID, Commit: run.Commit, Fresh: run.Fresh}
	var cut bool
	out.Stdout, cut = stdout.Text()
	out.Stderr, out.Truncated = stderr.Text()
	out.Truncated = out.Truncated || cut
	for _, host := range run.Hosts {
		if host.Verdict == egress.Blocked && len(out.Blocked) < maxBlocked {
			out.Blocked = append(out.Blocked, fmt.Sprintf("%s:%d", host.Host, host.Port))
		}
	}
	switch run.Status {
	case api.RunRan:
		out.ExitCode = &run.ExitCode
	case api.RunTimedOut:
		out.Reason = "it was killed after 60 seconds; do less in one command, such as one package's tests"
	case api.RunNotRun:
		out.Run, err = "", cmp.Or(err, errors.New(out.Reason))
	}
	return out, err
}

func notRun(out runOut, err error) runOut {
	out.Status, out.Reason = cmp.Or(out.Status, api.RunNotRun), err.Error()
	return out
}
