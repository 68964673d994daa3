package repo

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"code-browser/cb-git/internal/catfile"
	"code-browser/cb-git/internal/merge"
	"code-browser/cb-git/internal/object"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

const (
	// maxMerged bounds a text that is merged, and maxMergedInAll all of them together. Past either, a file that both
	// sides changed counts as a conflict, so it is shown.
	maxMerged      = 32 << 20
	maxMergedInAll = 512 << 20
	// sealLength is how much of the head's id ends a conflict. No file of that head can be made to hold it.
	sealLength = 20

	baselineMessage = "What was reviewed, on a later base"
)

// A replay applies a reviewed change to a later base, as a rebase would, except that it never stops for a conflict.
//
// It can hide no edit, whatever it gets wrong: it uses only what was reviewed and what is upstream, and all that
// differs between its result and the head is shown.
type replay struct {
	*Repo
	at rounds
	api.Baseline

	edits   map[api.Path]version
	texts   []threeWay
	made    []object.Object
	renames map[api.Path]api.Path // upstream's; nil until a file is missed
}

// rounds are the commits of two versions of a change.
type rounds struct{ oldBase, oldHead, base, head string }

// A threeWay is a file that needs its lines merged.
type threeWay struct {
	path                     api.Path
	base, reviewed, upstream version
}

func (r *Repo) replay(ctx context.Context, at rounds, changes []api.Change) (api.Baseline, error) {
	p := &replay{Repo: r, at: at, edits: map[api.Path]version{}}
	for _, c := range changes {
		if err := p.apply(ctx, c); err != nil {
			return api.Baseline{}, err
		}
	}
	if err := p.mergeTexts(ctx); err != nil {
		return api.Baseline{}, err
	}
	tree, err := r.rewrite(ctx, at.base+"^{tree}", p.edits, &p.made)
	if err == nil {
		err = r.store(ctx, p.made)
	}
	if err != nil {
		return api.Baseline{}, err
	}
	untracked, err := r.untracked(ctx, at.oldHead)
	if err == nil {
		p.Commit, err = r.commit(ctx, tree.ID, at.base, baselineMessage, untracked)
	}
	slices.Sort(p.Conflicts)
	return p.Baseline, err
}

func (p *replay) versionAt(ctx context.Context, commit string, path api.Path) (version, error) {
	entry, err := p.lookup(ctx, commit, path)
	if !isLeaf(entry.Mode) {
		return version{}, err
	}
	return version{entry.Mode, entry.Blob}, err
}

// upstream returns what the later base has made of a change's old side, and where that is.
func (p *replay) upstream(ctx context.Context, c api.Change) (v version, path api.Path, err error) {
	path = c.BasePath()
	if v, err = p.versionAt(ctx, p.at.base, path); v.mode != "" || c.Status == api.Added || err != nil {
		return v, path, err
	}
	if p.renames == nil {
		// Without the old base's other files, a rename looks like a deletion, and so is shown as a conflict.
		list, err := p.changes(ctx, p.at.oldBase, p.at.base)
		if err != nil && wire.CodeOf(err) != wire.NotFound {
			return v, path, err
		}
		p.renames = map[api.Path]api.Path{}
		for _, c := range list.changes {
			p.renames[c.BasePath()] = c.Path
		}
	}
	path = cmp.Or(p.renames[path], path)
	v, err = p.versionAt(ctx, p.at.base, path)
	return v, path, err
}

func (p *replay) apply(ctx context.Context, c api.Change) error {
	upstream, at, err := p.upstream(ctx, c)
	if err != nil {
		return err
	}
	file := threeWay{c.Path, version{c.OldMode, c.OldBlob}, version{c.NewMode, c.NewBlob}, upstream}
	switch {
	case at == c.Path:
	case c.Status != api.Renamed:
		file.path, p.Renamed = at, append(p.Renamed, [2]api.Path{c.Path, at})
	default:
		if _, taken := p.edits[at]; !taken {
			p.edits[at] = version{}
		}
		occupant, err := p.versionAt(ctx, p.at.base, c.Path)
		if err != nil {
			return err
		} else if occupant.mode != "" || at != c.OldPath { // upstream has a name of its own for the file, or a file of this name
			file.upstream = occupant
			return p.conflict(ctx, file)
		}
	}
	mode, modeAgreed := pick(file.base.mode, file.reviewed.mode, upstream.mode)
	blob, blobAgreed := pick(file.base.blob, file.reviewed.blob, upstream.blob)
	switch {
	case modeAgreed && blobAgreed && (mode == "") == (blob == "") && (c.Status != api.Renamed || upstream.mode != ""):
		p.edits[file.path] = version{mode, blob}
	case modeAgreed && isRegular(file.reviewed.mode) && isRegular(upstream.mode) && (file.base.mode == "" || isRegular(file.base.mode)):
		file.reviewed.mode, file.upstream.mode = mode, mode
		p.texts = append(p.texts, file)
	default:
		return p.conflict(ctx, file)
	}
	return nil
}

