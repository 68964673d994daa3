package repo

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// renameLimit bounds the search for files that were both renamed and edited, which compares every deleted file with
	// every added one: it is skipped past renameLimit² pairs. Files that kept their content or their base name are
	// paired first, and at any number.
	renameLimit = 3000

	similarRenames = "-M"
	// exactRenames needs no blob.
	exactRenames = "-M100%"
)

// A changeList is what differs between two commits.
type changeList struct {
	changes []api.Change
	renames string // the flag that paired them
}

func (l changeList) size() (bytes int) {
	for _, c := range l.changes {
		bytes += 160 + len(c.Path) + len(c.OldPath) + 2*max(len(c.OldBlob), len(c.NewBlob))
	}
	return bytes
}

// Changed implements api.GitChanged.
func (r *Repo) Changed(ctx context.Context, p api.ChangedParams, send func(api.Change) error) error {
	base, head, err := r.resolvePair(ctx, p.Base, p.Head)
	if err != nil {
		return err
	}
	// Without the network the list is still worth having, and reading a file says what is wrong.
	_ = r.needChange(ctx, base, head)
	list, err := r.changes(ctx, base, head)
	if err != nil {
		return err
	}
	if p.Stat {
		return r.stats(ctx, base, head, list, send)
	}
	for _, change := range list.changes {
		if err := send(change); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) changes(ctx context.Context, base, head string) (changeList, error) {
	if base == head {
		return changeList{}, nil
	}
	// A partial clone may lack the blobs to compare. It is asked each time, since they may arrive unannounced.
	list, err := r.pairedBy(ctx, base, head, similarRenames)
	if wire.CodeOf(err) == wire.NotFound {
		return r.pairedBy(ctx, base, head, exactRenames)
	}
	return list, err
}

func (r *Repo) pairedBy(ctx context.Context, base, head, renames string) (changeList, error) {
	return r.caches.changes.Get(ctx, r.key(base, head, renames), func() (changeList, error) {
		return r.diffTree(ctx, base, head, renames)
	})
}

func diffTreeCall(format, renames, base, head string) git.Call {
	return git.Call{
		Command: git.DiffTree,
		Flags:   []string{format, renames, "-l" + strconv.Itoa(renameLimit)},
		IDs:     []string{base, head},
	}
}

func (r *Repo) diffTree(ctx context.Context, base, head, renames string) (changeList, error) {
	// One slice that grew to hold the longest list would leave four times its size behind.
	const partSize = 4096
	var parts [][]api.Change
	var part []api.Change
	stderr, err := r.git.Run(ctx, diffTreeCall("--raw", renames, base, head), func(out *git.Reader) error {
		for out.More() {
			change, err := readChange(out)
			if err != nil {
				return err
			}
			if len(part) == partSize {
				parts, part = append(parts, part), make([]api.Change, 0, partSize)
			}
			if part = append(part, change); len(parts)*partSize+len(part) > maxFiles {
				return wire.Errorf(wire.Limit, "over %d files differ, which is the limit; compare closer revisions", maxFiles)
			}
		}
		return nil
	})
	if err != nil {
		return changeList{}, r.explain(err)
	}
	list := changeList{slices.Concat(append(parts, part)...), renames}
	if renames == exactRenames || strings.Contains(stderr, "rename detection was skipped") {
		for i, c := range list.changes {
			list.changes[i].MaybeRenamed = c.Status == api.Added || c.Status == api.Deleted
		}
	}
	return list, nil
}

// readChange reads ":OLDMODE NEWMODE OLDID NEWID STATUS" and a path, or two for a rename, each ended by a NUL.
func readChange(out *git.Reader) (api.Change, error) {
	record, err := out.Field(0)
	if err != nil {
		return api.Change{}, err
	}
	fields := slices.AppendSeq(make([]string, 0, 5), strings.FieldsSeq(strings.TrimPrefix(record, ":")))
	if len(fields) != 5 {
		return api.Change{}, malformed("diff-tree", record)
	}
	c := api.Change{OldMode: api.Mode(fields[0]), NewMode: api.Mode(fields[1]), OldBlob: fields[2], NewBlob: fields[3]}
	switch fields[4][0] {
	case 'A':
		c.Status, c.OldMode, c.OldBlob = api.Added, "", ""
	case 'D':
		c.Status, c.NewMode, c.NewBlob = api.Deleted, "", ""
	case 'M':
		c.Status = api.Modified
	case 'T':
		c.Status = api.TypeChanged
	case 'R':
		oldPath, err := out.Field(0)
		if err != nil {
			return api.Change{}, err
		}
		c.Status, c.OldPath = api.Renamed, api.Path(oldPath)
	default:
		return api.Change{}, malformed("diff-tree", record)
	}
	path, err := out.Field(0)
	c.Path = api.Path(path)
	return c, err
}
