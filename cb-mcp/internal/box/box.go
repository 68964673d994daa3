// Package box is an agent's use of one dev box: its files, its checkout and the copy of that on this machine.
//
// Nothing that the box prints is trusted. It is bounded, and picks no path here.
package box

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"code-browser/cb-mcp/internal/clip"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/devbox"
	"code-browser/lib/rest"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

//go:embed box.sh
var script string

const (
	// MaxFile bounds a file that is written or edited, and whatever else the script prints but a pack, in bytes.
	MaxFile = 8 << 20
	// maxComplaint bounds what is passed on of a failure, in characters.
	maxComplaint = 2000
	// scriptTime allows for the first copy of a large repository.
	scriptTime = 30 * time.Minute
)

// A Box is safe for concurrent use.
type Box struct {
	Name     string
	Server   *devbox.Client
	Services *wire.Client

	// mu makes tools take turns at the checkout, since a model sends several edits of one file at once.
	mu     sync.Mutex
	copied string // the last snapshot that the mirror was given
}

// Find returns the box as it is, and starts nothing.
func (b *Box) Find(ctx context.Context) (rest.Sandbox, error) { return b.Server.Find(ctx, b.Name) }

// Address returns the URL of the box's repository, or a name that no settings match if it has none.
func (b *Box) Address(ctx context.Context) (string, error) {
	found, err := b.Find(ctx)
	if err != nil || found.Box.Repository == nil {
		return "the box " + b.Name, err
	}
	return found.Box.Repository.URL, nil
}

// Run runs a command at the top of the checkout. It is the only way in, and first takes the right to push from the box.
// After an error the run's status still says whether it may have started.
func (b *Box) Run(ctx context.Context, command api.SandboxCommand, streams wire.Streams) (api.Run, error) {
	found, err := b.Server.Restrict(ctx, b.Name)
	if err == nil {
		found, err = b.Server.Start(ctx, found.ID)
	}
	if err != nil {
		return api.Run{Status: api.RunNotRun}, err
	}
	run, err := b.Server.Exec(ctx, found.ID, rest.Command{Argv: command.Argv, Dir: api.SandboxWorkspace, TimeoutMS: command.TimeoutMS}, streams)
	return api.Run{Status: cmp.Or(run.Status, api.RunCancelled), ExitCode: run.ExitCode, Reason: run.Reason, Hosts: run.Hosts}, err
}

// stream runs one of the script's functions.
func (b *Box) stream(ctx context.Context, input io.Reader, output io.Writer, args ...string) error {
	complaint := clip.NewEnds(maxComplaint)
	command := api.SandboxCommand{Argv: append([]string{"sh", "-c", script, "cb"}, args...), TimeoutMS: scriptTime.Milliseconds()}
	run, err := b.Run(ctx, command, wire.Streams{Stdin: input, Stdout: output, Stderr: complaint})
	if err != nil || run.Status == api.RunRan && run.ExitCode == 0 {
		return err
	}
	said, _ := complaint.Text()
	return errors.New(cmp.Or(safetext.Block(run.Reason), strings.TrimSpace(said), "the box's "+args[0]+" ended with "+safetext.Line(run.Outcome())))
}

func (b *Box) output(ctx context.Context, input string, args ...string) (string, error) {
	output := bounded.NewBuffer(MaxFile, fmt.Errorf("that is over the limit of %d MiB; use run_in_repository", MaxFile>>20))
	err := b.stream(ctx, strings.NewReader(input), output, args...)
	return output.String(), err
}
