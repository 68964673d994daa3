// Package source asks cb-git and cb-intel about the code under review and cb-vm about its runs, and remembers the
// answers that cannot change.
package source

import (
	"context"
	"errors"

	"code-browser/cb-store/internal/anchor"
	"code-browser/cb-store/internal/cache"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

const (
	// The caches' capacities: in files, and in bytes of memory.
	filesKept = 100_000
	textKept  = 32 << 20
	// lineCost is roughly the memory that an indexed line takes.
	lineCost = 48
	// manyPaths is where listing whole trees becomes cheaper than asking for each path.
	manyPaths = 32
)

// Git is a client of cb-git. It is safe for concurrent use.
type Git struct {
	client *wire.Client
	files  cache.Cache[api.FileParams, api.File]
	texts  cache.Cache[string, *Text]

	kept, ancestry cache.Cache[api.RangeParams, bool]
	differences    cache.Cache[[2]api.RangeParams, *Difference]
}

// New returns a Git that calls through client.
func New(client *wire.Client) *Git {
	g := &Git{client: client}
	g.files.Capacity, g.texts.Capacity = filesKept, textKept
	g.kept.Capacity, g.ancestry.Capacity, g.differences.Capacity = filesKept, filesKept, filesKept
	return g
}

// File describes a path between two commits, which must be given by their full ids.
func (g *Git) File(ctx context.Context, r api.RangeParams, path api.Path) (api.File, error) {
	params := api.FileParams{RangeParams: r, Path: path}
	if file, ok := g.files.Get(params); ok {
		return file, nil
	}
	file, err := api.GitFile.Call(ctx, g.client, params)
	if err == nil {
		g.files.Put(params, file, 1)
	}
	return file, err
}

// Changes describes those of some paths that exist on either side. A renamed file is found by either name.
func (g *Git) Changes(ctx context.Context, r api.RangeParams, paths []api.Path) (map[api.Path]api.Change, error) {
	found := map[api.Path]api.Change{}
	unknown := map[api.Path]bool{}
	for _, path := range paths {
		if file, ok := g.files.Get(api.FileParams{RangeParams: r, Path: path}); ok {
			found[path] = file.Change
		} else {
			unknown[path] = true
		}
	}
	if len(unknown) >= manyPaths {
		return found, g.list(ctx, r, unknown, found)
	}
	for path := range unknown {
		if file, err := g.File(ctx, r, path); err == nil {
			found[path] = file.Change
		} else if !Gone(err) {
			return nil, err
		}
	}
	return found, nil
}

// list looks for the wanted paths in the change, and for what is left of them in the head's tree.
func (g *Git) list(ctx context.Context, r api.RangeParams, wanted map[api.Path]bool, found map[api.Path]api.Change) error {
	offer := func(path api.Path, c api.Change) {
		if wanted[path] {
			found[path] = c
			delete(wanted, path)
		}
	}
	changes, err := g.Changed(ctx, r)
	for _, c := range changes {
		offer(c.Path, c)
		offer(c.OldPath, c)
	}
	if err == nil && len(wanted) > 0 {
		_, err = api.GitTree.Call(ctx, g.client, api.RevParams{Repo: r.Repo, Rev: r.Head}, func(e api.TreeEntry) error {
			offer(e.Path, api.Change{
				Status: api.Unchanged, Path: e.Path, OldMode: e.Mode, NewMode: e.Mode, OldBlob: e.Blob, NewBlob: e.Blob,
			})
			return nil
		})
	}
	if Gone(err) {
		return nil
	}
	return err
}

// Changed lists what differs between two commits.
func (g *Git) Changed(ctx context.Context, r api.RangeParams) ([]api.Change, error) {
	changes, _, err := api.GitChanged.Collect(ctx, g.client, api.ChangedParams{RangeParams: r})
	return changes, err
}

// A Text is a blob's lines, numbered as a window numbers them.
type Text struct {
	Lines text.Lines
	Index *anchor.File
}

// ErrBinary is the failure to read a blob as lines.
var ErrBinary = errors.New("the file is binary")

// Text reads a blob.
func (g *Git) Text(ctx context.Context, repo api.Path, blob string) (*Text, error) {
	if t, ok := g.texts.Get(blob); ok {
		return t, nil
	}
	content, _, err := api.GitBlob.Collect(ctx, g.client, api.BlobParams{Repo: repo, Blob: blob}, 0)
	if err != nil {
		return nil, err
	}
	decoded, encoding := text.Adopt(content)
	if encoding == text.Binary {
		return nil, ErrBinary
	}
	lines := text.Split(decoded)
	t := &Text{lines, anchor.Index(lines)}
	g.texts.Put(blob, t, len(decoded)+lineCost*lines.Len())
	return t, nil
}

// Follow asks cb-intel where a definition has gone.
func (g *Git) Follow(ctx context.Context, params api.FollowParams) (api.Followed, error) {
	return api.IntelFollow.Call(ctx, g.client, params)
}

// Roots walks a commit's history.
func (g *Git) Roots(ctx context.Context, repo api.Path, commit string) (api.Roots, error) {
	return api.GitRoot.Call(ctx, g.client, api.RevParams{Repo: repo, Rev: commit})
}

// Browse opens a revision, or the current branch if that is empty. It walks no history.
func (g *Git) Browse(ctx context.Context, repo api.Path, rev string) (api.Subject, error) {
	return api.GitOpen.Call(ctx, g.client, api.OpenParams{Repo: repo, Head: rev, Browse: true})
}

// Holds reports whether a repository has a commit.
func (g *Git) Holds(ctx context.Context, repo api.Path, commit string) (bool, error) {
	has, err := api.GitHas.Call(ctx, g.client, api.RevParams{Repo: repo, Rev: commit})
	if Gone(err) {
		return false, nil
	}
	return has, err
}

// Gone reports whether an error says that something is not in the repository, rather than that nobody could look.
func Gone(err error) bool { return wire.CodeOf(err) == wire.NotFound }
