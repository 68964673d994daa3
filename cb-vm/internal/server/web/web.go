// Package web is the server's REST API.
package web

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/rest"
)

// A Server is an http.Handler. Every route must be in lib/rest/openapi.yaml.
type Server struct {
	fleet   *fleet.Fleet
	metrics *Metrics
	mux     *http.ServeMux
	// methods holds those of each path.
	methods map[string][]string
	active  sync.WaitGroup

	mu     sync.Mutex
	shares map[state.Owner]share
}

// A Call is a request, and who made it.
type Call struct {
	*http.Request
	// Owner is empty on a route that needs no token.
	Owner state.Owner
}

// A Handler answers a call, unless it returns an error. That is sent as a problem.
type Handler func(http.ResponseWriter, Call) error

// New returns the API of a fleet.
func New(f *fleet.Fleet, metrics *Metrics) *Server {
	s := &Server{fleet: f, metrics: metrics, mux: http.NewServeMux(), methods: map[string][]string{}, shares: map[state.Owner]share{}}
	metrics.watch(f)
	s.mux.Handle("/", s.adapt("unknown", func(http.ResponseWriter, Call) error {
		return rest.NotFound.Errorf("there is no such path; see /v1/openapi.yaml")
	}))
	s.handleOpenly("GET /v1/health", s.health)
	s.handleOpenly("GET /v1/openapi.yaml", describe)
	s.Handle("GET /metrics", metrics.serve)
	s.Handle("GET /v1/host", s.host)
	s.Handle("GET /v1/layers/{layer}", s.getLayer)
	s.Handle("PUT /v1/layers/{layer}", s.putLayer)
	s.Handle("GET /v1/sandboxes", s.list)
	s.Handle("POST /v1/sandboxes", s.create)
	s.Handle("GET /v1/sandboxes/{sandbox}", s.get)
	s.Handle("PATCH /v1/sandboxes/{sandbox}", s.change)
	s.Handle("POST /v1/sandboxes/{sandbox}/mounts", s.Using(s.mount))
	s.Handle("POST /v1/sandboxes/{sandbox}/exec", s.Using(run))
	s.Handle("GET /v1/sandboxes/{sandbox}/exec", s.Using(exec))
	s.Handle("GET /v1/sandboxes/{sandbox}/pipe", s.Using(pipe))
	s.Handle("GET /v1/sandboxes/{sandbox}/ports/{port}", s.Using(dial))
	s.Handle("GET /v1/sandboxes/{sandbox}/link", s.Using(link))
	return s
}

// Handle adds a route that needs a token. The pattern is "METHOD /path", as for http.ServeMux.
func (s *Server) Handle(pattern string, h Handler) { s.handleOpenly(pattern, s.guard(h)) }

func (s *Server) handleOpenly(pattern string, h Handler) {
	method, path, _ := strings.Cut(pattern, " ")
	if s.methods[path] == nil {
		s.mux.Handle(path, s.adapt(path, func(w http.ResponseWriter, _ Call) error {
			allowed := strings.Join(s.methods[path], ", ")
			w.Header().Set("Allow", allowed)
			return rest.WrongMethod.Errorf("%s takes %s", path, allowed)
		}))
	}
	s.methods[path] = append(s.methods[path], method)
	s.mux.Handle(pattern, s.adapt(pattern, h))
}

// Routes returns the methods of each path.
func (s *Server) Routes() map[string][]string { return s.methods }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Wait returns when every call has ended. Unlike http.Server's, it counts WebSockets.
func (s *Server) Wait() { s.active.Wait() }

func (s *Server) adapt(route string, h Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.active.Add(1)
		defer s.active.Done()
		if r.ContentLength != 0 {
			// Before it answers, net/http waits for a body that the handler has not read, even one that came with no token.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(bodyTime)) // fails only if the client has gone
		}
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		reply := &recorder{ResponseWriter: w, status: http.StatusOK, began: time.Now()}
		defer s.metrics.answered(route, reply)
		err := h(reply, Call{Request: r})
		if err == nil {
			return
		}
		if r.Context().Err() != nil {
			err = rest.Unavailable.Errorf("the request was cut short: %v", context.Cause(r.Context()))
		}
		problem := rest.ProblemOf(err)
		if problem.Type == rest.Internal {
			slog.Error("a request failed", "route", route, "error", err)
		}
		if send(reply, problem.Status, rest.ProblemMedia, problem); r.Method == http.MethodPut {
			linger(w, r)
		}
	}
}

// Using gives a handler the machine of the running sandbox that the path names.
func (s *Server) Using(h func(http.ResponseWriter, Call, *fleet.Machine) error) Handler {
	return func(w http.ResponseWriter, c Call) error {
		m, done, err := s.fleet.Use(c.Context(), c.Owner, c.PathValue("sandbox"))
		if err != nil {
			return err
		}
		defer done()
		return h(w, c, m)
	}
}
