package provider

import (
	"context"
	"net"
	"time"
)

// A Peer is a machine that another host has booted and prepared, such as a server or a cluster. It needs no process and
// no path here, and its connection may come and go.
type Peer interface {
	// Open starts a call to the agent. It waits while the connection is down.
	Open(ctx context.Context) (net.Conn, error)
	// Accept waits for a connection that something in the machine has made to the proxy.
	Accept() (net.Conn, error)
	// Mount makes the layer at a path here the named tool, or the workspace. With no path, the tool is writable.
	Mount(ctx context.Context, tool, path string) error
	// Trouble says what has lately ended commands, or the machine, if anything has since a time.
	Trouble(since time.Time) string
	// Notices gives a line for the user when the connection goes down, and an empty one when it is back.
	Notices() <-chan string
	// Done is closed when the machine is gone for good.
	Done() <-chan struct{}
	// Stop ends the machine. It can be called again.
	Stop()
}
