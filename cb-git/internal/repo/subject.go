package repo

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/giturl"
	"code-browser/lib/wire"
)

// A baseRule says how a subject's base follows from what was asked.
type baseRule int

const (
	fromTrunk  baseRule = iota // the merge base with the default branch
	fromBranch                 // the same if the head is a branch, and otherwise its first parent
	exactly                    // the revision that was given
	fromFork                   // the merge base with that revision
	noBase                     // the head itself
)

// A request is OpenParams with the notation taken apart. An empty head is the current branch.
type request struct {
	rule       baseRule
	base, head string
}

func parseRequest(p api.OpenParams) (request, error) {
	req := request{fromTrunk, p.Base, p.Head}
	if p.Base != "" {
		req.rule = exactly
	}
	if base, head, ok := strings.Cut(p.Range, "..."); ok {
		req = request{fromFork, base, head}
	} else if base, head, ok := strings.Cut(p.Range, ".."); ok {
		req = request{exactly, base, head}
	} else if p.Range != "" && p.Base != "" && p.Head == "" {
		return request{exactly, p.Base, p.Range}, nil
	} else if p.Range != "" {
		req = request{fromBranch, "", p.Range}
	}
	if p.Range != "" && p.Base+p.Head != "" {
		return req, wire.Errorf(wire.Invalid, "%s already says what to compare; leave out the base and the head", p.Range)
	}
	if p.Browse {
		req.rule = noBase
	}
	return req, nil
}

// Subject implements api.GitOpen.
func (r *Repo) Subject(ctx context.Context, p api.OpenParams) (api.Subject, error) {
	if p.Uncommitted {
		return r.uncommitted(ctx, p)
	}
	req, err := parseRequest(p)
	if err != nil {
		return api.Subject{}, err
	}
	head, err := r.revision(ctx, req.head)
	if err != nil {
		return api.Subject{}, err
	}
	trunk, err := r.defaultBranch(ctx)
	if err != nil {
		return api.Subject{}, err
	}
	subject := api.Subject{Repo: r.describe(trunk), Head: head}
	subject.Base, err = r.base(ctx, req, head, trunk)
	// Nobody asked for this comparison in so many words, and the code can be read without it.
	if req.rule == fromTrunk && wire.CodeOf(err) == wire.NotFound {
		subject.Base, subject.Notice, err = head, err.Error(), nil
	}
	return subject, err
}

func (r *Repo) describe(trunk trunk) api.Repository {
	name := filepath.Base(r.dirs.Top)
	if u, err := giturl.Parse(r.url()); r.clone != nil && err == nil {
		name = u.Name()
	}
	return api.Repository{
		Location:      api.Path(r.dirs.Top),
		Name:          cmp.Or(strings.TrimSuffix(name, ".git"), name),
		URL:           r.url(),
		Prefix:        api.Path(r.prefix),
		DefaultBranch: trunk.name(),
		Bare:          r.facts.Bare,
		Shallow:       r.stamp.Shallow(),
	}
}

// revision resolves and labels rev. Empty, it stands for the current branch, even one with no commits.
func (r *Repo) revision(ctx context.Context, rev string) (api.Revision, error) {
	commit, err := r.resolve(ctx, cmp.Or(rev, "HEAD"))
	if rev != "" {
		return r.labelled(rev, commit), err
	}
	branch, branchErr := r.currentBranch(ctx)
	if branch != "" && wire.CodeOf(err) == wire.NotFound {
		commit, err = r.facts.EmptyTree(), r.checkUnborn(ctx, branch)
	}
	if _, shadowed := r.resolve(ctx, branch); branch != "" && wire.CodeOf(shadowed) == wire.Invalid {
		branch = "heads/" + branch // a label must lead back to the branch
	}
	return r.labelled(cmp.Or(branch, commit), commit), cmp.Or(err, branchErr)
}

// checkUnborn keeps a branch whose commit is lost from passing for one that has none yet.
func (r *Repo) checkUnborn(ctx context.Context, branch string) error {
	id, err := r.line(ctx, git.Call{Command: git.HeadID})
	if id != "" {
		return r.missing("the commit " + id + " that " + branch + " is at")
	}
	return err
}

func (r *Repo) labelled(name, commit string) api.Revision {
	switch {
	case r.isEmpty(name):
		name = "(empty)"
	case gitid.Valid(name):
		name = name[:shortID]
	}
	return api.Revision{Label: name, Commit: commit}
}

func (r *Repo) base(ctx context.Context, req request, head api.Revision, trunk trunk) (api.Revision, error) {
	switch req.rule {
	case noBase:
		return head, nil
	case exactly:
		return r.revision(ctx, req.base)
	case fromFork:
		base, err := r.revision(ctx, req.base)
		if err == nil {
			base.Commit, err = r.forkPoint(ctx, base.Label, head, base.Commit)
		}
		return base, err
	case fromBranch:
		if branch, err := r.isBranch(ctx, req.head, head.Commit); err != nil {
			return api.Revision{}, err
		} else if !branch {
			return r.firstParent(ctx, head)
		}
	}
	switch {
	case r.isEmpty(head.Commit):
		return head, nil
	case len(trunk) == 0:
		return api.Revision{}, errNoDefaultBranch()
	}
	commit, err := r.forkPoint(ctx, trunk.name(), head, trunk.commits()...)
	return api.Revision{Label: trunk.nameAt(commit), Commit: commit}, err
}

func errNoDefaultBranch() error {
	return wire.Errorf(wire.NotFound, "no branch stands out as the default one; name a base, or run git remote set-head origin --auto")
}

func (r *Repo) firstParent(ctx context.Context, head api.Revision) (api.Revision, error) {
	if r.isEmpty(head.Commit) {
		return head, nil
	}
	header, err := r.commitHeader(ctx, head.Commit)
	if err != nil {
		return api.Revision{}, err
	}
	parent, err := r.revision(ctx, cmp.Or(header.firstParent, r.facts.EmptyTree()))
	if wire.CodeOf(err) == wire.NotFound && r.stamp.Shallow() {
		err = wire.Errorf(wire.NotFound, "this shallow clone lacks the parent of %s; run git fetch --deepen=1", head.Label)
	}
	return parent, err
}
