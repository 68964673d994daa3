// Package served runs cb-vm serve for a test, behind a proxy that holds every request and reply to the OpenAPI file.
//
//	server := served.New(t).Configure("[sandbox]", "memory_mib = 400").Start("--max-machines", "2")
//	alice := server.User("alice")
//	sandbox, err := alice.Client.Create(ctx, rest.CreateSandbox{})
//	alice.Join(home) // cb in that home now uses the server
package served

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/rest"
)

var listening = regexp.MustCompile(`listening on (\S+);`)

// A Server is a machine with a home of its own, on which cb-vm serve can be started and killed.
type Server struct {
	// Home may be given more variables before Start.
	Home *harness.Home
	// URL leads through the proxy, and stays the same over restarts. Direct is the running server's own.
	URL, Direct string

	t     harness.T
	proxy *proxy
	args  []string
	cmd   *exec.Cmd
}

// New returns a server that is not running yet. It will use the namespace provider, with a proxy that allows nothing.
func New(t harness.T) *Server {
	t.Helper()
	s := &Server{Home: harness.NewHome(t).With("CB_GUEST=" + os.Getenv("CB_GUEST")), t: t, proxy: newProxy(t)}
	s.URL = s.proxy.url
	t.Cleanup(func() {
		if s.cmd != nil {
			s.Stop()
		}
	})
	return s.Configure("egress.presets = []")
}

func (s *Server) must(err error) {
	if s.t.Helper(); err != nil {
		s.t.Fatalf("%v", err)
	}
}

// Configure replaces the settings with some lines.
func (s *Server) Configure(lines ...string) *Server {
	s.t.Helper()
	s.must(os.WriteFile(filepath.Join(s.Home.Dir, "config.toml"), []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return s
}

// Start returns once the server listens. With no flags, it has those of the last start.
func (s *Server) Start(flags ...string) *Server {
	s.t.Helper()
	if len(flags) > 0 {
		s.args = flags
	}
	log, err := os.Create(filepath.Join(s.Home.Dir, "serve.log"))
	s.must(err)
	defer log.Close()
	s.cmd = s.Home.Command("cb-vm", append([]string{"serve", "--listen", "127.0.0.1:0", "--provider", "namespace"}, s.args...)...)
	s.cmd.Stdout, s.cmd.Stderr = log, log
	s.must(s.cmd.Start())
	harness.Eventually(s.t, "the server to listen", func() bool { return strings.Contains(s.Log(), "cb-vm: ") })
	found := listening.FindStringSubmatch(s.Log())
	if found == nil {
		s.Kill()
		s.t.Fatalf("the server did not start: %s", s.Log())
	}
	s.Direct = found[1]
	s.proxy.aim(s.Direct)
	return s
}

// Log returns what the server has printed since it last started.
func (s *Server) Log() string {
	text, _ := os.ReadFile(filepath.Join(s.Home.Dir, "serve.log"))
	return string(text)
}

// PID is that of the running server.
func (s *Server) PID() int { return s.cmd.Process.Pid }

// Stop ends the server in good order.
func (s *Server) Stop() {
	s.t.Helper()
	process := s.cmd.Process
	defer time.AfterFunc(harness.Patience, func() { _ = process.Signal(syscall.SIGQUIT) }).Stop()
	if err := s.end(syscall.SIGTERM); err != nil {
		s.t.Fatalf("the server ended with %v:\n%s", err, s.Log())
	}
}

// Kill ends the server with SIGKILL.
func (s *Server) Kill() { _ = s.end(syscall.SIGKILL) }

func (s *Server) end(signal syscall.Signal) error {
	cmd := s.cmd
	s.cmd = nil
	s.proxy.aim("")
	_ = cmd.Process.Signal(signal) // Wait says if it had ended
	return cmd.Wait()
}

// Unplug drops every connection through the proxy, and each new one until the function is called.
func (s *Server) Unplug() (plug func()) {
	s.proxy.aim("")
	s.proxy.cut()
	return func() { s.proxy.aim(s.Direct) }
}

// A User has a token.
type User struct {
	Token string
	// TokenFile holds it.
	TokenFile string
	Client    *rest.Client
}

// User makes a token.
func (s *Server) User(name string) User {
	s.t.Helper()
	u := User{Token: strings.TrimSpace(s.Home.Output("cb-vm", "serve", "token", "create", name)), TokenFile: filepath.Join(harness.TempDir(s.t), "token")}
	s.must(os.WriteFile(u.TokenFile, []byte(u.Token+"\n"), 0o600))
	u.Client = rest.NewClient(s.URL, u.Token, nil)
	return u
}

// Join points a home's settings at the server.
func (u User) Join(home *harness.Home) {
	home.Output("cb", "config", "set", "remote.url", u.Client.URL)
	home.Output("cb", "config", "set", "remote.token_file", u.TokenFile)
}
