// Package workshop runs package managers, indexers and language servers over a commit, in its sandbox.
package workshop

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/recent"
	"code-browser/cb-intel/internal/recipe"
	"code-browser/cb-intel/internal/sandbox"
	"code-browser/cb-intel/internal/structure"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/toolbox"
	"code-browser/cb-intel/internal/turns"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxSites bounds the sites that are remembered. Nothing says when a lease has ended, so they are simply outlived.
const maxSites = 4 * api.MaxSandboxes

// A Workshop is safe for concurrent use.
type Workshop struct {
	client    *wire.Client
	library   *survey.Library
	structure *structure.Service
	tools     toolbox.Toolbox
	indexing  turns.Table // by commit and project, over all leases

	lifetime context.Context // of the language servers
	stop     context.CancelFunc

	sites recent.List[api.VMOpenParams, *Site]
}

// New returns a workshop. It starts nothing.
func New(client *wire.Client, library *survey.Library, structure *structure.Service) *Workshop {
	w := &Workshop{client: client, library: library, structure: structure}
	w.sites.Size, w.sites.Dropped = maxSites, func(s *Site) { s.forget("") }
	w.lifetime, w.stop = context.WithCancel(context.Background())
	return w
}

// Register makes a server answer the methods about projects.
func (w *Workshop) Register(server *wire.Server) {
	api.IntelProjects.Handle(server, w.projects)
	api.IntelIndex.Handle(server, w.index)
	api.IntelIndexLog.Handle(server, w.log)
}

// Close stops the language servers.
func (w *Workshop) Close() { w.stop() }

// A Site is one lease's sandbox for one commit, and what has been done in it.
type Site struct {
	workshop *Workshop
	address  api.VMOpenParams
	fetching turns.Table // by project

	mu           sync.Mutex
	box          sandbox.Box
	supplies     map[string]*supply // by project
	servers      []*server          // the latest used last
	dependencies map[string]string  // the project whose server named each file outside the commit
}

// Site returns a lease's site for a commit. It starts nothing.
func (w *Workshop) Site(lease string, c *survey.Commit) *Site {
	address := api.VMOpenParams{Token: lease, Repo: c.Repo, Rev: c.Rev, Reuse: true}
	return w.sites.Keep(address, &Site{workshop: w, address: address})
}

// open returns the site's sandbox. One that had stopped comes back with nothing in it.
func (s *Site) open(ctx context.Context, provider string, automatic bool) (sandbox.Box, error) {
	params := s.address
	params.Provider, params.Automatic = provider, automatic
	box, err := sandbox.Open(ctx, s.workshop.client, params)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && box.ID != s.box.ID {
		s.box, s.supplies, s.dependencies = box, map[string]*supply{}, map[string]string{}
	}
	return box, err
}

// forget stops a project's server and has its dependencies fetched again. With no project it does so for all.
func (s *Site) forget(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.supplies, id)
	s.servers = slices.DeleteFunc(s.servers, func(v *server) bool {
		if id == "" || v.project == id {
			v.stop()
		}
		return id == "" || v.project == id
	})
}

// A supply is a project whose dependencies have been fetched, as far as they could be.
type supply struct {
	recipe.Recipe
	box   sandbox.Box
	tools []string
	// lacks says what an index made with it may be short of.
	lacks string
}

// run runs one of the recipe's commands, with some more tools.
func (s *supply) run(ctx context.Context, command api.SandboxCommand, tools []string, streams wire.Streams) error {
	command.Tools = slices.Compact(slices.Sorted(slices.Values(slices.Concat(s.tools, tools))))
	return s.box.Run(ctx, command, streams)
}

func (s *Site) supplied(id string) *supply {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.supplies[id]
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// supply fetches a project's dependencies, once for each sandbox. Those that cannot be had are no error: most of a
// project can be indexed without them.
func (s *Site) supply(ctx context.Context, box sandbox.Box, c *survey.Commit, p *project.Project, log *sandbox.Log) (*supply, error) {
	end, err := s.fetching.Take(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	defer end()
	if done := s.supplied(p.ID); done != nil {
		return done, nil
	}
	got := &supply{Recipe: recipe.For(p, c.Projects()), box: box}
	for _, tool := range got.Fetchers {
		folders, err := s.workshop.tools.Get(ctx, box, tool, log)
		if err != nil {
			return nil, err
		}
		got.tools = append(got.tools, folders...)
	}
	// If the registry is out of reach, the fetch will say so.
	if err := s.workshop.tools.Introduce(ctx, box, got.Manager, got.tools, log); err != nil && !sandbox.Failed(err) {
		return nil, err
	}
	if err := got.fit(ctx, p); err != nil {
		return nil, err
	}
	fmt.Fprintf(log, "\n$ fetching dependencies with %s\n", p.Manager)
	if err := got.run(ctx, got.Fetch(), nil, wire.Streams{Stdout: log, Stderr: log}); sandbox.Failed(err) {
		got.lacks = fmt.Sprintf("some dependencies are missing (%v): %s", err, log.Complaint())
	} else if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.box.ID == box.ID {
		s.supplies[p.ID] = got
	}
	return got, nil
}

// fit chooses a version now that the sandbox's own is known. Go and uv can fetch another; Node and Rust go with that one.
func (s *supply) fit(ctx context.Context, p *project.Project) error {
	if p.Ecosystem == api.EcosystemGo || p.Version == "" {
		return nil
	}
	var said sandbox.Log
	if err := s.run(ctx, s.AtHand(), nil, wire.Streams{Stdout: &said}); sandbox.Failed(err) {
		return errors.New("the sandbox has no toolchain for " + string(p.Ecosystem) + "; install one on the host")
	} else if err != nil {
		return err
	}
	atHand := versionNumber.FindString(said.Last())
	s.Version = p.Fit(atHand).Version
	if p.Ecosystem != api.EcosystemPython && s.Version != "stable" && !strings.HasPrefix(atHand+".", s.Version+".") {
		s.lacks = fmt.Sprintf("made with the sandbox's %s %s, not %s", p.Ecosystem, atHand, s.Version)
	}
	return nil
}
