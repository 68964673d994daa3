package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"code-browser/lib/bounded"
	"code-browser/lib/wire"
)

const (
	// minVersion is the first git with cat-file --batch-command.
	minVersion = "2.36"
	// maxStderr is how much is kept of what git says.
	maxStderr = 16 << 10
)

// A Process is a running git.
type Process struct {
	In  io.Writer // nil unless the command is CatFile or CatMany
	Out *Reader

	description
	cmd    *exec.Cmd
	stderr bounded.Head
}

// Start starts git. The caller must Wait for it.
func (r *Runner) Start(call Call) (*Process, error) {
	args, err := call.args()
	if err != nil {
		return nil, err
	}
	p := &Process{description: commands[call.Command], cmd: exec.Command(r.program, args...)}
	p.stderr.Limit = maxStderr
	p.cmd.Dir, p.cmd.Env, p.cmd.Stderr = r.private, r.environ(p.description), &p.stderr
	p.cmd.WaitDelay = time.Second // a wrapper script's child may keep the pipes open
	if call.Command == CatFile || call.Command == CatMany {
		if p.In, err = p.cmd.StdinPipe(); err != nil {
			return nil, err
		}
	} else if call.Input != "" {
		p.cmd.Stdin = strings.NewReader(call.Input)
	}
	out, err := p.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	p.Out = NewReader(out)
	if err := p.cmd.Start(); errors.Is(err, syscall.E2BIG) {
		return nil, wire.Errorf(wire.Limit, "the arguments are too long for git %s; give fewer or shorter ones", p.name)
	} else if err != nil {
		return nil, wire.Errorf(wire.Unavailable, "cannot start git: %v; check that it is installed", err)
	}
	return p, nil
}

// Kill ends the process and any read from it. It may be called from any goroutine, at any time.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	p.Out.close()
}

// Wait waits for the process to end. If git failed, the error is a *Failure unless git is too old.
func (p *Process) Wait() error {
	err := p.cmd.Wait()
	status, stderr := p.cmd.ProcessState.ExitCode(), p.stderr.String()
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay), status == 1 && p.answersWithOne:
		return nil
	case strings.Contains(stderr, "unknown option `batch-command'"):
		return wire.Errorf(wire.Unavailable, "%s is too old; install git %s or later", p.cmd.Path, minVersion)
	case strings.Contains(stderr, "unknown repository extension"):
		return wire.Errorf(wire.Unavailable, "%s cannot read refs stored as reftable; put git 2.45 or later first on PATH", p.cmd.Path)
	case strings.Contains(stderr, "fatal: not a git repository"): // package gitdir has seen everything else that git wants
		return wire.Errorf(wire.Invalid, "the repository's HEAD is damaged; repair it or clone the repository again")
	}
	return &Failure{Command: p.name, Stderr: cmp.Or(stderr, err.Error())}
}

// Run runs git and lets read consume its output. It kills git when ctx ends or read fails. It returns what git wrote
// to standard error, since some commands report trouble there and still succeed.
func (r *Runner) Run(ctx context.Context, call Call, read func(*Reader) error) (stderr string, err error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	p, err := r.Start(call)
	if err != nil {
		return "", err
	}
	defer context.AfterFunc(ctx, p.Kill)()
	readErr := read(p.Out)
	// If the output has ended early, git's own message says why. Any other failure finds git still running.
	if readErr != nil && (!errors.Is(readErr, ErrCutShort) || p.Out.More()) {
		p.Kill()
		_ = p.Wait()
		return "", cmp.Or(ctx.Err(), readErr)
	}
	waitErr := p.Wait()
	return p.stderr.String(), cmp.Or(ctx.Err(), waitErr, readErr)
}

// A Failure is git giving up.
type Failure struct {
	Command string
	Stderr  string
}

func (f *Failure) Error() string { return fmt.Sprintf("git %s failed: %s", f.Command, f.Reason()) }

// Reason returns the line of git's message that says most: the first fatal one, or else the first.
func (f *Failure) Reason() string {
	message := f.Stderr
	if _, fatal, ok := strings.Cut("\n"+message, "\nfatal: "); ok {
		message = fatal
	}
	line, _, _ := strings.Cut(message, "\n")
	return strings.TrimSuffix(strings.TrimPrefix(line, "error: "), ".")
}
