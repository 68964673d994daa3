package served

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3filter"

	"code-browser/e2e/harness"
)

// A proxy stands between the clients and the server. When the test ends, it fails that for all that broke the contract.
type proxy struct {
	url       string
	transport *http.Transport

	mu       sync.Mutex
	target   *url.URL // nil while the server cannot be reached
	conns    map[net.Conn]bool
	breaches []error
}

func newProxy(t harness.T) *proxy {
	t.Helper()
	if _, err := Contract(); err != nil {
		t.Fatalf("%v", err)
	}
	p := &proxy{transport: &http.Transport{DisableKeepAlives: true}, conns: map[net.Conn]bool{}}
	server := httptest.NewUnstartedServer(p)
	server.Config.ConnState = p.track
	server.Start()
	p.url = server.URL
	t.Cleanup(func() {
		p.cut()
		server.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		if err := errors.Join(p.breaches...); err != nil {
			t.Fatalf("the OpenAPI file does not hold:\n%v", err)
		}
	})
	return p
}

// track keeps a connection that has become a WebSocket, since net/http then forgets it.
func (p *proxy) track(conn net.Conn, state http.ConnState) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conns[conn] = true; state == http.StateClosed {
		delete(p.conns, conn)
	}
}

func (p *proxy) cut() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for conn := range p.conns {
		conn.Close()
	}
	clear(p.conns)
}

func (p *proxy) aim(address string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.target = nil; address != "" {
		p.target, _ = url.Parse(address) // the server printed it
	}
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	target := p.target
	p.mu.Unlock()
	body, err := io.ReadAll(r.Body)
	if target == nil || err != nil {
		panic(http.ErrAbortHandler)
	}
	input, wrong := judgeRequest(r, body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	(&httputil.ReverseProxy{
		Transport:    p.transport,
		ErrorLog:     log.New(io.Discard, "", 0),
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(target) },
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
		ModifyResponse: func(reply *http.Response) error {
			var body []byte
			if reply.StatusCode != http.StatusSwitchingProtocols {
				if body, err = io.ReadAll(reply.Body); err != nil {
					return err
				}
				reply.Body.Close()
				reply.Body = io.NopCloser(bytes.NewReader(body))
			}
			p.note(r, judgeReply(input, wrong, reply, body))
			return nil
		},
	}).ServeHTTP(w, r)
}

func (p *proxy) note(r *http.Request, breach error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if breach != nil {
		p.breaches = append(p.breaches, fmt.Errorf("%s %s: %.1000s", r.Method, r.URL, breach.Error()))
	}
}

// judgeRequest returns no input for a route that the file lacks.
func judgeRequest(r *http.Request, body []byte) (*openapi3filter.RequestValidationInput, error) {
	contract, _ := Contract()
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	route, params, err := contract.router.FindRoute(r)
	if err != nil {
		return nil, err
	}
	input := &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: &openapi3filter.Options{
		AuthenticationFunc: func(_ context.Context, in *openapi3filter.AuthenticationInput) error {
			if scheme, _, _ := strings.Cut(r.Header.Get("Authorization"), " "); !strings.EqualFold(scheme, "Bearer") {
				return in.NewError(errors.New("there is no token"))
			}
			return nil
		},
	}}
	return input, openapi3filter.ValidateRequest(r.Context(), input)
}

func judgeReply(input *openapi3filter.RequestValidationInput, wrong error, reply *http.Response, body []byte) error {
	switch {
	case wrong != nil && reply.StatusCode/100 != 4:
		return fmt.Errorf("the answer was %s, to a request that is not allowed: %w", reply.Status, wrong)
	case input == nil:
		return nil
	case reply.StatusCode < http.StatusBadRequest && input.Route.Operation.Responses.Status(reply.StatusCode) == nil:
		return fmt.Errorf("%s is none of its answers", reply.Status)
	}
	return openapi3filter.ValidateResponse(context.Background(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: reply.StatusCode, Header: reply.Header, Body: io.NopCloser(bytes.NewReader(body)),
		Options: &openapi3filter.Options{IncludeResponseStatus: true},
	})
}
