package repo

import (
	"context"
	"errors"
	"slices"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// A clone in the cache starts with no blobs, and the git that reads it never fetches. So each method first says here
// what it is about to read, and whatever is lacking comes in one request. In other repositories these do nothing.

const (
	// maxRenames is how many of a file's earlier names blame fetches ahead for.
	maxRenames = 16
	// maxStragglers is how often blame may stop for a blob that was not foreseen.
	maxStragglers = 32
)

// need makes sure of some blobs.
func (r *Repo) need(ctx context.Context, ids ...string) error {
	if r.clone == nil {
		return nil
	}
	ids, err := r.lacking(ctx, ids)
	if err != nil || len(ids) == 0 {
		return err
	}
	err = r.clone.FetchBlobs(ctx, func() ([]string, error) { return r.lacking(ctx, ids) })
	if code := wire.CodeOf(err); err == nil || ctx.Err() != nil {
		return err
	} else if code == wire.Denied {
		return wire.Errorf(code, "this content is not in the cache yet, and %v", err)
	}
	// Whatever the remote said, the content exists, so the code is never NotFound.
	return wire.Errorf(wire.Unavailable, "this content is not in the cache yet: %v", err)
}

func (r *Repo) lacking(ctx context.Context, ids []string) (lacking []string, err error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	objects, err := r.objects.Info(ctx, ids...)
	if err != nil {
		return nil, r.explain(err)
	}
	for i, object := range objects {
		if !object.Found() {
			lacking = append(lacking, ids[i])
		}
	}
	return lacking, nil
}

// needChange makes sure of all that it takes to show a change.
func (r *Repo) needChange(ctx context.Context, base, head string) error {
	if r.clone == nil || base == head {
		return nil
	}
	list, err := r.pairedBy(ctx, base, head, exactRenames)
	if err != nil {
		return err
	}
	ids, err := r.blobsOf(ctx, base, list.changes...)
	if err != nil {
		return err
	}
	return r.need(ctx, ids...)
}

// needFile makes sure of one file. The rest of its change comes with it, since the reader is about to go through it.
func (r *Repo) needFile(ctx context.Context, base, head string, c api.Change) error {
	if r.clone == nil {
		return nil
	}
	lacking, err := r.lacking(ctx, sidesOf(c))
	switch {
	case err != nil || len(lacking) == 0:
		return err
	case c.Status != api.Unchanged:
		return r.needChange(ctx, base, head)
	}
	ids, err := r.blobsOf(ctx, base, c)
	if err != nil {
		return err
	}
	return r.need(ctx, ids...)
}

// blobsOf returns both sides of some changes, and the .gitattributes files that say whether they are generated.
func (r *Repo) blobsOf(ctx context.Context, base string, changes ...api.Change) (ids []string, err error) {
	dirs := map[string]bool{}
	for _, c := range changes {
		ids = append(ids, sidesOf(c)...)
		for _, path := range []string{string(c.BasePath()), string(c.Path)} {
			for end := len(path); end >= 0; {
				end = strings.LastIndexByte(path[:end], '/')
				dirs[path[:end+1]] = true
			}
		}
	}
	for dir := range dirs {
		entry, err := r.lookup(ctx, base, api.Path(dir+".gitattributes"))
		if err != nil && wire.CodeOf(err) != wire.Invalid { // a forged tree is for the reader of that path to report
			return nil, err
		} else if isRegular(entry.Mode) {
			ids = append(ids, entry.Blob)
		}
	}
	return ids, nil
}

func sidesOf(c api.Change) (ids []string) {
	if hasContent(c.OldMode) {
		ids = append(ids, c.OldBlob)
	}
	if hasContent(c.NewMode) {
		ids = append(ids, c.NewBlob)
	}
	return ids
}

// needTree makes sure of a commit's files: those under paths, or else all.
func (r *Repo) needTree(ctx context.Context, commit string, paths ...string) error {
	if r.clone == nil {
		return nil
	}
	var ids []string
	call := git.Call{Command: git.LsTree, IDs: []string{commit}, Paths: paths}
	err := r.run(ctx, call, git.Records("  \t\x00", func(fields []string) error {
		if hasContent(api.Mode(fields[0])) {
			ids = append(ids, fields[2])
		}
		if len(ids) > maxFiles {
			return wire.Errorf(wire.Limit, "over %d files would have to be fetched, which is the limit; name some directories", maxFiles)
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return r.need(ctx, ids...)
}

// withHistory runs blame once it has every version of a file.
func (r *Repo) withHistory(ctx context.Context, commit string, path api.Path, blame func() error) error {
	err := blame()
	if r.clone == nil || wire.CodeOf(err) != wire.NotFound {
		return err
	}
	if err := r.needHistory(ctx, commit, path); err != nil {
		return err
	}
	for range maxStragglers {
		err = blame()
		lack, ok := errors.AsType[*lackError](err)
		if !ok || lack.id == "" {
			break
		}
		if err := r.need(ctx, lack.id); err != nil {
			return err
		}
	}
	return err
}

// needHistory takes one fetch for each name that a file has had, since finding the one before takes content.
func (r *Repo) needHistory(ctx context.Context, commit string, path api.Path) error {
	type life struct {
		commit string
		path   api.Path
	}
	lives := []life{{commit, path}}
	for i := 0; i < len(lives) && i < maxRenames; i++ {
		path := lives[i].path
		ids, births, err := r.versions(ctx, lives[i].commit, path)
		if err == nil {
			err = r.need(ctx, ids...)
		}
		if err != nil {
			return err
		}
		for _, birth := range births {
			if from, err := r.renamedFrom(ctx, birth, path); err != nil {
				return err
			} else if from != "" {
				lives = append(lives, life{birth.parent, from})
			}
		}
	}
	return nil
}

// A birth is a commit that added a path, perhaps by renaming another.
type birth struct{ commit, parent string }

// versions returns the blobs that path has held, and those that it may have been renamed from in one of its births.
func (r *Repo) versions(ctx context.Context, commit string, path api.Path) (ids []string, births []birth, err error) {
	commits, err := r.lines(ctx, git.Call{Command: git.RevList, IDs: []string{commit}, Paths: []string{string(path)}})
	if err != nil {
		return nil, nil, err
	}
	for _, commit := range commits {
		entry, err := r.lookup(ctx, commit, path)
		if err != nil {
			return nil, nil, err
		} else if !hasContent(entry.Mode) {
			continue
		}
		ids = append(ids, entry.Blob)
		parent, sources, err := r.sourcesOf(ctx, commit, path)
		if err != nil {
			return nil, nil, err
		} else if len(sources) > 0 {
			ids, births = append(ids, sources...), append(births, birth{commit, parent})
		}
	}
	return ids, births, nil
}

// sourcesOf returns the blobs that git compares to find renames, if commit added path and deleted something.
func (r *Repo) sourcesOf(ctx context.Context, commit string, path api.Path) (parent string, ids []string, err error) {
	header, err := r.commitHeader(ctx, commit)
	if parent = header.firstParent; err != nil || parent == "" {
		return "", nil, err
	}
	if before, err := r.lookup(ctx, parent, path); err != nil || isLeaf(before.Mode) {
		return "", nil, err
	}
	list, err := r.pairedBy(ctx, parent, commit, exactRenames)
	if !slices.ContainsFunc(list.changes, func(c api.Change) bool { return c.Status == api.Deleted || c.Status == api.Renamed }) {
		return "", nil, err
	}
	for _, c := range list.changes {
		if c.Status == api.Added || c.Status == api.Deleted || c.Status == api.Renamed {
			ids = append(ids, sidesOf(c)...)
		}
	}
	return parent, ids, err
}

func (r *Repo) renamedFrom(ctx context.Context, b birth, path api.Path) (api.Path, error) {
	list, err := r.changes(ctx, b.parent, b.commit)
	if i := slices.IndexFunc(list.changes, func(c api.Change) bool { return c.Path == path }); i >= 0 {
		return list.changes[i].OldPath, err
	}
	return "", err
}

// A lackError is the error for a missing object, with its id if git gave that.
type lackError struct {
	error
	id string
}

func (e *lackError) Unwrap() error { return e.error }

func idIn(message string) string {
	words := strings.FieldsFunc(message, func(r rune) bool { return strings.ContainsRune(" \n()':", r) })
	if i := slices.IndexFunc(words, gitid.Valid); i >= 0 {
		return words[i]
	}
	return ""
}
