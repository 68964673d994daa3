package repo

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// Hunks implements api.GitHunks. A submodule counts as a file with no lines.
func (r *Repo) Hunks(ctx context.Context, p api.HunksParams, send func(api.Hunk) error) error {
	old, current, err := r.comparable(ctx, p.FileParams)
	if err != nil {
		return err
	}
	hunks, err := r.diff(ctx, old, current, p.IgnoreWhitespace)
	if err != nil {
		return err
	}
	for _, hunk := range hunks {
		if err := send(hunk); err != nil {
			return err
		}
	}
	return nil
}

// Binary reports whether a path's two sides differ and one of them is not text.
func (r *Repo) Binary(ctx context.Context, p api.FileParams) (bool, error) {
	old, current, err := r.comparable(ctx, p)
	if err != nil {
		return false, err
	}
	return r.anyBinary(ctx, old, current)
}

// comparable returns a path's two sides, both usable. If they are the same, it returns two empty ones.
func (r *Repo) comparable(ctx context.Context, p api.FileParams) (old, current blob, err error) {
	_, change, err := r.change(ctx, p)
	if err != nil || change.OldBlob == change.NewBlob {
		return blob{}, blob{}, err
	}
	if old, current, err = r.sides(ctx, change); err != nil {
		return blob{}, blob{}, err
	}
	return old, current, cmp.Or(r.usable(old, contentOf(change.BasePath())), r.usable(current, contentOf(change.Path)))
}

func (r *Repo) anyBinary(ctx context.Context, sides ...blob) (bool, error) {
	return r.anyEncoding(ctx, sides, func(e text.Encoding) bool { return e == text.Binary })
}

// anyEncoding reports whether a side has an encoding that is wanted, which must be binary or UTF-16.
func (r *Repo) anyEncoding(ctx context.Context, sides []blob, wanted func(text.Encoding) bool) (bool, error) {
	for _, side := range sides {
		content, err := r.start(ctx, side)
		if err != nil {
			return false, err
		}
		// Only UTF-16 takes the whole blob to recognise.
		if !bytes.HasPrefix(content, []byte("\xff\xfe")) && !bytes.HasPrefix(content, []byte("\xfe\xff")) {
			content = content[:min(len(content), text.SniffLength)]
		} else if content, err = r.content(ctx, side); err != nil {
			return false, err
		}
		if wanted(text.Detect(content)) {
			return true, nil
		}
	}
	return false, nil
}

// diff compares two usable blobs.
func (r *Repo) diff(ctx context.Context, old, current blob, ignoreSpace bool) ([]api.Hunk, error) {
	var flags []string
	if ignoreSpace {
		flags = []string{"--ignore-all-space"}
	}
	return r.caches.hunks.Get(ctx, r.key(old.id, current.id, strconv.FormatBool(ignoreSpace)), func() ([]api.Hunk, error) {
		switch {
		case old == current:
			return nil, nil
		case old.size == 0 || current.size == 0:
			return r.diffWithNothing(ctx, old, current)
		}
		return r.diffBlobs(ctx, old, current, flags)
	})
}

var errUTF16 = errors.New("a side is UTF-16")

// diffBlobs looks for UTF-16 while git is already at work, since it is rare and a large blob takes a while to read.
func (r *Repo) diffBlobs(ctx context.Context, old, current blob, flags []string) (hunks []api.Hunk, err error) {
	call := git.Call{Command: git.DiffBlobs, Flags: flags, IDs: []string{old.id, current.id}}
	err = r.run(ctx, call, func(out *git.Reader) error {
		utf16, err := r.anyEncoding(ctx, []blob{old, current}, text.Encoding.IsUTF16)
		if utf16 {
			return errUTF16
		} else if err == nil {
			hunks, err = parsePatch(out)
		}
		return err
	})
	if errors.Is(err, errUTF16) {
		return r.diffDecoded(ctx, old, current, flags)
	}
	return hunks, err
}

// diffWithNothing needs no git, because the one hunk is all of the side that has lines.
func (r *Repo) diffWithNothing(ctx context.Context, old, current blob) ([]api.Hunk, error) {
	var lines [2]int
	for i, side := range []blob{old, current} {
		content, err := r.content(ctx, side)
		if err != nil {
			return nil, err
		}
		if text.Detect(content).IsUTF16() {
			decoded, _ := text.Decode(content)
			content = []byte(decoded)
		}
		for range bytes.Lines(content) {
			lines[i]++
		}
	}
	if lines[0]+lines[1] == 0 {
		return nil, nil
	}
	return []api.Hunk{{OldStart: min(lines[0], 1), OldLines: lines[0], NewStart: min(lines[1], 1), NewLines: lines[1]}}, nil
}

// diffDecoded goes through temporary files, since git compares only what it can find by id or by name.
func (r *Repo) diffDecoded(ctx context.Context, old, current blob, flags []string) ([]api.Hunk, error) {
	dir, err := os.MkdirTemp(r.private, "decoded-")
	if err != nil { // a cache can be intact and read-only
		if dir, err = os.MkdirTemp("", "cb-git-"); err != nil {
			return nil, err
		}
	}
	defer os.RemoveAll(dir)
	call := git.Call{Command: git.DiffFiles, Flags: flags}
	for _, side := range []blob{old, current} {
		content, err := r.content(ctx, side)
		if err != nil {
			return nil, err
		}
		decoded, _ := text.Decode(content)
		path := filepath.Join(dir, side.id)
		if err := os.WriteFile(path, []byte(decoded), 0o600); err != nil {
			return nil, err
		}
		call.Paths = append(call.Paths, path)
	}
	var hunks []api.Hunk
	err = r.run(ctx, call, func(out *git.Reader) (err error) {
		hunks, err = parsePatch(out)
		return err
	})
	return hunks, err
}

// parsePatch reads the hunk headers of one file's patch. No line of the file can pass for one, since git puts a sign
// before each.
func parsePatch(out *git.Reader) (hunks []api.Hunk, err error) {
	for out.More() {
		line, err := out.LineStart()
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(line, "@@ -") {
			continue
		}
		hunk, err := parseHunkHeader(line)
		if err != nil {
			return nil, err
		}
		hunks = append(hunks, hunk)
	}
	return hunks, nil
}

func parseHunkHeader(line string) (api.Hunk, error) {
	ranges, _, _ := strings.Cut(strings.TrimPrefix(line, "@@ -"), " @@")
	oldRange, newRange, _ := strings.Cut(ranges, " +")
	oldStart, oldLines, oldErr := parseRange(oldRange)
	newStart, newLines, newErr := parseRange(newRange)
	if oldErr != nil || newErr != nil {
		return api.Hunk{}, malformed("diff", line)
	}
	return api.Hunk{OldStart: oldStart, OldLines: oldLines, NewStart: newStart, NewLines: newLines}, nil
}

// parseRange reads "START,LINES", or "START" for one line.
func parseRange(s string) (start, lines int, err error) {
	first, count, found := strings.Cut(s, ",")
	if !found {
		count = "1"
	}
	if start, err = strconv.Atoi(first); err == nil {
		lines, err = strconv.Atoi(count)
	}
	return start, lines, err
}
