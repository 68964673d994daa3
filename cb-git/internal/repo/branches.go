package repo

import (
	"context"
	"slices"
	"strings"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/git"
	"code-browser/lib/gitid"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
	tags    = "refs/tags/"
)

// conventional lists the usual names of a default branch, best first.
var conventional = []string{"main", "master", "trunk", "develop", "default"}

// A tip is a ref that exists, by its full name.
type tip struct{ ref, commit string }

func (t tip) name() string {
	if name, ok := strings.CutPrefix(t.ref, heads); ok {
		return name
	}
	return strings.TrimPrefix(t.ref, remotes)
}

// A trunk is the default branch: its local copy first, then its remote-tracking ones. Any of them may be behind the
// others, so a commit is on the default branch if it is on one of them. It is empty if there is no default branch.
type trunk []tip

func (t trunk) name() string {
	if len(t) == 0 {
		return ""
	}
	return t[0].name()
}

func (t trunk) commits() []string {
	var commits []string
	for _, tip := range t {
		if !slices.Contains(commits, tip.commit) {
			commits = append(commits, tip.commit)
		}
	}
	return commits
}

// nameAt prefers the name of a copy that is at commit.
func (t trunk) nameAt(commit string) string {
	for _, tip := range t {
		if tip.commit == commit {
			return tip.name()
		}
	}
	return t.name()
}

// defaultBranch returns the branch that the remote's HEAD names, or else the first that has a conventional name, or
// else the current one, or else the only one.
func (r *Repo) defaultBranch(ctx context.Context) (trunk, error) {
	sources := r.sources()
	var names []string
	for _, remote := range sources {
		target, err := r.symbolicRef(ctx, remotes+remote+"/HEAD")
		if err != nil {
			return nil, err
		}
		if name, ok := strings.CutPrefix(target, remotes+remote+"/"); ok {
			names = append(names, name)
		}
	}
	current, err := r.currentBranch(ctx)
	if err != nil {
		return nil, err
	}
	if r.clone != nil { // its HEAD is the remote's
		names = []string{current}
	}
	for _, name := range slices.Concat(names, conventional, []string{current}) {
		refs := []string{heads + name}
		for _, remote := range sources {
			refs = append(refs, remotes+remote+"/"+name)
		}
		if found, err := r.tips(ctx, refs...); len(found) > 0 || err != nil {
			return found, err
		}
	}
	branches, err := r.listTips(ctx, []string{heads}, "--count=2")
	if len(branches) != 1 {
		return nil, err
	}
	return branches, err
}

// sources returns the remotes that hold the project itself. Any other may be a contributor's, whose main branch is the
// very change to review.
func (r *Repo) sources() []string {
	if len(r.facts.Remotes) == 1 {
		return r.facts.Remotes
	}
	if slices.Contains(r.facts.Remotes, "upstream") {
		return []string{"origin", "upstream"}
	}
	return []string{"origin"}
}

// currentBranch returns the name of the branch that HEAD is on, which may have no commits, or "" if HEAD is detached.
func (r *Repo) currentBranch(ctx context.Context) (string, error) {
	target, err := r.symbolicRef(ctx, "HEAD")
	if name, ok := strings.CutPrefix(target, heads); ok {
		return name, err
	}
	return "", err
}

func (r *Repo) symbolicRef(ctx context.Context, name string) (string, error) {
	if r.facts.Refs == "files" {
		return r.dirs.SymbolicRef(name)
	}
	return r.line(ctx, git.Call{Command: git.SymbolicRef, Paths: []string{name}})
}

// tips returns those of refs that exist under exactly that name, in the same order.
func (r *Repo) tips(ctx context.Context, refs ...string) ([]tip, error) {
	refs = slices.DeleteFunc(refs, func(ref string) bool { return !plainName(ref) || strings.HasSuffix(ref, "/") })
	objects, err := r.objects.Info(ctx, refs...)
	if err != nil {
		return nil, r.explain(err)
	}
	var found []tip
	var lookalikes []string
	for i, object := range objects {
		if object.Type == "commit" {
			found = append(found, tip{refs[i], object.ID})
			lookalikes = append(lookalikes, expansions(refs[i])[1:]...)
		}
	}
	// In the absence of refs/heads/main, cat-file settles for a tag of that name, which anyone who can push may make.
	if objects, err = r.objects.Info(ctx, lookalikes...); err != nil || !slices.ContainsFunc(objects, catfile.Object.Found) {
		return found, r.explain(err)
	}
	exact, err := r.listTips(ctx, refs)
	return slices.DeleteFunc(found, func(t tip) bool { return !slices.Contains(exact, t) }), err
}

// listTips lists the refs whose names start with one of prefixes.
func (r *Repo) listTips(ctx context.Context, prefixes []string, flags ...string) (tips []tip, err error) {
	call := git.Call{Command: git.ForEachRef, Flags: append(flags, "--format=%(refname) %(objectname)"), Paths: prefixes}
	err = r.run(ctx, call, git.Records(" \n", func(fields []string) error {
		tips = append(tips, tip{fields[0], fields[1]})
		return nil
	}))
	return tips, err
}

// expansions returns the refs that git tries for a name, in its order.
func expansions(name string) []string {
	return []string{name, "refs/" + name, tags + name, heads + name, remotes + name, remotes + name + "/HEAD"}
}

// isBranch reports whether rev, which leads to commit, is the name of a local or remote-tracking branch.
func (r *Repo) isBranch(ctx context.Context, rev, commit string) (bool, error) {
	if rev == "HEAD" || gitid.Valid(rev) {
		return false, nil
	}
	found, err := r.tips(ctx, slices.DeleteFunc(expansions(rev), func(ref string) bool {
		return !strings.HasPrefix(ref, heads) && !strings.HasPrefix(ref, remotes)
	})...)
	return slices.ContainsFunc(found, func(t tip) bool { return t.commit == commit }), err
}
