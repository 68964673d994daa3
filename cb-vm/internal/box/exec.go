package box

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Exec runs a command whose tools have been mounted. It leaves the timeout to the caller.
func (b *Box) Exec(ctx context.Context, command api.SandboxCommand, streams wire.Streams) (agent.Exit, error) {
	return b.execAs(ctx, command, streams, false)
}

// ExecAsRoot is Exec with every privilege that a VM has, and its whole file system to write.
func (b *Box) ExecAsRoot(ctx context.Context, command api.SandboxCommand, streams wire.Streams) (agent.Exit, error) {
	return b.execAs(ctx, command, streams, true)
}

func (b *Box) execAs(ctx context.Context, command api.SandboxCommand, streams wire.Streams, root bool) (agent.Exit, error) {
	defer b.watch.during(b.machine.Police)()
	spelled := b.spell(command)
	spelled.Root = root
	exit, err := agent.Exec.Call(ctx, &b.client, spelled, streams)
	exit.NotRun = fmt.Sprintf("%.*s", maxMessage, exit.NotRun)
	if err == nil && (exit.Code < 0 || exit.Code > 255) {
		err = fmt.Errorf("the agent gave the impossible exit code %d", exit.Code)
	}
	return exit, foreign(err)
}

const terminalType = "xterm-256color"

func toolFolders(command api.SandboxCommand) (dirs []string) {
	for _, tool := range command.Tools {
		dirs = append(dirs, path.Join(api.SandboxTools, tool, "bin"))
	}
	return dirs
}

// environment owes nothing to the host's.
func environment(system, configured []string, command api.SandboxCommand) []string {
	dirs := slices.Concat(toolFolders(command), []string{api.SandboxHome + "/.local/bin"}, system, []string{api.SandboxHome + "/go/bin"})
	env := []string{
		"HOME=" + api.SandboxHome, "USER=cb", "LOGNAME=cb", "SHELL=/bin/sh", "LANG=C.UTF-8", "PATH=" + strings.Join(dirs, ":"),
		"NODE_USE_ENV_PROXY=1",
	}
	set := func(value string, names ...string) {
		for _, name := range names {
			env = append(env, name+"="+value)
		}
	}
	set("http://"+agent.ProxyAddress, "HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
	set("localhost,127.0.0.1,::1", "NO_PROXY", "no_proxy")
	set(agent.RootsFile,
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT", "REQUESTS_CA_BUNDLE", "CARGO_HTTP_CAINFO")
	if command.Terminal != nil {
		set(terminalType, "TERM")
	}
	for _, pair := range slices.Concat(configured, command.Env) {
		name, _, _ := strings.Cut(pair, "=")
		env = append(slices.DeleteFunc(env, func(old string) bool { return strings.HasPrefix(old, name+"=") }), pair)
	}
	return env
}

// Variables returns the sorted names of what a command's environment has from the user.
func (b *Box) Variables(command api.SandboxCommand) (names []string) {
	for _, pair := range slices.Concat(b.config.Env, command.Env) {
		name, _, _ := strings.Cut(pair, "=")
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// A watch has a machine policed while any command runs, and remembers the last time that a limit was enforced.
type watch struct {
	mu       sync.Mutex
	commands int
	end      context.CancelFunc
	reason   string
	when     time.Time
}

func (w *watch) during(police func(context.Context, func(string))) (done func()) {
	if police == nil {
		return func() {}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.commands++; w.commands == 1 {
		var ctx context.Context
		ctx, w.end = context.WithCancel(context.Background())
		go police(ctx, func(reason string) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.reason, w.when = reason, time.Now()
		})
	}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.commands--; w.commands == 0 {
			w.end()
		}
	}
}

// Enforced says which limit was last enforced since a time, if any was. For a remote machine, it may also say that the
// connection was lost, or why the server ended it.
func (b *Box) Enforced(since time.Time) string {
	if b.Remote {
		return b.machine.Peer.Trouble(since)
	}
	b.watch.mu.Lock()
	defer b.watch.mu.Unlock()
	if b.watch.when.Before(since) {
		return ""
	}
	return b.watch.reason
}
