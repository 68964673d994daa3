package command

import (
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/cb-vm/internal/screen"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

// The exit codes for a command that gave none, which are those of timeout(1).
const (
	exitTimedOut = 124
	exitNotRun   = 125
)

type runOptions struct {
	options
	timeout time.Duration
	json    bool
}

func runCommand() *cobra.Command {
	var o runOptions
	cmd := &cobra.Command{
		Use:   "run [flags] [--] COMMAND...",
		Short: "Run a command on a commit, in a new sandbox",
		Long: `Run a command on a commit, in a new sandbox, and exit as the command did: or with 124 if it timed out, and 125 if
it could not be run or its sandbox was stopped.

The command starts in /workspace, which holds the tree exactly as committed. What it writes is discarded. It sees none
of your files or environment, and reaches only the hosts that cb-egress allows. No shell is involved unless you name one.

In a VM it runs in the first of these that has its program: the repository's devcontainer, the official image of its
language, and the VM itself.`,
		Example: `  cb run -- go test ./...
  cb run --rev main --timeout 10m -- sh -c 'npm install && npm test'
  cb run --cite -- make check
  cb run --in image --image node:22 -- npm test
  cb run --forward 8000 -- python3 -m http.server`,
		Args: cli.Args("COMMAND..."),
		RunE: o.run,
	}
	o.declare(cmd)
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "kill the command after `DURATION`, such as 90s or 10m")
	cmd.Flags().BoolVar(&o.cite, "cite", false, "cite the run in the draft review of the change")
	cmd.Flags().StringVar(&o.base, "base", "", "with --cite, the change is from exactly this `REV` (default: as for cb open)")
	cmd.Flags().BoolVar(&o.json, "json", false, "print one JSON object at the end, with the last 1 MiB of each stream")
	return cmd
}

func (o *runOptions) run(cmd *cobra.Command, argv []string) error {
	if err := o.check(argv); err != nil {
		return err
	}
	if o.timeout < 0 {
		return cli.Usagef("--timeout cannot be negative")
	}
	if o.base != "" && !o.cite {
		return cli.Usagef("--base names the review that cites the run, so it needs --cite")
	}
	var output reporter = newLive()
	if o.json {
		output = newReport()
	}
	result := api.Run{Status: api.RunNotRun}
	var command api.SandboxCommand
	s, err := o.open(cmd)
	if err == nil {
		defer s.close()
		command, err = s.command(cmd.Context(), &o.options, argv)
	}
	if err == nil {
		command.TimeoutMS = (o.timeout + time.Millisecond - 1).Milliseconds()
		result, err = api.VMExec.Call(cmd.Context(), s.client,
			api.VMExecParams{SandboxParams: s.params, SandboxCommand: command, Record: o.cite}, output.streams(input()))
		if wire.CodeOf(err) == wire.Unavailable { // it may well have started
			result.Status = api.RunCancelled
		} else if err != nil {
			result.Status = api.RunNotRun
		}
	}
	if err != nil {
		result.Reason = err.Error()
	}
	if err := output.finish(result); err != nil {
		return err
	}
	if o.cite && result.ID != "" && result.Status != api.RunNotRun {
		citation := api.CiteParams{Write: api.Write{ID: api.NewID(), Subject: s.subject}, Token: s.params.Token, Run: result.ID}
		if _, err := api.StoreCite.Call(cmd.Context(), s.client, citation); err != nil {
			note("the run was not cited: %v", err)
			return cli.Exit(exitNotRun)
		}
		note("cited in the draft review of %s", s.subject.Head.Label)
	}
	return exitLike(result)
}

// input is nil for a terminal, which would stop a job in the background and swallow what is typed ahead.
func input() io.Reader {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return os.Stdin
}

func exitLike(result api.Run) error {
	switch result.Status {
	case api.RunRan:
		return cli.Exit(result.ExitCode)
	case api.RunTimedOut:
		return cli.Exit(exitTimedOut)
	}
	return cli.Exit(exitNotRun)
}

// A reporter shows a run.
type reporter interface {
	streams(stdin io.Reader) wire.Streams
	finish(api.Run) error
}

// live passes output on as it comes: exactly to a file or a pipe, and as text to a terminal.
type live struct{ stdout, stderr io.WriteCloser }

func newLive() live { return live{screen.Text(os.Stdout), screen.Text(os.Stderr)} }

func (l live) streams(stdin io.Reader) wire.Streams {
	return wire.Streams{Stdin: stdin, Stdout: l.stdout, Stderr: l.stderr}
}

func (l live) finish(result api.Run) error {
	l.stdout.Close()
	l.stderr.Close()
	explain(result)
	return nil
}

// explain says what the sandbox did to a command.
func explain(result api.Run) {
	if refused := api.RefusedHosts(result.Hosts); refused != "" {
		note("the proxy refused %s", refused)
		note("to allow a host, add it to egress.allow with cb config; one inside your network goes in egress.allow_private")
	}
	if result.Reason != "" {
		note("%s", result.Reason)
	}
}
