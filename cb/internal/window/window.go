// Package window runs cb-view on the terminal, and cleans up after it when it cannot.
package window

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"code-browser/cb/internal/logfile"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/build"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/profile"
)

const (
	// grace is how long the viewer may take to close when cb is told to end.
	grace = 2 * time.Second
	// headStart is how long a supervisor that has to be started waits, so that the first screen has the cores.
	headStart = 30 * time.Millisecond
	// maxReport bounds what is kept of the viewer's standard error.
	maxReport = 256 << 10
)

// Open shows a window and returns when it has closed, with its exit code as a cli.Exit.
func Open(ctx context.Context, p profile.Profile, req openargs.Request) error {
	viewer, err := build.Sibling("cb-view")
	if err != nil {
		return err
	}
	git, handOver, err := launch.HeadStart(ctx, p, api.ServiceGit)
	defer handOver()
	if err != nil {
		return err
	}
	time.AfterFunc(headStart, handOver)
	opening, err := startOpening(git, req)
	if err != nil {
		return err
	}
	terminal, err := saveTerminal(os.Stdin, os.Stdout)
	if err != nil {
		return err
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer held.Close()

	// A panic's trace would vanish with the alternate screen, so standard error waits here until the window has gone.
	stderr := bounded.Head{Limit: maxReport}
	ctx, closeWindow := context.WithCancel(ctx)
	defer closeWindow()
	cmd := exec.CommandContext(ctx, viewer, req.Args()...)
	cmd.Args[0] = "cb"
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, &stderr
	cmd.ExtraFiles, cmd.Env = []*os.File{lifeline}, slices.Concat(p.Environ(), req.Environ(), []string{"CB_LIFELINE=3"})
	if opening != nil {
		cmd.ExtraFiles, cmd.Env = append(cmd.ExtraFiles, opening), append(cmd.Env, "CB_OPENING=4")
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, grace
	err = cmd.Start()
	for _, inherited := range cmd.ExtraFiles {
		inherited.Close()
	}
	if err != nil {
		return fmt.Errorf("cannot start the window: %w; run cb doctor", err)
	}
	// Catching signals takes a new thread, so it comes after the start. Until here the lifeline stands in for it.
	signalled, stop := signal.NotifyContext(ctx, syscall.SIGHUP, syscall.SIGTERM)
	defer stop()
	// The keyboard sends these only while the window has lent the terminal to an editor, and they are meant for that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
	context.AfterFunc(signalled, closeWindow)
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return err
	}
	return finish(p, terminal, cmd.ProcessState, report(stderr.String()))
}

// startOpening sends cb-git the window's first call, so that git is at work while the viewer loads. It
// returns the connection, on which the viewer reads the answer, or nil if the repository has to be cloned or fetched first.
func startOpening(conn net.Conn, req openargs.Request) (*os.File, error) {
	defer conn.Close()
	socket, ok := conn.(*net.UnixConn)
	if !ok || req.Repo == "" || req.Destination != "" {
		return nil, nil
	}
	params := api.PrepareParams{OpenParams: req.OpenParams, First: req.File}
	_ = api.GitPrepare.Send(conn, params) // the viewer finds the connection dead, and calls again
	return socket.File()
}

// finish tidies up after a viewer that has ended, and passes on what it said and how it exited.
func finish(p profile.Profile, terminal terminal, state *os.ProcessState, report report) error {
	code := state.ExitCode()
	status, _ := state.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		code = 128 + int(status.Signal())
	}
	abandoned := status.Signaled() || terminal.changed()
	if abandoned {
		terminal.restore()
	}
	switch {
	case code != 0 && report.hasTrace() && report.save(p.Log("view")) == nil:
		fmt.Fprintf(os.Stderr, "cb: the window crashed; the details are in %s\n", p.Log("view"))
	case abandoned:
		fmt.Fprintf(os.Stderr, "%scb: the window ended unexpectedly (%v); run cb open again\n", report, state)
	default:
		fmt.Fprint(os.Stderr, report)
	}
	return cli.Exit(code)
}

// A report is the start of what the viewer wrote to its standard error.
type report string

// hasTrace tells a Go program's crash from wrong usage, which has the same exit code.
func (r report) hasTrace() bool { return strings.Contains(string(r), "\ngoroutine ") }

func (r report) save(path string) error {
	log, err := logfile.Open(path)
	if err != nil {
		return err
	}
	fmt.Fprintf(log, "%s cb-view %s crashed:\n%s\n", time.Now().Format(time.RFC3339), build.String(), r)
	return log.Close()
}
