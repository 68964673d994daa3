package repo

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// refFormat describes a ref's own object and then, for an annotated tag, the object that the tag points to.
const refFormat = "--format=%(refname)%00%(symref)" +
	"%00%(objecttype)%00%(objectname)%00%(committerdate:unix)%00%(subject)" +
	"%00%(*objecttype)%00%(*objectname)%00%(*committerdate:unix)%00%(*subject)%00"

// Refs implements api.GitRefs.
func (r *Repo) Refs(ctx context.Context, _ api.RepoParams, send func(api.Ref) error) error {
	refs, taken, err := r.readRefs(ctx)
	if err != nil {
		return err
	}
	current, err := r.currentBranch(ctx)
	if err != nil {
		return err
	}
	trunk, err := r.defaultBranch(ctx)
	if err != nil {
		return err
	}
	kinds := []api.RefKind{api.RefBranch, api.RefRemote, api.RefTag}
	slices.SortStableFunc(refs, func(a, b api.Ref) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), b.Date.Compare(a.Date))
	})
	for _, ref := range refs {
		ref.Current = ref.Name == heads+current
		ref.Default = len(trunk) > 0 && ref.Name == trunk[0].ref
		ref.Name = shortName(ref.Name, taken)
		if err := send(ref); err != nil {
			return err
		}
	}
	return nil
}

// readRefs returns the branches and tags that lead to commits, by their full names, and every name that is taken.
func (r *Repo) readRefs(ctx context.Context) (refs []api.Ref, taken map[string]bool, err error) {
	taken = map[string]bool{}
	call := git.Call{Command: git.ForEachRef, Flags: []string{refFormat}, Paths: []string{heads, remotes, tags, "refs/stash"}}
	err = r.run(ctx, call, git.Records(strings.Repeat("\x00", 10)+"\n", func(fields []string) error {
		name, symbolic, object := fields[0], fields[1] != "", fields[2:6]
		if object[0] == "tag" {
			object = fields[6:10]
		}
		taken[name] = true
		ref := api.Ref{Name: name, Kind: kindOf(name), Commit: object[1], Date: parseTime(object[2]), Subject: clip(object[3])}
		switch {
		case symbolic || ref.Kind == "":
		case object[0] == "commit":
			refs = append(refs, ref)
		case object[0] == "tag": // before 2.45, git follows only one tag of a chain
			err := r.Log(ctx, api.LogParams{RevParams: api.RevParams{Rev: ref.Commit}, Limit: 1}, func(c api.Commit) error {
				header, err := r.commitHeader(ctx, c.Commit)
				ref.Commit, ref.Date, ref.Subject = c.Commit, header.committed, c.Subject
				refs = append(refs, ref)
				return err
			})
			if wire.CodeOf(err) != wire.Invalid {
				return err
			}
		}
		return nil
	}))
	return refs, taken, err
}

func kindOf(ref string) api.RefKind {
	switch {
	case strings.HasPrefix(ref, heads):
		return api.RefBranch
	case strings.HasPrefix(ref, remotes):
		return api.RefRemote
	case strings.HasPrefix(ref, tags):
		return api.RefTag
	}
	return ""
}

// shortName returns the shortest name for ref that could mean nothing else.
func shortName(ref string, taken map[string]bool) string {
	qualified := strings.TrimPrefix(ref, "refs/")
	_, short, _ := strings.Cut(qualified, "/")
	for _, name := range []string{short, qualified} {
		special := strings.HasPrefix(name, "-") || name == "@" || name == "HEAD" || strings.HasSuffix(name, "_HEAD") || gitid.Valid(name)
		if !special && !slices.ContainsFunc(expansions(name), func(other string) bool { return other != ref && taken[other] }) {
			return name
		}
	}
	return ref
}
