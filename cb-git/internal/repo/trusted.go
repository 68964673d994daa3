package repo

import (
	"context"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Trusted implements api.GitTrusted.
func (r *Repo) Trusted(ctx context.Context, p api.TrustedParams) (api.Revision, error) {
	places, err := r.trustedPlaces(p.Remote)
	if err != nil {
		return api.Revision{}, err
	}
	for _, place := range places {
		refs := []string{place + p.Branch}
		if p.Branch == "" {
			if refs, err = r.defaultsIn(ctx, place); err != nil {
				return api.Revision{}, err
			}
		}
		if found, err := r.tips(ctx, refs...); err != nil {
			return api.Revision{}, err
		} else if len(found) > 0 {
			return api.Revision{Label: found[0].name(), Commit: found[0].commit}, nil
		}
	}
	if p.Branch != "" {
		return api.Revision{}, wire.Errorf(wire.NotFound,
			"the trusted branch %.300s does not exist; fetch it, or change the setting repository.trusted_branch", tip{ref: places[0] + p.Branch}.name())
	}
	return api.Revision{}, wire.Errorf(wire.NotFound, "no branch stands out as the trusted one; name it in the setting repository.trusted_branch")
}

// trustedPlaces returns the prefixes of the refs that may be trusted, best first. Where there is a remote, a local
// branch is not: checking out somebody's change can give it any name.
func (r *Repo) trustedPlaces(remote string) (places []string, err error) {
	switch {
	case r.clone != nil, remote == "" && len(r.facts.Remotes) == 0:
		return []string{heads}, nil
	case remote != "":
		places, err = []string{remotes + remote + "/"}, r.checkRemote(remote)
	default:
		for _, source := range r.sources() {
			places = append(places, remotes+source+"/")
		}
	}
	if r.facts.Bare { // its branches are usually the remote's own
		places = append(places, heads)
	}
	return places, err
}

// defaultsIn returns the refs under a prefix that could be the default branch, best first.
func (r *Repo) defaultsIn(ctx context.Context, place string) (refs []string, err error) {
	var target string
	if r.clone != nil { // its HEAD is the remote's, and nobody's checkout
		target, err = r.symbolicRef(ctx, "HEAD")
	} else if place != heads {
		target, err = r.symbolicRef(ctx, place+"HEAD")
	}
	if strings.HasPrefix(target, place) {
		refs = append(refs, target)
	}
	for _, name := range conventional {
		refs = append(refs, place+name)
	}
	return refs, err
}
