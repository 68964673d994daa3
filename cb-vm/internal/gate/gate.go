// Package gate is a sandbox's only way out. It carries connections to cb-egress, and notes the hosts that they name.
package gate

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

const (
	// maxConnections bounds those that one sandbox has open. More wait for their turn.
	maxConnections = 256
	// maxHosts bounds those that are remembered for each verdict, so that refused ones cannot crowd out those reached.
	maxHosts = 1000
	// logTime is how long cb-egress may take to give its log.
	logTime = 5 * time.Second
)

// A Gate belongs to one sandbox. It troubles cb-egress only once that has asked for something.
type Gate struct {
	client *wire.Client
	params api.EgressListenParams

	opening sync.Mutex
	closed  chan struct{} // by the end of the call that serves the socket; nil before the first

	mu   sync.Mutex
	used bool
	seen map[egress.Verdict]map[api.RunHost]time.Time // when each was last asked for
	cut  time.Time                                    // when something last went unnoted
}

// New returns a gate that is the given client of cb-egress.
func New(client *wire.Client, params api.EgressListenParams) *Gate {
	return &Gate{client: client, params: params, seen: map[egress.Verdict]map[api.RunHost]time.Time{}}
}

// Serve carries each connection that accept returns, until that fails or ctx ends.
func (g *Gate) Serve(ctx context.Context, accept func() (net.Conn, error)) {
	Each(ctx, accept, func(conn net.Conn) { g.carry(ctx, conn) })
}

// Each has carry see to each stream that an untrusted peer opens, and close it. It bounds how many there are at once.
func Each(ctx context.Context, accept func() (net.Conn, error), carry func(net.Conn)) {
	for slots := make(chan struct{}, maxConnections); ; {
		select {
		case slots <- struct{}{}:
		case <-ctx.Done():
			return
		}
		conn, err := accept()
		if err != nil {
			return
		}
		go func() {
			carry(conn)
			Linger(conn)
			<-slots
		}()
	}
}

// Linger waits for the sandbox to close its end too. Until then the session stores what is sent on a closed stream, so
// it must be thrown away, and the stream must still count.
func Linger(conn net.Conn) {
	if conn.SetReadDeadline(time.Time{}) == nil {
		_, _ = io.Copy(io.Discard, conn) // however it ends, the stream is gone
	}
}

// Dial connects to the proxy as the gate's client. The context of the first call is how long the gate stays open.
func (g *Gate) Dial(ctx context.Context) (net.Conn, error) {
	g.mu.Lock()
	g.used = true
	g.mu.Unlock()
	if err := g.open(ctx); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", string(g.params.Socket))
}

func (g *Gate) carry(ctx context.Context, conn net.Conn) {
	proxy, err := g.Dial(ctx)
	if err != nil {
		fmt.Fprint(conn, "HTTP/1.1 502 Bad Gateway\r\nConnection: close\r\n\r\ncb-egress is not running; run cb doctor\n")
		conn.Close()
		return
	}
	agent.Splice(conn, proxy)
}

// open has cb-egress serve the socket, again if it has crashed since.
func (g *Gate) open(ctx context.Context) error {
	g.opening.Lock()
	defer g.opening.Unlock()
	if g.closed != nil {
		select {
		case <-g.closed:
		default:
			return nil
		}
	}
	ready, closed := make(chan struct{}), make(chan struct{})
	g.closed = closed
	var err error
	go func() {
		defer close(closed)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		_, err = api.EgressListen.Call(ctx, g.client, g.params, func(wire.None) error {
			close(ready)
			go g.follow(ctx)
			return nil
		})
	}()
	select {
	case <-ready:
		return nil
	case <-closed:
		return err
	}
}

func (g *Gate) follow(ctx context.Context) {
	for {
		_, err := api.EgressWatch.Call(ctx, g.client, api.EgressWatchParams{Client: g.params.Client}, g.note)
		g.missed()
		if wire.CodeOf(err) != wire.Limit { // which means that it fell behind
			return
		}
	}
}

func (g *Gate) missed() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.cut = time.Now()
}

func (g *Gate) note(event api.EgressEvent) error {
	if event.Host == "" {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	host, seen := api.RunHost{Host: event.Host, Port: event.Port, Verdict: event.Verdict}, g.seen[event.Verdict]
	if seen == nil {
		seen = map[api.RunHost]time.Time{}
		g.seen[event.Verdict] = seen
	}
	if last, known := seen[host]; !known && len(seen) == maxHosts {
		g.cut = time.Now()
	} else if event.Time.After(last) {
		seen[host] = event.Time
	}
	return nil
}

// Since lists the hosts that have been asked for from a time on, and reports whether any may be missing.
func (g *Gate) Since(start time.Time) (hosts []api.RunHost, cut bool) {
	g.mu.Lock()
	used := g.used
	g.mu.Unlock()
	if used {
		// The watch may be behind. Reading the log afresh gets all that has happened.
		ctx, cancel := context.WithTimeout(context.Background(), logTime)
		defer cancel()
		if _, err := api.EgressWatch.Call(ctx, g.client, api.EgressWatchParams{Client: g.params.Client, Once: true}, g.note); err != nil {
			g.missed()
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	hosts = []api.RunHost{}
	for seen := range maps.Values(g.seen) {
		for host, last := range seen {
			if !last.Before(start) {
				hosts = append(hosts, host)
			}
		}
	}
	slices.SortFunc(hosts, func(a, b api.RunHost) int {
		return cmp.Or(cmp.Compare(a.Host, b.Host), cmp.Compare(a.Port, b.Port), cmp.Compare(a.Verdict, b.Verdict))
	})
	return hosts, g.cut.After(start)
}
