package repo

import (
	"context"
	"io"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
)

// A blobPair is an old blob and a new one. The id of a side with no content is empty.
type blobPair [2]string

func blobsIn(c api.Change) (pair blobPair) {
	if hasContent(c.OldMode) {
		pair[0] = c.OldBlob
	}
	if hasContent(c.NewMode) {
		pair[1] = c.NewBlob
	}
	return pair
}

// A comparison is what git makes of a blobPair.
type comparison struct {
	hunks  []api.Hunk
	binary bool
}

var (
	// asShown compares as Hunks does.
	asShown = []string{"--unified=0"}
	// asMerged compares as a rebase does. With no context at all, git would take a short cut that can shift a hunk.
	asMerged = []string{"--unified=1", "--text", "--histogram", "--no-indent-heuristic"}
)

// compareAll has one git compare any number of pairs, as the numbered files of two trees in the vault.
func (r *Repo) compareAll(ctx context.Context, pairs []blobPair, flags []string) ([]comparison, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	call := git.Call{Command: git.DiffTree, Flags: slices.Concat([]string{"--patch", "--no-renames", "--no-color"}, flags)}
	for side := range 2 {
		var entries []object.Entry
		for i, pair := range pairs {
			if pair[side] != "" {
				entries = append(entries, object.Entry{Name: strconv.Itoa(i), Mode: api.ModeFile, RawID: object.Raw(pair[side])})
			}
		}
		tree := r.format().Tree(entries)
		if err := r.vault.Put(tree); err != nil {
			return nil, err
		}
		call.IDs = append(call.IDs, tree.ID)
	}
	found := make([]comparison, len(pairs))
	byNumber := func(header string) *comparison {
		number, _, _ := strings.Cut(strings.TrimPrefix(header, "diff --git a/"), " ")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(found) {
			return &found[i]
		}
		return nil
	}
	return found, r.run(ctx, call, func(out *git.Reader) error { return parsePatches(out, byNumber) })
}

// parsePatches fills in the comparison that next gives for each file's first line. It works the hunks out from the
// signs, so that context makes no difference. No line of a file can pass for a header, since each has a sign.
func parsePatches(out *git.Reader, next func(header string) *comparison) error {
	current, inHunk, inRun := new(comparison), false, false
	var old, now int // how many lines of each side have gone by
	for out.More() {
		line, err := out.LineStart()
		if err != nil {
			return err
		}
		switch sign := line[0]; {
		case sign == 'd' && strings.HasPrefix(line, "diff "):
			if current, inHunk = next(line), false; current == nil {
				return malformed("diff-tree", line)
			}
		case sign == '@':
			h, err := parseHunkHeader(line)
			if err != nil {
				return err
			}
			old, now, inHunk, inRun = h.OldStart-min(h.OldLines, 1), h.NewStart-min(h.NewLines, 1), true, false
		case !inHunk:
			current.binary = current.binary || strings.HasPrefix(line, "Binary files ")
		case sign == ' ':
			old, now, inRun = old+1, now+1, false
		case sign == '-' || sign == '+':
			if !inRun {
				current.hunks, inRun = append(current.hunks, api.Hunk{OldStart: old, NewStart: now}), true
			}
			h := &current.hunks[len(current.hunks)-1]
			if sign == '-' {
				old, h.OldLines = old+1, h.OldLines+1
				h.OldStart = old - h.OldLines + 1
			} else {
				now, h.NewLines = now+1, h.NewLines+1
				h.NewStart = now - h.NewLines + 1
			}
		}
	}
	return nil
}

// manyBlobs is how many are worth a process of their own.
const manyBlobs = 64

// readAll returns those of some blobs that are present and at most each bytes long, until they come to total bytes.
// They are read fastest in the order of their paths.
func (r *Repo) readAll(ctx context.Context, ids []string, each, total int64) (map[string][]byte, error) {
	contents := map[string][]byte{}
	pool := r.objects
	if len(ids) >= manyBlobs {
		pool = catfile.Once(r.git)
	}
	err := pool.Contents(ctx, ids, func(i int, o catfile.Object, content io.Reader) error {
		if _, read := contents[ids[i]]; read || o.Type != "blob" || o.Size > min(each, total) {
			return nil
		}
		contents[ids[i]], total = make([]byte, o.Size), total-o.Size
		_, err := io.ReadFull(content, contents[ids[i]])
		return err
	})
	return contents, r.explain(err)
}
