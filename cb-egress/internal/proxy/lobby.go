package proxy

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"code-browser/cb-egress/internal/head"
	"code-browser/cb-egress/internal/relay"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

// maxWaiting bounds the idle goroutines of one lobby.
const maxWaiting = 32

// A lobby holds a door's connections that are not tunnels. It opens the tunnel for a plainly written CONNECT itself,
// which spares that net/http's buffers and goroutines, and gives every other connection to the server.
type lobby struct {
	net.Listener
	proxy  *Proxy
	door   Door
	open   context.Context
	server *http.Server
	// arrivals leads to the goroutines that are waiting for a client to greet.
	arrivals chan *client
	waiting  atomic.Int32

	mu      sync.Mutex
	present map[*client]struct{}
	held    tally
}

type clientKey struct{}

func (p *Proxy) newLobby(open context.Context, door Door) *lobby {
	l := &lobby{Listener: door.Listener, proxy: p, door: door, open: open, arrivals: make(chan *client), present: map[*client]struct{}{}, held: tally{}}
	l.server = p.newServer(func(w http.ResponseWriter, r *http.Request) {
		p.handle(w, r, r.Context().Value(clientKey{}).(*client), door)
	})
	l.server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, clientKey{}, conn.(*httpConn).client)
	}
	l.server.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateHijacked || state == http.StateClosed {
			l.leave(conn.(*httpConn).client)
		}
	}
	return l
}

// Accept returns only failures, which the server waits out if they may pass.
func (l *lobby) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		c := &client{
			name: l.door.nameOf(conn), conn: conn.(relay.Conn), open: l.open, learn: l.door.Learn, cache: l.door.Cache, anonymous: l.door.Anonymous,
			own: l.door.Own,
		}
		if !l.enter(c) {
			why := refusal("too many connections are open; close some").as(http.StatusServiceUnavailable)
			l.proxy.recordRefusal(api.EgressConnect, c, egress.Target{}, why)
			why.send(conn)
			continue
		}
		select {
		case l.arrivals <- c:
		default:
			go l.attend(c)
		}
	}
}

// attend greets one client and stays for more, since growing a new goroutine's stack for a dial is a twelfth of a tunnel's cost.
func (l *lobby) attend(c *client) {
	for l.greet(c); l.waiting.Add(1) <= maxWaiting; l.greet(c) {
		if c = <-l.arrivals; c == nil {
			break
		}
		l.waiting.Add(-1)
	}
	l.waiting.Add(-1)
}

// enter reports false if there is no room, so that silent clients cannot take every descriptor.
func (l *lobby) enter(c *client) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if limits := l.proxy.options; len(l.present) >= 2*limits.Tunnels || l.held[c.name] >= 2*limits.PerClient {
		return false
	}
	l.present[c] = struct{}{}
	l.held.add(c.name, 1)
	return true
}

func (l *lobby) leave(c *client) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.present, c)
	l.held.add(c.name, -1)
}

// clear must follow the last Accept.
func (l *lobby) clear() {
	close(l.arrivals)
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.present {
		c.conn.Close()
	}
}

func (l *lobby) greet(c *client) {
	_ = c.conn.SetReadDeadline(time.Now().Add(l.proxy.options.Handshake))
	first, err := relay.Next(c.conn)
	if err != nil {
		l.leave(c)
		c.conn.Close()
		return
	}
	_ = c.conn.SetReadDeadline(time.Time{})
	if target, early, ok := l.door.plainConnect(first); ok {
		l.leave(c)
		l.proxy.openTunnel(c, target, early)
		return
	}
	_ = l.server.Serve(&lone{conn: &httpConn{c.conn, c, first}}) // returns at once, and leaves the connection being served
}

// plainConnect reads a whole CONNECT that has nothing wrong with it. Explaining any other is left to handle.
func (d Door) plainConnect(data []byte) (target egress.Target, early []byte, ok bool) {
	text, early, whole := bytes.Cut(data, []byte(head.End))
	if !whole || len(text) > maxHeader || !bytes.HasPrefix(text, []byte(http.MethodConnect+" ")) {
		return target, nil, false
	}
	h, err := head.Parse(string(text))
	if err != nil || h.Length != 0 || !d.admits(h.ProxyAuthorization) {
		return target, nil, false
	}
	target, err = egress.ParseTarget(strings.Clone(h.Target), egress.HTTPS) // or the tunnel would keep the whole head
	return target, early, err == nil
}

// An httpConn is a client's connection as net/http gets it, with the bytes that were read ahead put back.
type httpConn struct {
	relay.Conn
	client *client
	early  []byte
}

func (c *httpConn) Read(p []byte) (int, error) {
	if n := copy(p, c.early); n > 0 {
		c.early = c.early[n:]
		return n, nil
	}
	n, err := c.Conn.Read(p)
	if errors.Is(err, syscall.ECONNRESET) {
		c.client.broken.Store(true)
	}
	return n, err
}

// A lone listener has one connection to give.
type lone struct {
	conn  net.Conn
	given bool
}

func (l *lone) Accept() (net.Conn, error) {
	if l.given {
		return nil, net.ErrClosed
	}
	l.given = true
	return l.conn, nil
}

func (l *lone) Addr() net.Addr { return l.conn.LocalAddr() }
func (*lone) Close() error     { return nil }
