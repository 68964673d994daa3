// Package box drives one machine through its agent. Whatever the agent says may come from the code under review, so
// it is bounded, and decides nothing on the host.
package box

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

const (
	// bootTime and answerTime allow for an emulated machine on a busy host.
	bootTime   = 3 * time.Minute
	answerTime = 2 * time.Minute
	// clockPeriod is how often a VM's clock is set, since it stops while the host sleeps.
	clockPeriod = 5 * time.Minute
	// maxMessage bounds the agent's words in an error.
	maxMessage = 500
)

// A Box is a machine whose agent is ready.
type Box struct {
	provider.Traits
	// Base is the template that it started from, if Close is to release that.
	Base disk.Template

	config  settings.Sandbox
	dir     string
	folders []*disk.Folder
	machine *provider.Machine
	session session
	client  wire.Client

	mounting sync.Mutex
	mounted  map[string]func() // releases the layer, by tool; the workspace is ""

	watch watch
}

// A session is the agent's side of a box: a link of its own, or a provider.Peer.
type session interface {
	Accept() (net.Conn, error)
	Done() <-chan struct{}
}

// Boot starts a machine, with its files in a new directory under spool. It trusts root, as well as the host's roots.
func Boot(ctx context.Context, p provider.Provider, spool string, config settings.Sandbox, root []byte) (*Box, error) {
	return BootOn(ctx, p, spool, config, root, provider.Disks{})
}

// BootOn is Boot with other disks than a blank one. The caller keeps their template from being deleted until Close.
func BootOn(ctx context.Context, p provider.Provider, spool string, config settings.Sandbox, root []byte, disks provider.Disks) (*Box, error) {
	dir, err := os.MkdirTemp(spool, "box-")
	if err != nil {
		return nil, err
	}
	b := &Box{Traits: p.Traits(), config: config, dir: dir, mounted: map[string]func(){}}
	roots := func() []byte { return append(hostRoots(), root...) }
	if err = b.claim(disks); err == nil {
		b.machine, err = p.Start(ctx, provider.Spec{Dir: dir, Config: config, Disks: disks, Roots: roots})
	}
	if err != nil {
		b.releaseFolders()
		scrub.Remove(dir)
		return nil, wire.Errorf(wire.Unavailable, "cannot start a %s sandbox: %v", b.Name, err)
	}
	if peer := b.machine.Peer; peer != nil {
		b.session, b.client.Dial = peer, func(ctx context.Context, _ string) (net.Conn, error) { return peer.Open(ctx) }
		return b, nil
	}
	if err = b.prepare(ctx, roots()); err == nil {
		err = b.finishFolders()
	}
	if err != nil {
		b.Close()
		if log := b.machine.Log(); log != "" {
			err = fmt.Errorf("%w; it printed: %s", err, telling(log))
		}
		return nil, wire.Errorf(wire.Unavailable, "the %s sandbox did not boot: %v", b.Name, err)
	}
	return b, nil
}

// telling picks the part of a machine's log that says why it failed. A kernel buries the agent's last words in its own,
// and the cause of its own crash under registers.
func telling(log string) string {
	if start := strings.LastIndex(log, "cb-agent: "); start >= 0 {
		log, _, _ = strings.Cut(log[start:], "\n")
	} else if start := strings.Index(log, "Oops: "); start >= 0 {
		log = log[start:min(start+maxMessage, len(log))]
	}
	return strings.Join(strings.Fields(log[max(0, len(log)-maxMessage):]), " ")
}

