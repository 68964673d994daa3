package standin

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/authority"
)

// Sibling is a second private repository of a Forge. Token and the App can reach it too.
const Sibling = "acme/vault"

// A Forge is the part of GitHub that a dev box meets, over TLS: private repositories that take pushes, a GitHub App
// that is installed on them all, and the opening of pull requests.
type Forge struct {
	// Host is its name and port, which a proxy needs as a private exception. CAFile holds the certificate to trust.
	Host, CAFile string
	// AppKeyFile holds the private key of the App whose id is AppID.
	AppKeyFile string

	t      harness.T
	git    string
	root   string
	mu     sync.Mutex
	life   time.Duration
	minted []Minted
	opened []Opened
}

// Opened is a pull request that a Forge was asked for.
type Opened struct {
	Head, Base, Title, Body string
	Draft                   bool
}

// NewForge serves copies of a repository as Project and Sibling until the test ends.
func NewForge(t harness.T, repo *harness.Repo) *Forge {
	t.Helper()
	const name = "forge.localhost"
	f := &Forge{t: t, root: harness.TempDir(t), life: time.Hour}
	var err error
	f.git, err = exec.LookPath("git")
	f.check(err)
	for _, project := range []string{Project, Sibling} {
		repo.Git("clone", "--quiet", "--bare", "--no-hardlinks", "--config", "http.receivepack=true", ".", f.Dir(project))
	}
	signer := authority.New(func() (string, error) { return f.root, nil })
	root, err := signer.Root([]string{name})
	f.check(err)
	leaf, err := signer.Leaf(name)
	f.check(err)
	f.CAFile, f.AppKeyFile = filepath.Join(f.root, "ca.pem"), filepath.Join(f.root, "app.pem")
	f.check(os.WriteFile(f.CAFile, root, 0o644))
	f.check(os.WriteFile(f.AppKeyFile, appKeyPEM(), 0o600))

	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v3/repos/{owner}/{name}/installation", f.findInstallation)
	mux.HandleFunc("POST /api/v3/app/installations/{id}/access_tokens", f.mint)
	mux.HandleFunc("GET /api/v3/repos/{owner}/{name}", f.describe)
	mux.HandleFunc("POST /api/v3/repos/{owner}/{name}/pulls", f.openPull)
	mux.HandleFunc("/acme/{name}/", f.serveGit)
	server := httptest.NewUnstartedServer(mux)
	server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{*leaf}}, log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	f.Host = fmt.Sprint(name, ":", server.Listener.Addr().(*net.TCPAddr).Port)
	return f
}

func (f *Forge) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("%v", err)
	}
}

// URL returns where git finds a project.
func (f *Forge) URL(project string) string { return "https://" + f.Host + "/" + project }

// Dir returns a project's bare repository.
func (f *Forge) Dir(project string) string { return filepath.Join(f.root, project+".git") }

// Branch returns the commit of one of Project's branches, or "" if there is no such branch.
func (f *Forge) Branch(name string) string {
	out, _ := exec.Command(f.git, "--git-dir", f.Dir(Project), "rev-parse", "--quiet", "--verify", "refs/heads/"+name).Output()
	return strings.TrimSpace(string(out))
}

// Opened lists the pull requests. The first has the number 1.
func (f *Forge) Opened() []Opened {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.opened)
}

func answer[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may have been killed
}

// refuse repeats what it was sent, as a careless server might.
func refuse(w http.ResponseWriter, r *http.Request, status int, message string) {
	answer(w, status, map[string]string{"message": message + " (" + r.Header.Get("Authorization") + ")"})
}

func projectOf(r *http.Request) string { return r.PathValue("owner") + "/" + r.PathValue("name") }

func bearer(r *http.Request) string {
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}

func (f *Forge) serveGit(w http.ResponseWriter, r *http.Request) {
	project, level := "acme/"+strings.TrimSuffix(r.PathValue("name"), ".git"), "read"
	if strings.HasSuffix(r.RequestURI, "git-receive-pack") {
		level = "write"
	}
	_, password, _ := r.BasicAuth()
	if !f.permits(password, project, "contents", level) {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token: "+password, http.StatusUnauthorized)
		return
	}
	// CGI cannot take a body of unknown length, which is how git sends a large push.
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	w.Header().Set("X-Repeated-Token", password)
	backend := cgi.Handler{Path: f.git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + f.root, "GIT_HTTP_EXPORT_ALL=1"}}
	backend.ServeHTTP(w, r)
}

func (f *Forge) describe(w http.ResponseWriter, r *http.Request) {
	if !f.permits(bearer(r), projectOf(r), "metadata", "read") {
		refuse(w, r, http.StatusNotFound, "Not Found")
		return
	}
	answer(w, http.StatusOK, map[string]string{"full_name": projectOf(r), "default_branch": "main"})
}

func (f *Forge) openPull(w http.ResponseWriter, r *http.Request) {
	var pull Opened
	token := bearer(r)
	if projectOf(r) != Project || !f.permits(token, Project, "pull_requests", "write") || !f.permits(token, Project, "contents", "read") {
		refuse(w, r, http.StatusForbidden, "Resource not accessible by integration")
		return
	}
	invalid := func(field, code, message string) {
		type detail = map[string]string
		answer(w, http.StatusUnprocessableEntity, struct {
			Message string   `json:"message"`
			Errors  []detail `json:"errors"`
		}{"Validation Failed", []detail{{"resource": "PullRequest", "field": field, "code": code, "message": message}}})
	}
	err := json.NewDecoder(r.Body).Decode(&pull)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case err != nil || pull.Title == "":
		invalid("title", "missing_field", "")
	case f.Branch(pull.Head) == "":
		invalid("head", "invalid", "")
	case f.Branch(pull.Base) == "":
		invalid("base", "invalid", "")
	case slices.ContainsFunc(f.opened, func(o Opened) bool { return o.Head == pull.Head && o.Base == pull.Base }):
		invalid("", "custom", "A pull request already exists for acme:"+pull.Head+".")
	default:
		f.opened = append(f.opened, pull)
		answer(w, http.StatusCreated, struct {
			Number int    `json:"number"`
			URL    string `json:"html_url"`
		}{len(f.opened), fmt.Sprint(f.URL(Project), "/pull/", len(f.opened))})
	}
}
