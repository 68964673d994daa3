// Package workshop runs package managers, indexers and language servers over a commit, in its sandbox.
package workshop

import (
	"context"
	"slices"
	"sync"

	"code-browser/cb-intel/internal/recent"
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
	supplies     map[string]map[api.Place]*supply // by project
	servers      []*server                        // the latest used last
	dependencies map[string]string                // the project whose server named each file outside the commit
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
		s.box, s.supplies, s.dependencies = box, map[string]map[api.Place]*supply{}, map[string]string{}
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

// gather stops a project's server if that is not where the project has just been indexed.
func (s *Site) gather(id string, place api.Place) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.servers = slices.DeleteFunc(s.servers, func(v *server) bool {
		elsewhere := v.project == id && v.place != "" && v.place != place
		if elsewhere {
			v.stop()
		}
		return elsewhere
	})
}
