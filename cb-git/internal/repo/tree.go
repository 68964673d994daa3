package repo

import (
	"context"
	"io"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/snapshot"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Tree implements api.GitTree.
func (r *Repo) Tree(ctx context.Context, p api.RevParams, send func(api.TreeEntry) error) error {
	commit, err := r.resolve(ctx, p.Rev)
	if err != nil {
		return err
	}
	return r.listTree(ctx, commit, send)
}

func (r *Repo) listTree(ctx context.Context, commit string, send func(api.TreeEntry) error) error {
	return r.run(ctx, git.Call{Command: git.LsTree, IDs: []string{commit}}, git.Records("  \t\x00", func(fields []string) error {
		return send(api.TreeEntry{Mode: api.Mode(fields[0]), Blob: fields[2], Path: api.Path(fields[3])})
	}))
}

// Show implements api.GitShow.
func (r *Repo) Show(ctx context.Context, p api.ShowParams, w io.Writer) (api.TreeEntry, error) {
	_, entry, err := r.lookupBlob(ctx, p)
	if err == nil {
		err = r.need(ctx, entry.Blob)
	}
	if err != nil {
		return entry, err
	}
	err = r.copyBlob(ctx, entry.Blob, w)
	if wire.CodeOf(err) == wire.NotFound {
		err = r.missing(contentOf(entry.Path))
	}
	return entry, err
}

func contentOf(path api.Path) string { return "the content of " + path.Quoted() }

// Snapshot implements api.GitSnapshot.
func (r *Repo) Snapshot(ctx context.Context, p api.RevParams, w io.Writer) error {
	commit, err := r.resolve(ctx, p.Rev)
	if err != nil {
		return err
	}
	var header commitHeader
	if !r.isEmpty(commit) {
		if header, err = r.commitHeader(ctx, commit); err != nil {
			return err
		}
	}
	var entries []api.TreeEntry
	err = r.listTree(ctx, commit, func(entry api.TreeEntry) error {
		if entries = append(entries, entry); len(entries) > maxFiles {
			return wire.Errorf(wire.Limit, "%s has over %d files, the limit for a snapshot; read single files with cb-git show", p.Rev, maxFiles)
		}
		return nil
	})
	if err == nil {
		err = r.needTree(ctx, commit)
	}
	if err != nil {
		return err
	}
	return snapshot.Write(w, entries, header.committed, r.source(ctx))
}

func (r *Repo) source(ctx context.Context) snapshot.Source {
	return func(blobs []api.TreeEntry, read func(api.TreeEntry, int64, io.Reader) error) error {
		ids := make([]string, len(blobs))
		for i, entry := range blobs {
			ids[i] = entry.Blob
		}
		return r.explain(r.objects.Contents(ctx, ids, func(i int, object catfile.Object, content io.Reader) error {
			if err := r.check(object, "of "+blobs[i].Path.Quoted(), "blob"); err != nil {
				return err
			}
			return read(blobs[i], object.Size, content)
		}))
	}
}
