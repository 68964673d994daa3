package repo

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/object"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

const (
	maxRevision = 4 << 10
	// maxCommitHeader is how much of a commit is read for its parents and date. It holds a thousand parents.
	maxCommitHeader = 80 << 10
	shortID         = 8
)

// resolve returns the id of the commit that rev names, or that of the empty tree if rev is that id.
func (r *Repo) resolve(ctx context.Context, rev string) (string, error) {
	switch {
	case r.isEmpty(rev):
		return rev, nil
	case rev == "":
		return "", wire.Errorf(wire.Invalid, "a revision is missing; give a branch, a tag or a commit id")
	case rev[0] == '-' || len(rev) > maxRevision || strings.ContainsFunc(rev, unicode.IsControl):
		return "", wire.Errorf(wire.Invalid, "%.100q cannot be a revision; give a branch, a tag or a commit id", rev)
	}
	name, err := r.expandUpstream(ctx, rev)
	if err != nil {
		return "", err
	}
	pool := r.objects
	if strings.HasPrefix(name, ":/") {
		// A search of messages takes no suffix, and starts from a list of refs that a process reads only once.
		pool = catfile.NewPool(r.git, idleLifetime)
		defer pool.Close()
	} else {
		name += "^{commit}"
	}
	rivals := rivalRefs(name)
	objects, err := pool.Info(ctx, append([]string{name}, rivals...)...)
	if failure, ok := errors.AsType[*git.Failure](err); ok && strings.Contains(rev, "@{") {
		return "", wire.Errorf(wire.NotFound, "there is no revision %s: %s; see git reflog", rev, failure.Reason())
	} else if err != nil {
		return "", r.explain(err)
	}
	if objects[0].Type != "commit" {
		return "", r.unknown(ctx, rev)
	}
	if found := slices.DeleteFunc(slices.Clone(objects[1:]), func(o catfile.Object) bool { return !o.Found() }); len(found) > 1 &&
		slices.ContainsFunc(found, func(o catfile.Object) bool { return o.ID != found[0].ID }) {
		return "", wire.Errorf(wire.Invalid, "%s names both a tag and a branch, or two branches; put heads/, tags/ or remotes/ before it", rev)
	}
	return objects[0].ID, nil
}

// rivalRefs returns the refs that a revision's name could mean. Git takes the first, so a stranger's tag could
// otherwise stand in for a branch and leave its latest commits out.
func rivalRefs(rev string) (refs []string) {
	name := rev[:strings.IndexAny(rev+"~", "~^")]
	if name == "HEAD" || gitid.Valid(name) || strings.HasPrefix(name, "refs/") || !plainName(name) {
		return nil
	}
	for _, kind := range []string{"tags", "heads", "remotes"} {
		refs = append(refs, "refs/"+kind+"/"+name+"^{commit}")
	}
	return refs
}

func (r *Repo) resolvePair(ctx context.Context, baseRev, headRev string) (base, head string, err error) {
	if base, err = r.resolve(ctx, baseRev); err == nil {
		head, err = r.resolve(ctx, headRev)
	}
	return base, head, err
}

// unknown says why rev names no commit.
func (r *Repo) unknown(ctx context.Context, rev string) error {
	objects, err := r.objects.Info(ctx, rev)
	switch {
	case err != nil:
		return r.explain(err)
	case objects[0].Ambiguous:
		return wire.Errorf(wire.Invalid, "more than one object's id starts with %s; give more of it", rev)
	case objects[0].Found():
		return wire.Errorf(wire.Invalid, "%s is a %s that leads to no commit; give a branch, a tag or a commit id", rev, objects[0].Type)
	case rev == "HEAD":
		return wire.Errorf(wire.NotFound, "the current branch has no commits yet; make one, or name another branch")
	case r.clone != nil:
		return wire.Errorf(wire.NotFound, "there is no revision %s in the cached clone; check the name, or run cb fetch %s", rev, r.url())
	case r.stamp.Shallow():
		return wire.Errorf(wire.NotFound,
			"there is no revision %s in this shallow clone; check the name with cb-git refs, or run git fetch --unshallow", rev)
	}
	return wire.Errorf(wire.NotFound, "there is no revision %s; check the name with cb-git refs, or fetch it", rev)
}

// expandUpstream replaces BRANCH@{upstream}, which git cannot do without the repository's config.
func (r *Repo) expandUpstream(ctx context.Context, rev string) (string, error) {
	branch, rest, _ := strings.Cut(rev, "@{")
	mark, suffix, _ := strings.Cut(rest, "}")
	switch strings.ToLower(mark) {
	case "push":
		return "", wire.Errorf(wire.Invalid, "cb does not read the settings that %s depends on; name the remote branch, as in origin/main", rev)
	case "u", "upstream":
	default:
		return rev, nil
	}
	if branch == "" || branch == "HEAD" || branch == "@" {
		var err error
		if branch, err = r.currentBranch(ctx); err != nil {
			return "", err
		}
	}
	upstream := r.facts.Upstreams[branch]
	if !strings.HasPrefix(upstream, "refs/") || !plainName(upstream) {
		return "", wire.Errorf(wire.NotFound, "%s has no upstream; name the remote branch, as in origin/main", cmp.Or(branch, "a detached HEAD"))
	}
	return upstream + suffix, nil
}

// plainName reports whether git would read name as a ref alone, with no step to take from there.
func plainName(name string) bool {
	return !strings.ContainsAny(name, "~^:?*[\\ ") && !strings.Contains(name, "@{") && !strings.Contains(name, "..") &&
		!strings.ContainsFunc(name, unicode.IsControl)
}

// A commitHeader is what a commit object says of itself, even where a shallow clone's history is cut.
type commitHeader struct {
	firstParent string
	committed   time.Time
	own         bool // it says that cb made it
}

func (r *Repo) commitHeader(ctx context.Context, id string) (header commitHeader, err error) {
	err = r.read(ctx, id, "commit", func(_ int64, content io.Reader) error {
		start, err := io.ReadAll(io.LimitReader(content, maxCommitHeader))
		header = parseCommitHeader(string(start))
		return err
	})
	return header, err
}

func parseCommitHeader(commit string) commitHeader {
	header := commitHeader{committed: parseTime("0")}
	fields, _, _ := strings.Cut(commit, "\n\n")
	for i, line := range strings.Split(fields, "\n") {
		// Git takes for parents only the lines that follow the tree directly.
		switch name, value, _ := strings.Cut(line, " "); {
		case name == "parent" && i == 1 && gitid.Valid(value):
			header.firstParent = value
		case name == "committer":
			seconds, _, _ := strings.Cut(strings.TrimSpace(value[strings.LastIndexByte(value, '>')+1:]), " ")
			header.committed = parseTime(seconds)
			header.own = strings.HasPrefix(value, object.Maker)
		}
	}
	return header
}
