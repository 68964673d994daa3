package box

import (
	"context"
	"io"
	"net"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

// relayed holds the calls that a server's client may make of an agent, whatever their parameters. One that names a path
// on the host, sets a limit or ends the machine is for the server alone.
var relayed = map[string]bool{
	agent.Exec.Name:             true,
	agent.Dial.Name:             true,
	agent.Pack.Name:             true,
	agent.Ports.Name:            true,
	agent.FindDevcontainer.Name: true,
	agent.Up.Name:               true,
	agent.Attached.Name:         true,
	agent.Has.Name:              true,
	agent.StopDocker.Name:       true,
}

// Relay passes the call on conn to the agent, and closes conn. The caller is not trusted.
func (b *Box) Relay(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	method, sent, err := wire.Inspect(conn)
	if err == nil && !relayed[method] {
		err = wire.Errorf(wire.Denied, "this server does not relay %.60q; it may be older than your cb", method)
	}
	var inner net.Conn
	if err == nil {
		inner, err = b.client.Dial(ctx, "")
	}
	if err != nil {
		wire.Fail(conn, err)
		return
	}
	defer b.watch.during(b.machine.Police)()
	// The end of either direction is the end of the call, which is what the reader is then told.
	go func() {
		_, _ = io.Copy(inner, sent)
		inner.Close()
	}()
	_, _ = io.Copy(conn, inner)
	inner.Close()
}

// Path returns the folders of programs, as the sandbox sees them.
func (b *Box) Path() []string { return b.machine.Path }
