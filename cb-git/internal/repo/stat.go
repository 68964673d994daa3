package repo

import (
	"cmp"
	"context"
	"strconv"

	"code-browser/cb-git/internal/generated"
	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// stats sends each change with its Stat. One git counts the lines of all the files, as far as it can.
func (r *Repo) stats(ctx context.Context, base, head string, list changeList, send func(api.Change) error) error {
	judge := r.judge(base)
	left := list.changes
	// finish completes and sends the next change, given git's count of it if there is one.
	finish := func(stat api.Stat, counted bool) (err error) {
		c := left[0]
		if !counted {
			if stat, err = r.stat(ctx, c); err != nil {
				return err
			}
		}
		stat.Generated, err = judge.generated(ctx, c, func(id string) ([]byte, error) {
			return r.peek(ctx, id, generated.HeaderLength)
		})
		if err != nil {
			return err
		}
		c.Stat, left = &stat, left[1:]
		return send(c)
	}
	if len(left) > 0 {
		err := r.run(ctx, diffTreeCall("--numstat", list.renames, base, head), func(out *git.Reader) error {
			for out.More() {
				path, stat, err := readNumstat(out)
				if err != nil {
					return err
				}
				if len(left) == 0 || path != left[0].Path {
					return malformed("diff-tree", string(path))
				}
				// What git calls binary may be UTF-16.
				if err := finish(stat, !stat.Binary); err != nil {
					return err
				}
			}
			return nil
		})
		// Git gives up at the first blob that a partial clone lacks. The rest are counted one by one.
		if err != nil && wire.CodeOf(err) != wire.NotFound {
			return err
		}
	}
	for len(left) > 0 {
		if err := finish(api.Stat{}, false); err != nil {
			return err
		}
	}
	return nil
}

// readNumstat reads "ADDED\tDELETED\tPATH\0". A rename has an empty path and then two more, and a binary file has
// dashes for numbers.
func readNumstat(out *git.Reader) (api.Path, api.Stat, error) {
	var fields []string
	for ends := "\t\t\x00"; len(fields) < len(ends); {
		field, err := out.Field(ends[len(fields)])
		if err != nil {
			return "", api.Stat{}, err
		}
		if fields = append(fields, field); len(fields) == 3 && field == "" {
			ends += "\x00\x00"
		}
	}
	path := api.Path(fields[len(fields)-1])
	if fields[0] == "-" {
		return path, api.Stat{Binary: true}, nil
	}
	added, addedErr := strconv.Atoi(fields[0])
	deleted, deletedErr := strconv.Atoi(fields[1])
	return path, api.Stat{Added: added, Deleted: deleted}, cmp.Or(addedErr, deletedErr)
}

// stat counts the lines of one change.
func (r *Repo) stat(ctx context.Context, c api.Change) (stat api.Stat, err error) {
	old, current, err := r.sides(ctx, c)
	switch {
	case err != nil:
		return stat, err
	case min(old.size, current.size) < 0:
		return api.Stat{Binary: true, Missing: true}, nil
	case max(old.size, current.size) > api.MaxBlob:
		return api.Stat{Binary: true}, nil
	}
	if stat.Binary, err = r.anyBinary(ctx, old, current); err != nil || stat.Binary {
		return stat, err
	}
	hunks, err := r.diff(ctx, old, current, false)
	for _, hunk := range hunks {
		stat.Added += hunk.NewLines
		stat.Deleted += hunk.OldLines
	}
	return stat, err
}
