package boxes

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"sync"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/wire"
)

// A daemon is the cb-sshd of a box. It starts with the first connection, and again if something has killed it.
type daemon struct {
	mu      sync.Mutex
	machine *fleet.Machine
	session *agent.Session
}

// dialSSH returns a connection to a box's ssh server.
func (b *Boxes) dialSSH(ctx context.Context, r state.Record, m *fleet.Machine) (net.Conn, error) {
	d := &b.heldFor(r.ID).ssh
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.machine == m {
		if conn, err := d.session.Open(); err == nil {
			return conn, nil
		}
		d.session.Close()
	}
	if err := m.Mount(ctx, agent.SSHD, func() (layer.Layer, error) { return b.sshLayer(ctx) }); err != nil {
		return nil, err
	}
	session, err := startSSH(ctx, m, r.HostSeed)
	if err != nil {
		return nil, err
	}
	d.machine, d.session = m, session
	return session.Open()
}

// sshLayer returns a tool that holds cb-sshd, so that no image needs it.
func (b *Boxes) sshLayer(ctx context.Context) (layer.Layer, error) {
	file, err := build.Sibling(agent.SSHD)
	if err != nil {
		return layer.Layer{}, err
	}
	program, err := os.ReadFile(file)
	if err != nil {
		return layer.Layer{}, err
	}
	name, format := fmt.Sprintf("sshd-%.16x", sha256.Sum256(program)), b.fleet.Provider.Traits().Format
	if found, ok := b.fleet.Layers.Use(name, format); ok {
		return found, nil
	}
	return b.fleet.Layers.Add(ctx, name, format, func(_ context.Context, w io.Writer) error {
		archive := tar.NewWriter(w)
		err := archive.WriteHeader(&tar.Header{Name: agent.SSHD, Mode: 0o755, Size: int64(len(program))})
		if err == nil {
			_, err = archive.Write(program)
		}
		return cmp.Or(err, archive.Close())
	})
}

// startSSH runs cb-sshd until the machine stops or the session is closed. The context bounds only its start.
func startSSH(ctx context.Context, m *fleet.Machine, seed []byte) (*agent.Session, error) {
	mode := agent.SSHDServe
	if m.Isolation == api.IsolationVM { // whose cache dies with the server
		mode = agent.SSHDServeSynced
	}
	ours, theirs := net.Pipe()
	ended := make(chan string, 1)
	go func() {
		defer theirs.Close()
		stderr := tail.New(maxSaid)
		run := m.Run(m.Context(), api.SandboxCommand{Argv: []string{path.Join(api.SandboxTools, agent.SSHD, agent.SSHD), mode}, Dir: "/"},
			wire.Streams{Stdin: io.MultiReader(bytes.NewReader(seed), theirs), Stdout: theirs, Stderr: stderr})
		ended <- cmp.Or(run.Reason, string(bytes.TrimSpace(stderr.Bytes())))
	}()
	defer context.AfterFunc(ctx, func() { ours.Close() })()
	session, err := agent.Await(ours)
	if err != nil {
		ours.Close()
		select {
		case why := <-ended:
			return nil, wire.Errorf(wire.Unavailable, "the box's ssh server did not start: %s", why)
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return session, nil
}

// carry joins a connection to the streams, until the box's end of it closes.
func carry(ctx context.Context, conn net.Conn, streams wire.Streams) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	go func() {
		_, _ = io.Copy(conn, streams.Stdin)
		conn.Close() // ssh has no use for half a connection
	}()
	_, _ = io.Copy(streams.Stdout, conn) // ssh tells its user of one that ends early
}
