// Package source reads documents and file lists from the services. Its functions block, so they run as effects.
package source

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"code-browser/cb-view/internal/doc"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A Source reads one subject.
type Source struct {
	Client  *wire.Client
	Subject api.Subject
	// Lease, if set, is the token of the sandbox in which language servers may run.
	Lease string
	// InHand, if set, is a file that need not be asked for.
	InHand *api.WholeFile
}

// Reading says how to read a file.
type Reading struct {
	IgnoreWhitespace bool
	// Insist reads a file that would otherwise get a notice because it is generated or binary.
	Insist bool
	// Bytes decodes nothing, so that no encoding can disguise what a program would read.
	Bytes bool
}

// Head names the subject's head.
func (s Source) Head() api.RevParams {
	return api.RevParams{Repo: s.Subject.Repo.Location, Rev: s.Subject.Head.Commit}
}

// Changes lists the changed files, with their line counts if asked.
func (s Source) Changes(ctx context.Context, stat bool) ([]api.Change, error) {
	if s.Subject.Browsing() {
		return nil, nil
	}
	changes, _, err := api.GitChanged.Collect(ctx, s.Client, api.ChangedParams{RangeParams: s.Subject.Range(), Stat: stat})
	return changes, err
}

// Tree lists the head's paths.
func (s Source) Tree(ctx context.Context) ([]api.Path, error) {
	var paths []api.Path
	_, err := api.GitTree.Call(ctx, s.Client, s.Head(), func(entry api.TreeEntry) error {
		paths = append(paths, entry.Path)
		return nil
	})
	return paths, err
}

// File describes a path.
func (s Source) File(ctx context.Context, path api.Path) (api.File, error) {
	return api.GitFile.Call(ctx, s.Client, api.FileParams{RangeParams: s.Subject.Range(), Path: path})
}

// Read returns a file's document. What goes wrong becomes its notice, so one bad file never stops a review.
func (s Source) Read(ctx context.Context, file api.File, how Reading) *doc.Doc {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.assemble(ctx, file, how, s.compare(ctx, file.Path, how))
}

// ReadPath is File and Read.
func (s Source) ReadPath(ctx context.Context, path api.Path, how Reading) (*doc.Doc, error) {
	if IsDependency(path) {
		return s.readDependency(ctx, path)
	}
	if whole := s.InHand; whole != nil && whole.File.Path == path && how == (Reading{}) {
		return s.assemble(ctx, whole.File, how, func() ([]api.Hunk, error) { return whole.Hunks, nil }), nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hunks := s.compare(ctx, path, how)
	file, err := s.File(ctx, path)
	if err != nil {
		return nil, err
	}
	return s.assemble(ctx, file, how, hunks), nil
}

// compare starts on a path's hunks and returns the function that waits for them. They take longest, so they are asked
// for before it is known whether they will be needed.
func (s Source) compare(ctx context.Context, path api.Path, how Reading) func() ([]api.Hunk, error) {
	hunks := sync.OnceValues(func() ([]api.Hunk, error) {
		hunks, _, err := api.GitHunks.Collect(ctx, s.Client, api.HunksParams{
			FileParams: api.FileParams{RangeParams: s.Subject.Range(), Path: path}, IgnoreWhitespace: how.IgnoreWhitespace,
		})
		return hunks, err
	})
	if !s.Subject.Browsing() {
		go hunks() //nolint:errcheck // the outcome is kept for the next call
	}
	return hunks
}

func (s Source) assemble(ctx context.Context, file api.File, how Reading, compared func() ([]api.Hunk, error)) *doc.Doc {
	if notice := doc.FileNotice(file, how.Insist); notice != nil {
		return doc.Withheld(file, notice)
	}
	sides, err := s.sides(ctx, file, how)
	if err != nil {
		return doc.Failed(file, err)
	}
	if notice := doc.ContentNotice(file, sides, how.Insist || how.Bytes); notice != nil {
		return doc.Withheld(file, notice)
	}
	var hunks []api.Hunk
	onlyWhitespace := false
	switch {
	case file.OldBlob == file.NewBlob:
	case how.Bytes, file.OldMode == "" || file.NewMode == "" || file.OldMode == api.ModeSubmodule || file.NewMode == api.ModeSubmodule:
		hunks = replacement(sides[doc.Base].Lines.Len(), sides[doc.Head].Lines.Len())
	default:
		if hunks, err = compared(); err != nil {
			return doc.Failed(file, err)
		}
		onlyWhitespace = how.IgnoreWhitespace && len(hunks) == 0
	}
	d, err := doc.New(file, sides, hunks)
	if err != nil {
		return doc.Failed(file, err)
	}
	if onlyWhitespace {
		d.Labels = append(d.Labels, "only whitespace changed")
	}
	return d
}

// replacement returns the hunks that swap all of one side for all of the other.
func replacement(oldLines, newLines int) []api.Hunk {
	if oldLines+newLines == 0 {
		return nil
	}
	return []api.Hunk{{OldStart: min(oldLines, 1), OldLines: oldLines, NewStart: min(newLines, 1), NewLines: newLines}}
}

func (s Source) sides(ctx context.Context, file api.File, how Reading) (sides [2]doc.Content, err error) {
	if file.OldBlob == file.NewBlob {
		content, err := s.content(ctx, file.NewMode, file.NewBlob, file.NewSize, how)
		return [2]doc.Content{content, content}, err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		sides[doc.Head], err = s.content(ctx, file.NewMode, file.NewBlob, file.NewSize, how)
		return err
	})
	group.Go(func() (err error) {
		sides[doc.Base], err = s.content(ctx, file.OldMode, file.OldBlob, file.OldSize, how)
		return err
	})
	err = group.Wait()
	return sides, err
}

func (s Source) content(ctx context.Context, mode api.Mode, blob string, size int64, how Reading) (doc.Content, error) {
	switch mode {
	case "":
		return doc.Decode(nil), nil
	case api.ModeSubmodule:
		return doc.Decode([]byte("submodule at commit " + blob)), nil
	}
	bytes, err := s.blob(ctx, blob, size)
	if how.Bytes {
		return doc.Undecoded(bytes), err
	}
	return doc.Decode(bytes), err
}

func (s Source) blob(ctx context.Context, id string, size int64) ([]byte, error) {
	if s.InHand != nil && s.InHand.Blobs[id] != nil {
		return s.InHand.Blobs[id], nil
	}
	bytes, _, err := api.GitBlob.Collect(ctx, s.Client, api.BlobParams{Repo: s.Subject.Repo.Location, Blob: id}, int(max(size, 0)))
	return bytes, err
}
