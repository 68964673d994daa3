// Package upstream asks a registry on a client's behalf, and follows its redirects without the client's credentials.
package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	// DefaultStall is how long a registry may send nothing while it is being waited for.
	DefaultStall = 30 * time.Second
	maxRedirects = 10
)

// ErrStalled is the error of a request, or of a body, that was dropped for its silence.
var ErrStalled = errors.New("the registry stalled")

// A Registry is a server and the means to reach it.
type Registry struct {
	Scheme, Host string
	// Transport decides which hosts may be reached, the registry's own and those that it redirects to.
	Transport http.RoundTripper
	// Stall replaces DefaultStall, if it is set.
	Stall time.Duration
}

// A Request is for something at a registry.
type Request struct {
	Method, Path, Query string
	// Header is the client's. Only what says who it is and what it accepts is passed on.
	Header http.Header
	Range  string
}

// A Reply is the answer at the end of the redirects.
type Reply struct {
	*http.Response
	// Elsewhere names the server that gave it, unless that is the registry.
	Elsewhere string
}

// Ask sends a request. The time between reads of the reply's body is the caller's, and never counts as a stall.
func (r Registry) Ask(ctx context.Context, request Request) (Reply, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	w := &watched{ctx: ctx, cancel: cancel, patience: cmp.Or(r.Stall, DefaultStall)}
	w.timer = time.AfterFunc(w.patience, func() { cancel(fmt.Errorf("%w: it sent nothing for %s", ErrStalled, w.patience)) })
	defer w.timer.Stop()
	reply, err := r.follow(w, request)
	if err != nil {
		defer cancel(nil)
		return Reply{}, cmp.Or(context.Cause(ctx), err)
	}
	w.body, reply.Body = reply.Body, w
	return reply, nil
}

// follow does the work of http.Client, which would give credentials to a subdomain and put signed URLs in its errors.
func (r Registry) follow(w *watched, request Request) (Reply, error) {
	address := &url.URL{Scheme: r.Scheme, Host: r.Host, Path: request.Path, RawQuery: request.Query}
	header := http.Header{"Accept-Encoding": {"identity"}}
	for _, name := range []string{"Accept", "Authorization", "User-Agent"} {
		header[name] = request.Header[name]
	}
	if request.Range != "" {
		header.Set("Range", request.Range)
	}
	var elsewhere string
	for range maxRedirects + 1 {
		w.timer.Reset(w.patience)
		hop := &http.Request{Method: request.Method, URL: address, Header: header.Clone()}
		reply, err := r.Transport.RoundTrip(hop.WithContext(w.ctx))
		if err != nil {
			return Reply{}, fmt.Errorf("cannot reach %s: %w", address.Host, err)
		}
		location := reply.Header.Get("Location")
		if reply.StatusCode/100 != 3 || location == "" {
			return Reply{reply, elsewhere}, nil
		}
		_, _ = io.CopyN(io.Discard, reply.Body, 4<<10) // so that the connection can be used again
		reply.Body.Close()
		next, err := address.Parse(location)
		if err != nil || next.Host == "" || next.Scheme != "https" && next.Scheme != address.Scheme {
			return Reply{}, fmt.Errorf("%s redirects to something that is no HTTPS address", address.Host)
		}
		// Once the registry has been left, not even a way back to it brings the credentials along.
		if address = next; elsewhere != "" || !r.is(next) {
			elsewhere = next.Host
			header.Del("Authorization")
		}
	}
	return Reply{}, fmt.Errorf("%s redirects more than %d times, which is the limit", r.Host, maxRedirects)
}

// is reports whether an address is the registry's own, in any spelling of its name and port.
func (r Registry) is(address *url.URL) bool {
	own, err := TargetOf(&url.URL{Scheme: r.Scheme, Host: r.Host})
	other, otherErr := TargetOf(address)
	return err == nil && otherErr == nil && address.Scheme == r.Scheme && other == own
}

// A watched is a body that fails if one read takes too long.
type watched struct {
	body     io.ReadCloser
	ctx      context.Context
	cancel   context.CancelCauseFunc
	timer    *time.Timer
	patience time.Duration
}

func (w *watched) Read(p []byte) (int, error) {
	w.timer.Reset(w.patience)
	defer w.timer.Stop()
	n, err := w.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = cmp.Or(context.Cause(w.ctx), fmt.Errorf("the registry's reply was cut short: %w", err))
	}
	return n, err
}

func (w *watched) Close() error {
	defer w.cancel(nil)
	return w.body.Close()
}
