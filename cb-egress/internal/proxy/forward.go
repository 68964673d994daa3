package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/elazarl/goproxy"

	"code-browser/cb-egress/internal/relay"
	"code-browser/cb-egress/internal/secret"
	"code-browser/lib/api"
	"code-browser/lib/egress"
)

// newForwarder avoids goproxy's constructor, whose transport would follow HTTPS_PROXY and dial anything. Each request
// brings the only means by which it can leave.
func newForwarder() *goproxy.ProxyHttpServer {
	forwarder := &goproxy.ProxyHttpServer{Logger: silent(), KeepAcceptEncoding: true}
	forwarder.OnRequest().DoFunc(func(r *http.Request, ctx *goproxy.ProxyCtx) (*http.Request, *http.Response) {
		e := r.Context().Value(exchangeKey{}).(*exchange)
		ctx.RoundTripper = e
		return r, e.declined
	})
	return forwarder
}

func (r *regime) dialContext(ctx context.Context, _, address string) (net.Conn, error) {
	target, err := egress.ParseTarget(address, 0)
	if err != nil {
		return nil, err
	}
	// net/http lets a dial outlive its request, so a client that keeps hanging up could hold sockets past the cap.
	return r.dialer.Dial(ctx.Value(exchangeKey{}).(*exchange).lifetime, target)
}

// An exchange is one request and its reply. Redirects go back to the client, whose next request is judged afresh.
type exchange struct {
	*session
	lifetime  context.Context
	uploading atomic.Bool
	mask      secret.Mask
	outcome   problem
	// declined is the reply of a server that would not switch protocols.
	declined *http.Response
}

type exchangeKey struct{}

func (p *Proxy) forward(w http.ResponseWriter, r *http.Request, c *client, target egress.Target, scheme string) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	s, why := p.admit(api.EgressRequest, c, target, func(k *secret.Key) bool {
		return scheme == "https" && covers(k, r)
	}, cancel)
	if s == nil {
		p.refuse(w, r, c, target, why)
		return
	}
	e := &exchange{session: s, lifetime: ctx}
	defer func() { s.end(e.outcome) }()
	defer context.AfterFunc(r.Context(), s.clientStopped)()

	out := r.WithContext(context.WithValue(ctx, exchangeKey{}, e))
	aim(out, target, scheme)
	if len(s.keys) > 0 {
		if err := e.addCredential(out); err != nil {
			e.outcome = problemOf(err)
			e.outcome.write(w, r)
			return
		}
	}
	if out.ContentLength != 0 {
		e.uploading.Store(true)
		out.Body = upload{out.Body, e}
		defer stopWaitingForBody(w)
	}
	if out.Header["Upgrade"] != nil && e.upgrade(w, out) {
		return
	}
	p.forwarder.ServeHTTP(w, out)
}

// aim makes a request name nothing but its checked target, and drops what was meant for this hop.
func aim(r *http.Request, target egress.Target, scheme string) {
	address := *r.URL
	address.Scheme, address.Host, address.User, address.Opaque = scheme, target.String(), nil, ""
	r.URL, r.Host, r.Close, r.Trailer = &address, address.Host, false, nil
	if target.Port == portOf(scheme) {
		r.Host = r.Host[:strings.LastIndexByte(r.Host, ':')]
	}
	websocket := strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
	if dropHopHeaders(r.Header); websocket {
		r.Header["Connection"], r.Header["Upgrade"] = []string{"Upgrade"}, []string{"websocket"}
	}
	if r.Header["User-Agent"] == nil {
		r.Header["User-Agent"] = []string{""} // or net/http adds its own
	}
}

func dropHopHeaders(h http.Header) {
	for _, names := range h["Connection"] {
		for name := range strings.SplitSeq(names, ",") {
			h.Del(strings.TrimSpace(name))
		}
	}
	for _, name := range []string{
		"Connection", "Keep-Alive", "Proxy-Authenticate", "Proxy-Authorization", "Proxy-Connection", "Te", "Trailer", "Upgrade",
	} {
		delete(h, name)
	}
}

// RoundTrip turns a failure into a reply, since goproxy would answer each with 500.
func (e *exchange) RoundTrip(r *http.Request, _ *goproxy.ProxyCtx) (*http.Response, error) {
	reply, err := e.send(r)
	if err == nil {
		e.reached()
		if err = e.vet(r, reply); err == nil {
			// net/http adds trailers to its own copy once the body has been read, too late for them to be searched.
			passed := *reply
			passed.Trailer = nil
			return &passed, nil
		}
		reply.Body.Close()
	}
	e.outcome = problemOf(err)
	e.outcome.failure = e.mask.Text(e.outcome.failure)
	failure := goproxy.NewResponse(r, goproxy.ContentTypeText, e.outcome.status, e.outcome.text()+"\n")
	if r.ContentLength != 0 {
		failure.Header.Set("Connection", "close")
	}
	return failure, nil
}

// vet makes a server's reply fit to pass on.
func (e *exchange) vet(r *http.Request, reply *http.Response) error {
	if reply.StatusCode == http.StatusSwitchingProtocols {
		if _, ok := reply.Body.(socket); !ok || r.Header["Upgrade"] == nil {
			return errors.New("the server switched protocols unasked")
		}
		return nil
	}
	if dropHopHeaders(reply.Header); e.uploading.Load() {
		// To reuse the connection, net/http would first discard the rest of the upload, which the server may still want.
		reply.Header.Set("Connection", "close")
	}
	body := &download{Reader: reply.Body, Closer: reply.Body, exchange: e, unsized: reply.ContentLength < 0}
	if reply.Body = body; e.mask == nil {
		return nil
	}
	body.Reader = e.mask.Reader(body.Reader)
	return e.hideSecrets(reply)
}

// An upload counts a request's body.
type upload struct {
	io.ReadCloser
	exchange *exchange
}

func (u upload) Read(p []byte) (int, error) {
	n, err := u.ReadCloser.Read(p)
	if u.exchange.countSent(int64(n)); errors.Is(err, io.EOF) {
		u.exchange.uploading.Store(false)
	}
	return n, err
}

// A download is a reply's body on its way to the client.
type download struct {
	io.Reader
	io.Closer
	exchange *exchange
	unsized  bool
	to       io.Writer
}

// WriteTo takes over goproxy's copy, which only logs a failure and would then end the reply as if it were whole.
func (d *download) WriteTo(w io.Writer) (int64, error) {
	if d.to = w; d.unsized {
		_, _ = d.Write(nil) // sends the head; a failure comes again with the body
	}
	n, err := relay.Copy(d, d.Reader)
	if err != nil {
		d.exchange.cut(problem{failure: "the reply was cut short: " + d.exchange.mask.Text(err.Error())})
	}
	return n, err
}

// Write passes on a reply of unknown length as it comes, since it may be a stream of events.
func (d *download) Write(p []byte) (int, error) {
	n, err := d.to.Write(p)
	d.exchange.countReceived(int64(n))
	if flusher, ok := d.to.(http.Flusher); ok && d.unsized {
		flusher.Flush()
	}
	return n, err
}
