// Package discover asks the user's package managers which registries they are set to use, so that mirrors just work.
package discover

import (
	"context"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/lib/desktop"
	"code-browser/lib/egress"
)

const (
	// Patience is how long anybody should be kept waiting for the answers.
	Patience = 10 * time.Second
	// timeout ends a manager that has not answered. A busy machine can take many times Patience.
	timeout = 2 * time.Minute
	// maxOutput bounds what is read of one answer, in bytes.
	maxOutput = 1 << 20
)

// A question is a command that prints URLs without using the network.
type question struct {
	argv []string
	// after holds what may come before the URLs on a line that counts. If it is empty, every line does.
	after []string
	env   []string
}

var questions = []question{
	{argv: []string{"apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"}},
	// A stable cargo shows its configuration only if it takes itself for a nightly one. It never names its built-in registry.
	{
		argv: []string{"cargo", "-Zunstable-options", "config", "get"}, after: []string{".index = ", ".registry = ", "_INDEX="},
		env: []string{"RUSTC_BOOTSTRAP=1", "RUSTUP_AUTO_INSTALL=0"},
	},
	{argv: []string{"gem", "sources", "--list"}},
	{argv: []string{"go", "env", "GOPROXY"}},
	{argv: []string{"npm", "config", "get", "registry"}},
	{argv: []string{"npm", "config", "list"}, after: []string{":registry = "}},
	// Only pip's help has the index in force when that is the built-in one.
	{argv: []string{"pip3", "install", "--help"}, after: []string{"Package Index (default"}},
	{argv: []string{"pip3", "config", "list"}, after: []string{"extra-index-url="}},
}

// A Registry is a host that a package manager would use.
type Registry struct {
	Manager string
	Target  egress.Target
}

// Registries asks each manager that is installed. One that fails or is slow adds nothing.
func Registries(ctx context.Context) []Registry {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	search := Start(ctx)
	<-search.Done
	return search.Found()
}

// A Search is the asking of every manager at once. It is safe for concurrent use.
type Search struct {
	// Done is closed once each has answered, failed or been given up on.
	Done <-chan struct{}

	mu      sync.Mutex
	answers [][]Registry
}

// Start begins a search.
func Start(ctx context.Context) *Search {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	cwd, _ := os.Getwd() // with none, there is no repository to keep out
	path := outside(os.Getenv("PATH"), desktop.RepositoryOf(cwd))
	s := &Search{Done: ctx.Done(), answers: make([][]Registry, len(questions))}
	var asking sync.WaitGroup
	for i, q := range questions {
		asking.Go(func() {
			answer := q.parse(q.ask(ctx, path))
			s.mu.Lock()
			defer s.mu.Unlock()
			s.answers[i] = answer
		})
	}
	go func() {
		asking.Wait()
		cancel()
	}()
	return s
}

// Found returns the answers so far.
func (s *Search) Found() (all []Registry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, registry := range slices.Concat(s.answers...) {
		if !slices.Contains(all, registry) {
			all = append(all, registry)
		}
	}
	return all
}

// Rule reports false for a registry that is known only by its address. One with a private name still needs its exception.
func (r Registry) Rule() (egress.Rule, bool) {
	_, literal := r.Target.Addr()
	return egress.RuleFor(r.Target), !literal
}

// ask runs a manager at the root, where no repository's configuration is in reach.
func (q question) ask(ctx context.Context, path []string) string {
	for _, dir := range path {
		program, err := exec.LookPath(filepath.Join(dir, q.argv[0]))
		if err != nil {
			continue
		}
		cmd := exec.CommandContext(ctx, program, q.argv[1:]...)
		cmd.Dir, cmd.Env = "/", append(environment(os.Environ(), path), q.env...)
		out, err := cmd.StdoutPipe()
		if err != nil || cmd.Start() != nil {
			return ""
		}
		defer context.AfterFunc(ctx, func() { out.Close() })()
		answer, _ := io.ReadAll(io.LimitReader(out, maxOutput))
		if out.Close(); cmd.Wait() != nil {
			return ""
		}
		return string(answer)
	}
	return ""
}

// environment keeps managers off the network. Under npm run and cargo run, variables carry a repository's configuration.
func environment(env, path []string) []string {
	for sign, prefix := range map[string]string{"npm_execpath=": "npm_", "CARGO_MANIFEST_DIR=": "CARGO_REGISTRIES_"} {
		if slices.ContainsFunc(env, func(v string) bool { return strings.HasPrefix(v, sign) }) {
			env = slices.DeleteFunc(env, func(v string) bool { return strings.HasPrefix(v, prefix) })
		}
	}
	return append(env, "PATH="+strings.Join(path, ":"), "PWD=/", "COLUMNS=1000", "LC_ALL=C", "GOTOOLCHAIN=local", "GOWORK=off",
		"npm_config_update_notifier=false", "COREPACK_ENABLE_NETWORK=0", "PIP_DISABLE_PIP_VERSION_CHECK=1")
}

// outside returns the directories of a PATH that a repository cannot have filled.
func outside(path, repository string) []string {
	return slices.DeleteFunc(filepath.SplitList(path), func(dir string) bool {
		return !filepath.IsAbs(dir) || repository != "" && strings.HasPrefix(filepath.Clean(dir)+"/", repository+"/")
	})
}

func (q question) parse(answer string) (found []Registry) {
	for line := range strings.Lines(strings.ReplaceAll(answer, `\n`, " ")) {
		for word := range strings.FieldsFuncSeq(q.urlsIn(line), func(r rune) bool { return r <= ' ' || strings.ContainsRune(`,|"'()`, r) }) {
			if target, ok := targetOf(word); ok {
				found = append(found, Registry{q.argv[0], target})
			}
		}
	}
	return found
}

func (q question) urlsIn(line string) string {
	if len(q.after) == 0 {
		return line
	}
	for _, before := range q.after {
		if _, rest, ok := strings.Cut(line, before); ok {
			return rest
		}
	}
	return ""
}

func targetOf(word string) (egress.Target, bool) {
	u, err := url.Parse(strings.TrimPrefix(word, "sparse+"))
	if err != nil {
		return egress.Target{}, false
	}
	port, known := map[string]uint16{"http": egress.HTTP, "https": egress.HTTPS}[u.Scheme]
	target, err := egress.ParseTarget(u.Host, port)
	return target, known && err == nil
}
