package fleet

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"code-browser/cb-vm/internal/gate"
	"code-browser/lib/agent"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// farewell is how long a link's last message may take.
const farewell = 2 * time.Second

// A link joins a machine to the remote provider, for which the server stands in for the agent.
type link struct {
	io.Reader
	socket  *rest.Socket
	machine *Machine
	session *agent.Session
	// told is when the client was last told of the limits that had been enforced.
	told time.Time
}

// Write sends the reason for a command's end ahead of the bytes that say that it has ended.
func (l *link) Write(p []byte) (int, error) {
	if l.machine.ctx.Err() != nil {
		<-l.socket.Done()
		return 0, net.ErrClosed
	}
	now := time.Now()
	if reason := l.machine.Enforced(l.told); reason != "" {
		_ = l.socket.Send(rest.Message{Type: rest.MessageLimited, Reason: reason}) // the write below fails too
	}
	l.told = now
	return l.socket.Write(p)
}

func (l *link) Close() error { return l.socket.Close() }

// Link serves the remote provider on a socket until either ends, or another link takes its place. What was started over
// a link ends with it.
func (m *Machine) Link(ctx context.Context, socket *rest.Socket) {
	defer socket.Close()
	socket.PeerBeats = true
	l := &link{socket: socket, machine: m, told: time.Now()}
	l.Reader = socket.Stream(func(rest.Message) error { return nil }, func(error) {})
	if socket.Send(rest.Message{Type: rest.MessageReady, Path: m.Path()}) != nil {
		return
	}
	var err error
	if l.session, err = agent.Relay(l, false); err != nil {
		return
	}
	m.mu.Lock()
	if m.link != nil {
		go m.link.Close()
	}
	m.link = l
	m.mu.Unlock()

	ctx, cancel := m.While(ctx)
	defer cancel()
	go gate.Each(ctx, l.session.Accept, func(conn net.Conn) { m.Relay(ctx, conn) })
	select {
	case <-l.session.Done():
	case <-ctx.Done():
	}
	if cause := context.Cause(m.ctx); cause != nil {
		defer time.AfterFunc(farewell, func() { socket.Close() }).Stop()
		if !errors.Is(cause, ErrClosing) {
			cause = wire.Errorf(wire.Conflict, "%v", cause)
		}
		socket.Finish(rest.Message{Type: rest.MessageError, Problem: rest.ProblemOf(cause)})
	}
}

// carryOut takes a connection to the proxy over the link.
func (m *Machine) carryOut(conn net.Conn) {
	m.mu.Lock()
	l := m.link
	m.mu.Unlock()
	if l != nil {
		if out, err := l.session.Open(); err == nil {
			agent.Splice(conn, out)
			gate.Linger(out)
			return
		}
	}
	fmt.Fprint(conn, "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\nthis sandbox's way out is its link, which is down\n")
	conn.Close()
}
