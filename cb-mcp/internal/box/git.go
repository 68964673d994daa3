package box

import (
	"context"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

// An Entry is a line of git status.
type Entry struct {
	Status  string   `json:"status" jsonschema:"Two letters, for the index and the working tree, as in git status --short"`
	Path    api.Path `json:"path"`
	OldPath api.Path `json:"old_path,omitempty"`
}

// Status returns git's line about the branch, and what is uncommitted.
func (b *Box) Status(ctx context.Context) (branch string, entries []Entry, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	printed, err := b.output(ctx, "", "status")
	branch, entries = parseStatus(printed)
	return branch, entries, err
}

func parseStatus(printed string) (branch string, entries []Entry) {
	branch, printed, _ = strings.Cut(printed, "\x00")
	for printed != "" {
		var record, from string
		if record, printed, _ = strings.Cut(printed, "\x00"); len(record) < len("XY p") {
			continue
		}
		if strings.ContainsAny(record[:2], "RC") {
			from, printed, _ = strings.Cut(printed, "\x00")
		}
		entries = append(entries, Entry{record[:2], api.Path(record[3:]), api.Path(from)})
	}
	return strings.TrimPrefix(branch, "## "), entries
}

// Commit commits some paths or, given none, everything. author signs it if the box's git knows nobody.
func (b *Box) Commit(ctx context.Context, message, author string, paths []api.Path) (commit string, err error) {
	args := []string{"commit", author}
	for _, path := range paths {
		name, err := argument(path)
		if err != nil {
			return "", err
		}
		args = append(args, name)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	printed, err := b.output(ctx, message, args...)
	if commit = strings.TrimSpace(printed); err == nil && !gitid.Valid(commit) {
		return "", errGarbled
	}
	return commit, err
}
