package proxy

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"

	"code-browser/lib/egress"
)

// intercept serves a tunnel's requests one by one, so that each is checked: over TLS for a host with a credential or
// a cache, and in the clear for port 80. goproxy's own interception would follow the inner Host, and bounds no header.
func (p *Proxy) intercept(s *session, early []byte) {
	if !s.opened(nil) {
		return
	}
	_, _ = io.WriteString(s.client.conn, established) // the server notices a client that has gone
	var conn net.Conn = &innerConn{httpConn{s.client.conn, s.client, early}, s}
	scheme := "http"
	if len(s.keys) > 0 || s.cached() {
		scheme, conn = "https", tls.Server(conn, &tls.Config{
			NextProtos:             []string{"http/1.1"},
			SessionTicketsDisabled: true,
			GetCertificate:         s.certificate,
		})
	}
	server := p.newServer(func(w http.ResponseWriter, r *http.Request) {
		if named, err := egress.ParseTarget(r.Host, portOf(scheme)); err != nil || named != s.target || r.Method == http.MethodConnect {
			p.refuse(w, r, s.client, s.target, refusal(wrongHost(r.Host, s.target)).as(http.StatusMisdirectedRequest))
			return
		}
		p.forward(w, r, s.client, s.target, scheme)
	})
	_ = server.Serve(&lone{conn: conn}) // returns at once, and leaves the connection being served
}

func (s *session) certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	if !namesTarget(hello.ServerName, s.target) {
		s.cut(wrongName(hello.ServerName, s.target))
		return nil, errors.ErrUnsupported
	}
	signer := s.proxy.options.Authority
	if s.cached() {
		signer = s.client.cache.Authority
	}
	leaf, err := signer.Leaf(s.target.Host)
	if err != nil {
		s.cut(problemOf(err))
	}
	return leaf, err
}

// An innerConn is the inside of an intercepted tunnel. Closing it ends the tunnel's session.
type innerConn struct {
	httpConn
	session *session
}

func (c *innerConn) Read(p []byte) (int, error) {
	n, err := c.httpConn.Read(p)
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
