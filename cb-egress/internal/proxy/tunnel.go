package proxy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"code-browser/cb-egress/internal/cleartext"
	"code-browser/cb-egress/internal/relay"
	"code-browser/cb-egress/internal/secret"
	"code-browser/cb-egress/internal/sni"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

const established = "HTTP/1.1 200 Connection established\r\n\r\n"

// connect takes the connection from net/http. goproxy's own hijack would lose what came with the request.
func (p *Proxy) connect(w http.ResponseWriter, c *client, target egress.Target) {
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	p.openTunnel(c, target, slices.Concat(early, conn.(*httpConn).early))
}

// openTunnel returns as soon as the tunnel is up, which frees the buffers and the deep stack of its request.
func (p *Proxy) openTunnel(c *client, target egress.Target, early []byte) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s, why := p.admit(api.EgressConnect, c, target, func(*secret.Key) bool { return false }, cancel)
	switch {
	case s == nil:
		p.recordRefusal(api.EgressConnect, c, target, why)
		why.send(c.conn)
		return
	case len(s.keys) > 0 || s.cached() || target.Port == egress.HTTP:
		p.intercept(s, early)
		return
	}
	upstream, err := s.regime.dialer.Dial(ctx, target)
	if err != nil {
		why := problemOf(err)
		s.end(why)
		why.send(c.conn)
		return
	}
	if !s.opened(upstream) {
		upstream.Close()
		return
	}
	s.reached()
	_, _ = relay.Write(c.conn, []byte(established)) // the pumps notice a client that has gone
	t := &tunnel{session: s, far: upstream}
	go t.pump(c.conn, upstream, s.countReceived, nil)
	go t.start(early)
}

// A tunnel relays bytes as they are.
type tunnel struct {
	*session
	far      relay.Conn
	finished atomic.Bool // one direction has ended
}

// start holds the client's first bytes back until it has seen where they say they are going.
func (t *tunnel) start(early []byte) {
	near := t.client.conn
	if t.target.Port == egress.HTTPS {
		_ = near.SetReadDeadline(time.Now().Add(t.proxy.options.Handshake))
	}
	var err error
	if len(early) == 0 {
		early, err = relay.Next(near)
	}
	switch {
	case errors.Is(err, io.EOF):
		t.finish(t.far, near)
	case err != nil:
		t.cut(problem{failure: err.Error()})
	case sni.Starts(early[0]) || t.target.Port == egress.HTTPS:
		t.startTLS(early)
	default:
		t.startClear(early)
	}
}

// startClear holds HTTP to the tunnel's host, and lets any other protocol be.
func (t *tunnel) startClear(early []byte) {
	scanner := cleartext.Scanner{Check: func(host string) error {
		if !namesTarget(host, t.target) {
			return errors.New(wrongHost(host, t.target))
		}
		return nil
	}}
	check := func(data []byte) (more bool, err error) {
		if len(data) == 0 {
			err = scanner.End()
		} else {
			more, err = scanner.Scan(data)
		}
		if err != nil {
			t.cut(refusal(err.Error()))
		}
		return more, err
	}
	if _, err := check(early); err == nil {
		t.pass(early)
		t.pump(t.far, t.client.conn, t.countSent, check)
	}
}

// startTLS stops a client from asking an allowed address for another site that it serves.
func (t *tunnel) startTLS(early []byte) {
	near := t.client.conn
	_ = near.SetReadDeadline(time.Now().Add(t.proxy.options.Handshake))
	unread := bytes.NewBuffer(early)
	name, hello, err := sni.Read(io.MultiReader(unread, near))
	if err != nil {
		t.cut(refusal("the tunnel does not start with a whole TLS ClientHello"))
		return
	}
	if !namesTarget(name, t.target) {
		t.cut(wrongName(name, t.target))
		return
	}
	_ = near.SetReadDeadline(time.Time{})
	t.pass(append(hello, unread.Bytes()...))
	go t.pump(t.far, near, t.countSent, nil) // on a new stack, since crypto/tls has grown this one
}

// namesTarget reports whether a TLS server name or a Host agrees with the target. TLS names no address.
func namesTarget(name string, target egress.Target) bool {
	if _, literal := target.Addr(); literal && name == "" {
		return true
	}
	named, err := egress.ParseTarget(name, target.Port)
	return err == nil && named == target
}

func wrongName(name string, target egress.Target) problem {
	return refusal(fmt.Sprintf("the tunnel is to %s, but its TLS handshake names %.80q", target.Host, name))
}

func wrongHost(host string, target egress.Target) string {
	return fmt.Sprintf("the tunnel is to %s, but a request in it is for %.80q", target, host)
}

func (t *tunnel) pass(data []byte) {
	n, _ := relay.Write(t.far, data) // the pumps notice a server that has gone
	t.countSent(int64(n))
}

// pump runs one direction.
func (t *tunnel) pump(dst, src relay.Conn, count func(int64), check relay.Check) {
	if err := relay.Pump(dst, src, count, check); err != nil {
		t.cut(problem{failure: err.Error()})
		return
	}
	t.finish(dst, src)
}

// finish passes on the end of one direction. The tunnel lasts until both have ended.
func (t *tunnel) finish(dst, src relay.Conn) {
	if !t.finished.Swap(true) {
		_ = dst.CloseWrite() // fails only if dst has gone
		return
	}
	dst.Close()
	src.Close()
	t.end(problem{})
}