func (b *Box) prepare(ctx context.Context, roots []byte) error {
	ctx, cancel := context.WithTimeout(ctx, bootTime)
	defer cancel()
	defer context.AfterFunc(ctx, func() { b.machine.Link.Close() })()
	link, err := agent.Await(b.machine.Link)
	if err != nil {
		return errors.Join(ctx.Err(), errors.New("its agent never spoke"))
	}
	b.session, b.client.Dial = link, func(context.Context, string) (net.Conn, error) { return link.Open() }
	if b.Isolation == api.IsolationVM {
		if err := b.setClock(ctx); err != nil {
			return err
		}
		go b.keepTime()
	}
	return ask(ctx, b, agent.Prepare, agent.PrepareParams{
		Host: b.machine.Host, Disks: b.machine.Disks, Roots: roots, Processes: b.config.Processes, FileBytes: int64(b.config.DiskGiB) << 30,
	})
}

func ask[P any](ctx context.Context, b *Box, method wire.Unary[P, wire.None], params P) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	_, err := method.Call(ctx, &b.client, params)
	return foreign(err)
}

// foreign keeps the agent from choosing an error's code, or its length.
func foreign(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return wire.Errorf(wire.Unavailable, "%.*s", maxMessage, err.Error())
}

func (b *Box) setClock(ctx context.Context) error { return ask(ctx, b, agent.SetClock, time.Now()) }

func (b *Box) keepTime() {
	for tick := time.Tick(clockPeriod); ; {
		select {
		case <-tick:
			_ = b.setClock(context.Background()) // the next tick tries again
		case <-b.Done():
			return
		}
	}
}

// Mount makes what find returns the named tool, or the workspace if the name is empty, unless that has been done.
// A layer with no path leaves the tool's folder empty and writable.
func (b *Box) Mount(ctx context.Context, tool string, find func() (layer.Layer, error)) error {
	b.mounting.Lock()
	defer b.mounting.Unlock()
	if _, done := b.mounted[tool]; done {
		return nil
	} else if b.mounted == nil {
		return wire.Errorf(wire.NotFound, "the sandbox has stopped")
	}
	found, err := find()
	if err != nil {
		return err
	}
	if err := b.mount(ctx, tool, found.Path); err != nil {
		found.Release()
		return err
	}
	b.mounted[tool] = found.Release
	return nil
}

func (b *Box) mount(ctx context.Context, tool, path string) error {
	if b.Remote {
		return foreign(b.machine.Peer.Mount(ctx, tool, path))
	}
	params := agent.MountParams{Tool: tool}
	if path != "" {
		attached, err := b.machine.Attach(path)
		if err != nil {
			return err
		}
		params.Layer = &attached
	}
	// Once it is asked for, the mount may happen whether or not the caller waits.
	return ask(context.WithoutCancel(ctx), b, agent.Mount, params)
}

// Dial joins the streams to a port in the sandbox.
func (b *Box) Dial(ctx context.Context, port uint16, streams wire.Streams) error {
	_, err := agent.Dial.Call(ctx, &b.client, port, streams)
	return foreign(err)
}

// Pack writes a tar of the writable tool.
func (b *Box) Pack(ctx context.Context, w io.Writer) error {
	_, err := agent.Pack.Call(ctx, &b.client, wire.None{}, w)
	return foreign(err)
}

// Accept waits for a connection that something in the sandbox has made to the proxy.
func (b *Box) Accept() (net.Conn, error) { return b.session.Accept() }

// Done is closed when the agent is gone.
func (b *Box) Done() <-chan struct{} { return b.session.Done() }

// Notices are those of a remote machine.
func (b *Box) Notices() <-chan string { return b.machine.Peer.Notices() }

// Kill ends all that runs in the machine.
func (b *Box) Kill() {
	if b.Remote {
		b.machine.Peer.Stop()
		return
	}
	b.machine.Stop()
	b.machine.Link.Close()
}

// Close kills the machine and deletes all that it wrote, except on disks that outlive it.
func (b *Box) Close() {
	b.Kill()
	b.mounting.Lock()
	defer b.mounting.Unlock()
	for _, release := range b.mounted {
		release()
	}
	b.mounted = nil
	b.releaseFolders()
	b.Base.Release()
	scrub.Remove(b.dir)
}
