package gittest

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
)

// A Host serves a repository on loopback, through git http-backend.
type Host struct {
	URL string
	// Requests counts every request, and Packs the fetches: the answers that hold objects.
	Requests, Packs atomic.Int32

	server   *httptest.Server
	backend  http.Handler
	login    atomic.Pointer[[2]string]
	mischief atomic.Pointer[func(*http.Request)]
}

// Serve starts a host that lasts as long as the test.
func (r *Repo) Serve() *Host {
	r.t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		r.t.Fatal(err)
	}
	r.Git("config", "uploadpack.allowFilter", "true")
	h := &Host{backend: &cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{
		"GIT_PROJECT_ROOT=" + filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
	}}}
	h.server = httptest.NewServer(h)
	h.URL = h.server.URL + "/" + filepath.Base(r.Dir)
	r.t.Cleanup(h.Close)
	return h
}

// Close takes the host off the network.
func (h *Host) Close() { h.server.Close() }

// Require makes the host refuse any other credentials.
func (h *Host) Require(user, password string) { h.login.Store(&[2]string{user, password}) }

// MidPack makes the host call f when it has sent half of an answer with objects. To die there, f panics with
// http.ErrAbortHandler. A nil f ends the mischief.
func (h *Host) MidPack(f func(*http.Request)) { h.mischief.Store(&f) }

func (h *Host) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.Requests.Add(1)
	if user, password, _ := r.BasicAuth(); h.login.Load() != nil && *h.login.Load() != [2]string{user, password} {
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	request, _ := io.ReadAll(r.Body) // CGI takes no chunked body; one that is cut short makes git fail
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(request)), int64(len(request)), nil
	answer := httptest.NewRecorder()
	h.backend.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	if body := answer.Body; bytes.Contains(body.Bytes(), []byte("packfile\n")) {
		h.Packs.Add(1)
		if f := h.mischief.Load(); f != nil && *f != nil {
			_, _ = w.Write(body.Next(body.Len() / 2))
			_ = http.NewResponseController(w).Flush()
			(*f)(r)
		}
	}
	_, _ = answer.Body.WriteTo(w)
}