// pick merges one value.
func pick[T comparable](base, reviewed, upstream T) (value T, agreed bool) {
	if reviewed == base {
		return upstream, true
	}
	return reviewed, upstream == base || upstream == reviewed
}

// conflict settles a file that has no lines to mark on whichever side the head does not have, so that it is shown.
// A file that upstream removed and the head still has is shown whole, even if the author has edited it too.
func (p *replay) conflict(ctx context.Context, file threeWay) error {
	resolved, err := p.versionAt(ctx, p.at.head, file.path)
	if p.edits[file.path] = file.reviewed; file.reviewed == file.upstream {
		return err
	} else if resolved == file.reviewed || resolved.mode != "" && file.upstream.mode == "" {
		p.edits[file.path] = file.upstream
	}
	p.Conflicts = append(p.Conflicts, file.path)
	return err
}

// mergeTexts has git compare each side with the base while the sides are being read.
func (p *replay) mergeTexts(ctx context.Context) error {
	files, err := p.smallEnough(ctx)
	if err != nil {
		return err
	}
	var ids []string
	var pairs [2][]blobPair
	for _, file := range files {
		for i, side := range []version{file.reviewed, file.upstream} {
			ids, pairs[i] = append(ids, side.blob), append(pairs[i], blobPair{file.base.blob, side.blob})
		}
	}
	var sides [2][]comparison
	var errs [2]error
	var both sync.WaitGroup
	for i := range sides {
		both.Go(func() { sides[i], errs[i] = p.compareAll(ctx, pairs[i], asMerged) })
	}
	contents, err := p.readAll(ctx, ids, maxMerged, maxMergedInAll)
	both.Wait()
	err = cmp.Or(err, errs[0], errs[1])
	for i := 0; i < len(files) && err == nil; i++ {
		file := files[i]
		reviewed, upstream := contents[file.reviewed.blob], contents[file.upstream.blob]
		if !isPlainText(reviewed) || !isPlainText(upstream) {
			err = p.conflict(ctx, file)
			continue
		}
		merged, conflicted := merge.Texts(
			merge.Side{Text: reviewed, Hunks: sides[0][i].hunks}, merge.Side{Text: upstream, Hunks: sides[1][i].hunks}, p.at.head[:sealLength])
		blob := p.format().Blob(merged)
		if p.edits[file.path], p.made = (version{file.reviewed.mode, blob.ID}), append(p.made, blob); conflicted {
			p.Conflicts = append(p.Conflicts, file.path)
		}
	}
	return err
}

// smallEnough returns the texts whose versions are all present and within maxMerged. The others are conflicts.
func (p *replay) smallEnough(ctx context.Context) (files []threeWay, err error) {
	var ids []string
	for _, file := range p.texts {
		ids = append(ids, cmp.Or(file.base.blob, file.reviewed.blob), file.reviewed.blob, file.upstream.blob)
	}
	if err := p.need(ctx, ids...); err != nil {
		return nil, err
	}
	found, err := p.objects.Info(ctx, ids...)
	for i := 0; i < len(p.texts) && err == nil; i++ {
		if slices.ContainsFunc(found[3*i:][:3], func(o catfile.Object) bool { return o.Type != "blob" || o.Size > maxMerged }) {
			err = p.conflict(ctx, p.texts[i])
		} else {
			files = append(files, p.texts[i])
		}
	}
	return files, p.explain(err)
}

// isPlainText reports whether content was read, and can be cut into lines as it is. Like git, it goes by a NUL.
func isPlainText(content []byte) bool {
	return content != nil && bytes.IndexByte(content[:min(len(content), text.SniffLength)], 0) < 0
}
