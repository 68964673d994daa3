package proxy

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"

	"code-browser/lib/egress"
)

// intercept serves a tunnel's requests one by one, so that each is checked: over TLS for a host with a credential, and
// in the clear for port 80. goproxy's own interception would follow the inner Host, and bounds no header.
func (p *Proxy) intercept(s *session, early []byte) {
	if !s.opened(nil) {
		return
	}
	_, _ = io.WriteString(s.client.conn, established) // the server notices a client that has gone
	var conn net.Conn = &innerConn{Conn: s.client.conn, session: s, early: early}
	scheme := "http"
	if len(s.keys) > 0 {
		scheme, conn = "https", tls.Server(conn, &tls.Config{
			NextProtos:             []string{"http/1.1"},
			SessionTicketsDisabled: true,
			GetCertificate:         s.certificate,
		})
	}
	hijacked := false
	server := p.newServer(func(w http.ResponseWriter, r *http.Request) {
		if named, err := egress.ParseTarget(r.Host, portOf(scheme)); err != nil || named != s.target || r.Method == http.MethodConnect {
			why := refusal(fmt.Sprintf("the tunnel is to %s, but a request in it is for %.80q", s.target, r.Host))
			p.refuse(w, r, s.client, s.target, why.as(http.StatusMisdirectedRequest))
			return
		}
		if p.forward(w, r, s.client, s.target, scheme); hijacked {
			conn.Close() // net/http no longer will, and the tunnel would keep its place under the cap
		}
	})
	server.ConnState = func(_ net.Conn, state http.ConnState) { hijacked = state == http.StateHijacked }
	_ = server.Serve(&lone{conn: conn}) // returns at once, and leaves the connection being served
}

func (s *session) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if !namesTarget(hello.ServerName, s.target) {
		s.cut(wrongName(hello.ServerName, s.target))
		return nil, errors.ErrUnsupported
	}
	leaf, err := s.proxy.options.Authority.Leaf(s.target.Host)
	if err != nil {
		s.cut(problemOf(err))
	}
	return leaf, err
}

// An innerConn is the inside of an intercepted tunnel. Closing it ends the tunnel's session.
type innerConn struct {
	net.Conn
	session *session
	early   []byte
}

func (c *innerConn) Read(p []byte) (n int, err error) {
	if n = copy(p, c.early); n > 0 {
		c.early = c.early[n:]
	} else {
		n, err = c.Conn.Read(p)
	}
	c.session.countSent(int64(n))
	return n, err
}

func (c *innerConn) Write(p []byte) (int, error) {
	n, err := c.Conn.Write(p)
	c.session.countReceived(int64(n))
	return n, err
}

func (c *innerConn) Close() error {
	c.session.end(problem{})
	return c.Conn.Close()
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
