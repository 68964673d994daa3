// Package preview shows a sandbox's web servers to the user's browser. Each port of each sandbox has a name of its own
// directly under localhost, so that a browser takes every preview for a different site.
package preview

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// maxHead bounds the head of a request and of a reply.
	maxHead  = 1 << 20
	headTime = 30 * time.Second
	idleTime = 2 * time.Minute
)

// quiet drops what net/http would log. A sandbox could fill the log, and the browser is told of each failure anyway.
var quiet = log.New(io.Discard, "", 0)

// A Sandbox is what previews lead to.
type Sandbox interface {
	// Dial joins the streams to a port, until either end closes.
	Dial(ctx context.Context, port uint16, streams wire.Streams) error
	Ports(ctx context.Context) (api.SandboxPorts, error)
	// Use keeps it from being idle until ctx ends.
	Use(ctx context.Context)
}

// A Server answers for every preview. It listens only once there has been one.
type Server struct {
	ctx context.Context

	mu    sync.Mutex
	bound map[uint16]int   // the port that is listened on, by the one that was asked for
	sites map[string]*site // by name
}

// NewServer returns a server that lasts as long as ctx.
func NewServer(ctx context.Context) *Server {
	return &Server{ctx: ctx, bound: map[uint16]int{}, sites: map[string]*site{}}
}

// Add makes a preview of a sandbox's port, until ctx ends, and returns its address. That has the port local, or if
// local is 0 one that was free.
func (s *Server) Add(ctx context.Context, sandbox Sandbox, port, local uint16) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bound[local] == 0 {
		listeners, err := listen(local)
		if err != nil {
			return "", err
		}
		s.serve(listeners)
		s.bound[local] = listeners[0].Addr().(*net.TCPAddr).Port
	}
	name := fmt.Sprintf("%d-%s.localhost", port, strings.ToLower(rand.Text()))
	s.sites[name] = newSite(ctx, sandbox, port)
	context.AfterFunc(ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sites, name)
	})
	return fmt.Sprintf("http://%s:%d/", name, s.bound[local]), nil
}

func (s *Server) serve(listeners []net.Listener) {
	server := &http.Server{Handler: s, MaxHeaderBytes: maxHead, ReadHeaderTimeout: headTime, IdleTimeout: idleTime, ErrorLog: quiet}
	context.AfterFunc(s.ctx, func() { server.Close() })
	for _, l := range listeners {
		go server.Serve(l) //nolint:errcheck // it ends when it is closed
	}
}

// listen takes one port on both loopback addresses. A browser tries either, and would give a preview's name to whoever
// had the other.
func listen(port uint16) ([]net.Listener, error) {
	const attempts = 20
	for attempt := 1; ; attempt++ {
		four, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", port))
		if err != nil {
			return nil, cannotListen(err)
		}
		six, err := net.Listen("tcp6", fmt.Sprint("[::1]:", four.Addr().(*net.TCPAddr).Port))
		switch {
		case err == nil:
			return []net.Listener{four, six}, nil
		case errors.Is(err, syscall.EADDRNOTAVAIL), errors.Is(err, syscall.EAFNOSUPPORT): // the machine has no IPv6
			return []net.Listener{four}, nil
		}
		if four.Close(); port != 0 || attempt == attempts {
			return nil, cannotListen(err)
		}
	}
}

func cannotListen(err error) error {
	return wire.Errorf(wire.Unavailable, "cannot serve previews: %v; sandbox.preview_port chooses the port, and 0 takes any", err)
}

// ServeHTTP goes by the name in Host and not by its port, which a tunnel may have changed.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name, _, _ := strings.Cut(strings.ToLower(r.Host), ":")
	s.mu.Lock()
	site := s.sites[name]
	s.mu.Unlock()
	switch {
	case site == nil || site.ctx.Err() != nil:
		ended.write(w, r)
	case !admits(r):
		foreignPage.write(w, r)
	default:
		site.ServeHTTP(w, r)
	}
}
