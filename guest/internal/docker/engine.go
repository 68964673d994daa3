//go:build linux

// Package docker runs Docker in a VM, brings containers up, and runs commands in them.
//
// The daemons live in PID and mount namespaces of their own, under a first process that is cb-agent again. They start
// only when asked for, and when that process ends, so does every container and mount.
package docker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

const (
	// socket is where clients look for Docker. The one that commands see is the agent's, and leads to the daemon's.
	socket = "/run/docker.sock"
	// startTime allows for an emulated machine on a busy host.
	startTime = 10 * time.Minute
	pollTime  = 50 * time.Millisecond
)

// outside returns the agent's path for one under Docker's /run.
func outside(path string) string { return rootfs.DockerRun + strings.TrimPrefix(path, "/run") }

// A Host is what an Engine needs of the agent.
type Host struct {
	// Run runs a command in the sandbox itself.
	Run func(context.Context, agent.Command, wire.Streams) (agent.Exit, error)
	// OfferProxy makes the proxy answer at one more address.
	OfferProxy func(address string) error
	// Processes bounds the processes and threads of all containers together.
	Processes int
}

// An Engine is a VM's Docker. A nil one has no containers.
type Engine struct {
	host Host
	api  client
	// These are done once, since they outlast a restart of the daemons.
	writeKit, offerProxy func() error

	changing sync.Mutex // held while the daemons start or stop

	mu         sync.Mutex
	daemons    *daemons // the latest that answered
	containers map[string]container
}

// daemons are one start of containerd and dockerd.
type daemons struct {
	first *os.Process
	ended chan struct{}
}

func (d *daemons) running() bool {
	if d == nil {
		return false
	}
	select {
	case <-d.ended:
		return false
	default:
		return true
	}
}

// root is the agent's path to the daemons' root. Their /proc has the pids that Docker reports.
func (d *daemons) root() string { return fmt.Sprint("/proc/", d.first.Pid, "/root") }

// New offers Docker's socket to the sandbox's commands, and starts nothing.
func New(host Host) (*Engine, error) {
	e := &Engine{host: host, api: client(outside(socket)), containers: map[string]container{}}
	e.writeKit, e.offerProxy = sync.OnceValue(writeKit), sync.OnceValue(func() error { return host.OfferProxy(proxyAddress) })
	_ = os.Remove(rootfs.Sandbox + socket) // an earlier boot may have left it
	l, err := net.Listen("unix", rootfs.Sandbox+socket)
	if err != nil {
		return nil, fmt.Errorf("cannot offer Docker's socket: %w", err)
	}
	go func() {
		for {
			if conn, err := l.Accept(); err == nil {
				go e.relay(conn)
			} else { // out of descriptors, until a command lets go of some
				time.Sleep(pollTime)
			}
		}
	}()
	return e, nil
}

func (e *Engine) relay(conn net.Conn) {
	var daemon net.Conn
	err := e.start()
	if err == nil {
		daemon, err = net.Dial("unix", string(e.api))
	}
	if err != nil {
		refuse(conn, err)
		return
	}
	agent.Splice(conn, daemon)
}

func (e *Engine) current() *daemons {
	if e == nil {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.daemons
}

// StartEarly starts Docker in the background.
func (e *Engine) StartEarly() {
	if e == nil {
		return
	}
	e.changing.Lock()
	go func() {
		defer e.changing.Unlock()
		_ = e.startLocked() // the first to need Docker tries again, and says why it fails
	}()
}

// start returns once Docker answers. It serves every caller, so none can cancel it.
func (e *Engine) start() error {
	e.changing.Lock()
	defer e.changing.Unlock()
	return e.startLocked()
}

func (e *Engine) startLocked() error {
	if e.current().running() {
		return nil
	}
	if _, err := os.Stat(rootfs.Sandbox + dockerd); err != nil {
		return errors.New("the guest image has no Docker; run make guest, then make install")
	}
	if err := e.writeKit(); err != nil {
		return fmt.Errorf("cannot set Docker up: %w", err)
	}
	d, err := launch(e.host.Processes)
	if err != nil {
		return fmt.Errorf("cannot start Docker: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), startTime)
	defer cancel()
	for e.api.do(ctx, "GET", "/_ping") != nil {
		if !d.running() || ctx.Err() != nil {
			_ = d.first.Kill() // fails only if it has ended
			<-d.ended
			return fmt.Errorf("the Docker daemon did not start: %s", lastWords())
		}
		time.Sleep(pollTime)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.daemons = d
	return e.offerProxy() // its address has only now come to be
}

func launch(processes int) (*daemons, error) {
	log, err := os.Create(outside(daemonLog))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{"cb-agent", strconv.Itoa(processes), ModeDaemons}, Env: []string{}, Stdout: log, Stderr: log,
		SysProcAttr: &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWPID | unix.CLONE_NEWNS, Credential: &syscall.Credential{}},
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	d := &daemons{cmd.Process, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // its log says why
		close(d.ended)
	}()
	return d, nil
}

// lastWords returns the end of the daemons' log.
func lastWords() string {
	const most = 400
	log, _ := os.ReadFile(outside(daemonLog))
	return strings.Join(strings.Fields(string(log[max(0, len(log)-most):])), " ")
}

// Stop ends the daemons in good order. With clean, only images and the build cache are left on the disk.
func (e *Engine) Stop(ctx context.Context, clean bool) error {
	if !e.hasRun() {
		return nil
	}
	if clean {
		if err := e.clean(ctx); err != nil {
			return fmt.Errorf("cannot remove Docker's containers: %w", err)
		}
	}
	e.changing.Lock()
	defer e.changing.Unlock()
	d := e.current()
	_ = d.first.Signal(unix.SIGTERM) // fails only if it has ended
	select {
	case <-d.ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hasRun waits for a start that is under way.
func (e *Engine) hasRun() bool {
	if e == nil {
		return false
	}
	e.changing.Lock()
	defer e.changing.Unlock()
	return e.current() != nil
}

func (e *Engine) clean(ctx context.Context) error {
	if err := e.start(); err != nil {
		return err
	}
	all, err := e.api.list(ctx)
	for _, c := range all {
		err = errors.Join(err, e.api.do(ctx, "DELETE", "/containers/"+c.ID+"?force=1&v=1"))
	}
	return errors.Join(err,
		e.api.do(ctx, "POST", "/volumes/prune?filters="+url.QueryEscape(`{"all":["true"]}`)), e.api.do(ctx, "POST", "/networks/prune"))
}
