// Package github is the adapter for github.com, its tenants and GitHub Enterprise Server, over GraphQL.
package github

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/settings"
)

// An Adapter implements remote.Adapter. It is safe for concurrent use.
type Adapter struct {
	settings func() settings.GitHub

	mu    sync.Mutex
	hosts map[string]*host // by origin
}

// New returns an adapter that looks at the settings whenever it needs them.
func New(current func() settings.GitHub) *Adapter {
	return &Adapter{settings: current, hosts: map[string]*host{}}
}

func (a *Adapter) host(origin string) *host {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.hosts[origin] == nil {
		a.hosts[origin] = newHost(origin, a.settings)
	}
	return a.hosts[origin]
}

// Dialect implements remote.Adapter.
func (*Adapter) Dialect() remote.Dialect {
	return remote.Dialect{MaxBody: 65536, Context: 3, Suggestion: "suggestion", Permalink: permalink}
}

func permalink(project forge.Project, commit string, path api.Path, line, endLine int) string {
	names := strings.Split(string(path), "/")
	for i, name := range names {
		names[i] = url.PathEscape(name)
	}
	link := project.CloneURL() + "/blob/" + commit + "/" + strings.Join(names, "/")
	if line > 0 {
		link += fmt.Sprintf("?plain=1#L%d", line) // or a document would be rendered, with no lines to point at
	}
	if endLine > line {
		link += fmt.Sprintf("-L%d", endLine)
	}
	return link
}

// Origins implements remote.Adapter.
func (a *Adapter) Origins() (origins []string) {
	for _, name := range append(a.settings().Hosts, os.Getenv("GH_HOST")) {
		origin, ok := forge.ParseOrigin(name)
		if ok && !slices.ContainsFunc(origins, func(o string) bool { return forge.Host(o) == forge.Host(origin) }) {
			origins = append(origins, origin)
		}
	}
	return origins
}
