package proxy

import (
	"context"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	"code-browser/cb-egress/internal/relay"
	"code-browser/lib/egress"
)

// A Door is a listener and the terms on which its clients come in.
type Door struct {
	// Listener is for TCP or a Unix socket.
	Listener net.Listener
	// Client names all who connect. If it is empty, each goes by its IP address.
	Client string
	// Token is what they must present, unless it is empty.
	Token string
	// Learn, unless it is nil, makes this a door that learns, and is told of each host that it adds to the rules.
	Learn func(egress.Rule)
	// Cache may be nil.
	Cache *Cache
	// Anonymous keeps all credentials from them.
	Anonymous bool
	// Own may be nil.
	Own *Own
}

// A client is one connection to a door.
type client struct {
	name string
	conn relay.Conn
	// open ends when the door closes.
	open      context.Context
	learn     func(egress.Rule)
	cache     *Cache
	anonymous bool
	own       *Own
	// broken is set once the connection has been reset, which is more than the end of its sending side.
	broken atomic.Bool
}

// Serve serves a door until ctx ends or its listener fails. It then closes the listener and cuts the door's connections.
func (p *Proxy) Serve(ctx context.Context, door Door) error {
	open, shut := context.WithCancel(ctx)
	context.AfterFunc(open, func() { door.Listener.Close() })
	l := p.newLobby(open, door)
	err := l.server.Serve(l)
	shut()
	p.cutIf(problem{failure: "the proxy stopped serving this client"}, func(s *session) bool { return s.client.open == open })
	l.clear()
	p.release(door.Own)
	if ctx.Err() == nil {
		return err
	}
	return nil
}

// admits reports whether the value of Proxy-Authorization will do.
func (d Door) admits(authorization string) bool {
	return d.Token == "" || subtle.ConstantTimeCompare([]byte(presentedToken(authorization)), []byte(d.Token)) == 1
}

func (d Door) nameOf(conn net.Conn) string {
	if addr, ok := conn.RemoteAddr().(*net.TCPAddr); ok && d.Client == "" {
		return addr.IP.String()
	}
	return d.Client
}

func (p *Proxy) newServer(handler http.HandlerFunc) *http.Server {
	return &http.Server{
		Handler:                      handler,
		MaxHeaderBytes:               maxHeader,
		ReadHeaderTimeout:            p.options.Handshake,
		IdleTimeout:                  keepAlive,
		DisableGeneralOptionsHandler: true,
		ErrorLog:                     silent(),
	}
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request, c *client, door Door) {
	target, err := targetOf(r)
	switch {
	case !door.admits(r.Header.Get("Proxy-Authorization")):
		w.Header().Set("Proxy-Authenticate", `Basic realm="cb-egress"`)
		p.refuse(w, r, c, target, refusal("the token is missing or wrong; put it in the proxy's URL, as in http://cb:TOKEN@HOST:PORT").
			as(http.StatusProxyAuthRequired))
	case err != nil:
		p.refuse(w, r, c, target, refusal(err.Error()).as(http.StatusBadRequest))
	case r.Method == http.MethodConnect:
		p.connect(w, c, target)
	default:
		p.forward(w, r, c, target, r.URL.Scheme)
	}
}

// targetOf reads the request line alone. A Host header beside it decides nothing, and is not passed on.
func targetOf(r *http.Request) (egress.Target, error) {
	switch {
	case r.Method == http.MethodConnect && r.ContentLength != 0:
		return egress.Target{}, errors.New("CONNECT takes no body; remove its length")
	case r.Method == http.MethodConnect:
		return egress.ParseTarget(r.RequestURI, egress.HTTPS)
	case r.URL.Scheme == "http" || r.URL.Scheme == "https":
		return egress.ParseTarget(r.URL.Host, portOf(r.URL.Scheme))
	}
	return egress.Target{}, errors.New("this is a proxy for http and https; name it in HTTP_PROXY and HTTPS_PROXY")
}

func portOf(scheme string) uint16 {
	if scheme == "https" {
		return egress.HTTPS
	}
	return egress.HTTP
}

// presentedToken takes a bearer token, or the password of Basic with any user.
func presentedToken(authorization string) string {
	scheme, value, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Basic") {
		return value
	}
	login, _ := base64.StdEncoding.DecodeString(value) // nonsense is a wrong token
	_, password, _ := strings.Cut(string(login), ":")
	return password
}
