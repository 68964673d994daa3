package repo

import (
	"context"
	"slices"

	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/moves"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// No moves are looked for in a file over maxMovedFile bytes, nor in those that would take a change past maxMovedInAll.
const (
	maxMovedFile  = 2 << 20
	maxMovedInAll = 64 << 20
)

// movedBatch is how many files are in memory at once.
const movedBatch = 16

// Moves implements api.GitMoves.
func (r *Repo) Moves(ctx context.Context, p api.RangeParams, send func(api.Move) error) error {
	base, head, err := r.resolvePair(ctx, p.Base, p.Head)
	if err == nil {
		err = r.needChange(ctx, base, head)
	}
	if err != nil {
		return err
	}
	list, err := r.changes(ctx, base, head)
	if err != nil || len(list.changes) == 0 {
		return err
	}
	compared := make([]comparison, len(list.changes))
	call := diffTreeCall("--patch", list.renames, base, head)
	call.Flags = append(call.Flags, asShown...)
	if err := r.run(ctx, call, func(out *git.Reader) error { return parsePatches(out, inOrderOf(list.changes, compared)) }); err != nil {
		return err
	}
	var finder moves.Finder
	room := int64(maxMovedInAll)
	for batch := range slices.Chunk(list.changes, movedBatch) {
		var ids []string
		for _, c := range batch {
			ids = append(ids, sidesOf(c)...)
		}
		contents, err := r.readAll(ctx, ids, maxMovedFile, room)
		if err != nil {
			return err
		}
		for _, content := range contents {
			room -= int64(len(content))
		}
		for i, c := range batch {
			old, oldRead := contents[c.OldBlob]
			now, nowRead := contents[c.NewBlob]
			if len(compared[i].hunks) > 0 && c.Status != api.TypeChanged && (oldRead || c.OldBlob == "") && (nowRead || c.NewBlob == "") {
				finder.Add(moves.File{Change: c, Old: linesOf(old), New: linesOf(now), Hunks: compared[i].hunks})
			}
		}
		compared = compared[len(batch):]
	}
	return sendAll(finder.Find(), nil, send)
}

// inOrderOf finds the comparisons of a change by position. A change of type takes two patches.
func inOrderOf(changes []api.Change, compared []comparison) func(header string) *comparison {
	var order []*comparison
	for i, c := range changes {
		if order = append(order, &compared[i]); c.Status == api.TypeChanged {
			order = append(order, &compared[i])
		}
	}
	return func(string) (next *comparison) {
		if len(order) > 0 {
			next, order = order[0], order[1:]
		}
		return next
	}
}

func linesOf(content []byte) text.Lines {
	decoded, _ := text.Decode(content)
	return text.Split(decoded)
}
