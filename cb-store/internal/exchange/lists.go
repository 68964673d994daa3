package exchange

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/wire"
)

// maxProjects is how many of a repository's remotes are asked for suggestions.
const maxProjects = 5

// Suggest implements api.StoreSuggest. A remote that fails matters only if no other has anything.
func (s *Service) Suggest(ctx context.Context, subject api.Subject) (all []api.Listing, err error) {
	var failure error
	for _, system := range forge.Systems() {
		homes, err := s.homes(ctx, subject.Repo.Location, system)
		if err != nil {
			return nil, err
		}
		branch := subject.Head.Label
		for _, h := range homes {
			branch = strings.TrimPrefix(branch, h.remote+"/")
		}
		for _, h := range homes[:min(len(homes), maxProjects)] {
			found, err := reach(s, system, h.Origin, func(a remote.Adapter) ([]api.Listing, error) { return a.Candidates(ctx, h.Project, branch) })
			failure = cmp.Or(failure, err)
			for _, l := range found {
				if l.Matches = l.Head.Commit == subject.Head.Commit; !slices.ContainsFunc(all, func(o api.Listing) bool { return o.URL == l.URL }) {
					all = append(all, l)
				}
			}
		}
	}
	if len(all) == 0 {
		return nil, failure
	}
	unlikeliness := func(l api.Listing) int {
		return slices.Index([]bool{l.Matches, strings.HasSuffix("/"+subject.Head.Label, "/"+l.Head.Label), true}, true)
	}
	slices.SortStableFunc(all, func(a, b api.Listing) int { return unlikeliness(a) - unlikeliness(b) })
	return all, nil
}

// Inbox implements api.StoreInbox. It fails only if no host answers.
func (s *Service) Inbox(ctx context.Context, p api.RepoParams, send func(api.Listing) error) (inbox api.Inbox, err error) {
	var failure error
	answered := false
	for _, system := range forge.Systems() {
		origins := s.adapters[system].Origins()
		named := len(origins)
		homes, _ := s.homes(ctx, p.Repo, system) // outside a repository, there are none
		for _, h := range homes {
			if !slices.Contains(origins, h.Origin) {
				origins = append(origins, h.Origin)
			}
		}
		for i, origin := range origins {
			found, err := reach(s, system, origin, func(a remote.Adapter) ([]api.Listing, error) { return a.Inbox(ctx, origin) })
			// A remote for which there is no token is most likely on some other system.
			if answered = answered || err == nil; err != nil && (i < named || remote.CauseOf(err) != remote.NoToken) {
				failure, inbox.Problems = cmp.Or(failure, err), append(inbox.Problems, err.Error())
			}
			for _, l := range found {
				if err := send(l); err != nil {
					return inbox, err
				}
			}
		}
	}
	if !answered {
		return inbox, cmp.Or(failure, wire.Errorf(wire.NotFound, "there is no host to ask; name one in the settings, as in github.hosts"))
	}
	return inbox, nil
}
