// Package standin is a stand-in for GitHub Enterprise Server on loopback, for tests. It serves a real repository over
// git's protocol, keeps pull requests, executes GraphQL against them, and misbehaves on request in the ways that the
// real service is documented or reported to.
package standin

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"

	"github.com/vektah/gqlparser/v2/ast"

	"code-browser/e2e/harness"
)

// The one repository, and the account that the token belongs to.
const (
	Project = "acme/shop"
	Account = "reviewer"
	Token   = "ghp_standInTokenThatMustNeverLeak0123456789"
)

// A Server is the stand-in. Its exported fields, and those of its pull requests, are read and set inside With.
type Server struct {
	// URL is its origin.
	URL string
	Quirks
	// Intercept, if set, decides what becomes of each request. It runs before the request has any effect.
	Intercept func(Request) Fault
	// Schema, if set, is what every request must conform to. One that does not fails the test.
	Schema *ast.Schema
	// Requests lists those that have come with the token.
	Requests []Request

	t      harness.T
	repo   *harness.Repo
	mu     sync.Mutex
	pulls  []*Pull
	nextID int
	wrong  []string
}

// An Outside is one of the things that GitHub is reported to do with a comment on a line that is in none of its hunks.
type Outside string

// The reports.
const (
	NullThread      Outside = "null thread"
	NeverShown      Outside = "never shown"
	DroppedAtSubmit Outside = "dropped at submit"
	Accepted        Outside = "accepted"
)

// Quirks are the ways in which servers differ.
type Quirks struct {
	// Outside defaults to NullThread. With NoContext, hunks are narrower than a client will expect.
	Outside   Outside
	NoContext bool
	// HugeDiff refuses every comment on lines, and Old rejects the field subjectType.
	HugeDiff, Old bool
	// NoChecks refuses the checks, and NoResolving refuses resolves, as for a token with few rights.
	NoChecks, NoResolving bool
	// MaxPage, if set, is the largest page that is answered before the gateway gives up.
	MaxPage int
}

// A Request is one GraphQL operation.
type Request struct {
	Operation string
	Mutation  bool
	Variables map[string]any
}

// A Fault is what goes wrong with a request. The zero value is nothing.
type Fault struct {
	// Lands lets the request take effect, though the answer is another.
	Lands bool
	// Then runs after that, before anything is answered, and outside With.
	Then func()
	// Drop closes the connection. Otherwise, a Status replaces the answer.
	Drop   bool
	Status int
	Header http.Header
	Body   string
}

// New serves a repository as Project until the test ends.
func New(t harness.T, repo *harness.Repo) *Server {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatalf("%v", err)
	}
	s := &Server{t: t, repo: repo}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /api/graphql", s.serve)
	mux.Handle("/"+Project+"/", &cgi.Handler{Path: git, Root: "/" + Project, Args: []string{
		"-c", "uploadpack.allowFilter=true", "-c", "uploadpack.allowAnySHA1InWant=true", "http-backend",
	}, Env: []string{"GIT_PROJECT_ROOT=" + repo.Dir, "GIT_HTTP_EXPORT_ALL=1"}})
	server := httptest.NewServer(mux)
	s.URL = server.URL
	t.Cleanup(func() {
		if server.Close(); len(s.wrong) > 0 {
			t.Fatalf("the stand-in was sent bad requests:\n%s", strings.Join(s.wrong, "\n"))
		}
	})
	return s
}

// Host returns the server's address and port.
func (s *Server) Host() string { return strings.TrimPrefix(s.URL, "http://") }

// CloneURL returns where git finds the repository.
func (s *Server) CloneURL() string { return s.URL + "/" + Project }

// With runs f while no request is being answered.
func (s *Server) With(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	f()
}

func (s *Server) newID(kind string) string {
	s.nextID++
	return fmt.Sprint(kind, "_", s.nextID)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	if r.Header.Get("Authorization") != "token "+Token {
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"message":"Bad credentials: %s"}`, r.Header.Get("Authorization"))
		return
	}
	var posted struct {
		Query, OperationName string
		Variables            map[string]any
	}
	if err := json.NewDecoder(r.Body).Decode(&posted); err != nil {
		return // the client has been killed
	}
	request := Request{posted.OperationName, strings.HasPrefix(posted.Query, "mutation"), posted.Variables}
	var fault Fault
	var answer []byte
	s.With(func() {
		if s.Requests = append(s.Requests, request); s.Intercept != nil {
			fault = s.Intercept(request)
		}
		if size, _ := request.Variables["size"].(float64); s.MaxPage > 0 && int(size) > s.MaxPage {
			fault = Fault{Status: http.StatusGatewayTimeout, Body: `{"message":"We couldn't respond to your request in time."}`}
		}
		if fault.Lands || !fault.Drop && fault.Status == 0 {
			answer, _ = json.Marshal(s.execute(posted.Query, posted.Variables)) // maps of plain values always can be
		}
	})
	if fault.Then != nil {
		fault.Then()
	}
	maps.Copy(w.Header(), fault.Header)
	switch {
	case fault.Drop:
		panic(http.ErrAbortHandler)
	case fault.Status != 0:
		w.WriteHeader(fault.Status)
		answer = []byte(fault.Body)
	}
	_, _ = w.Write(answer) // the client may have been killed
}
