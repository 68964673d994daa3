package repo

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// maxHeld bounds the objects of a change's history. Past it, only what differs between its two ends is held.
	maxHeld = 200_000
	// maxPacks is how many packs a vault may have before they are joined. Every git that starts looks at each.
	maxPacks = 32
)

var errTooMany = errors.New("too many objects")

// Hold implements api.GitHold.
func (r *Repo) Hold(ctx context.Context, p api.RangeParams) (none wire.None, err error) {
	if r.clone != nil {
		// The remote too forgets a head that is force-pushed away, so its files must be here by then.
		if _, err := r.Keep(ctx, api.GitKeepParams{Commits: []string{p.Base, p.Head}}); err != nil {
			return none, err
		}
		return none, r.needChange(ctx, p.Base, p.Head)
	}
	base, head, err := r.resolvePair(ctx, p.Base, p.Head)
	if err != nil || r.isEmpty(head) || r.vault.Holds(base, head) {
		return none, err
	}
	if r, err = r.WithVault(); err != nil {
		return none, err
	}
	r.set.packing.Lock()
	defer r.set.packing.Unlock()
	ids, err := r.perishable(ctx, base, head)
	if err != nil {
		return none, err
	}
	if _, err := r.pack(ctx, ids); err != nil {
		return none, err
	}
	if err := r.vault.NoteHeld(base, head); err != nil {
		return none, err
	}
	return none, r.joinPacks(ctx)
}

// perishable lists what a review needs and a force-push could lose: both sides of the change, and all that its commits
// add to the default branch.
func (r *Repo) perishable(ctx context.Context, base, head string) ([]string, error) {
	wanted := map[string]bool{}
	for _, commit := range []string{base, head} {
		wanted[commit], wanted[commit+"^{tree}"] = true, true
	}
	call := git.Call{Command: git.DiffTree, Flags: []string{"--raw", "-t", "--no-renames"}, IDs: []string{base, head}}
	err := r.run(ctx, call, git.Records("    \x00\x00", func(fields []string) error {
		wanted[fields[2]], wanted[fields[3]] = true, true
		return nil
	}))
	if err != nil {
		return nil, err
	}
	history, err := r.unpublished(ctx, base, head)
	if err != nil {
		return nil, err
	}
	for _, id := range history {
		wanted[id] = true
	}
	// A partial clone lacks some, and a submodule's commit or an absent side names none.
	objects, err := r.objects.Info(ctx, slices.Sorted(maps.Keys(wanted))...)
	var ids []string
	for _, o := range objects {
		if o.Found() && !r.isEmpty(o.ID) {
			ids = append(ids, o.ID)
		}
	}
	return ids, r.explain(err)
}

// unpublished lists the objects that came after the base left the default branch. It prefers a remote's copy of that
// branch, since local commits get rewritten.
func (r *Repo) unpublished(ctx context.Context, base, head string) (ids []string, err error) {
	branch, err := r.defaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	if len(branch) > 1 && strings.HasPrefix(branch[0].ref, heads) {
		branch = branch[1:]
	}
	stable := ""
	if len(branch) > 0 {
		if stable, err = r.mergeBase(ctx, base, branch.commits()); err != nil && wire.CodeOf(err) != wire.NotFound {
			return nil, err
		}
	}
	call := git.Call{Command: git.RevList, Flags: []string{"--objects", "--no-object-names", "--missing=allow-any"}, IDs: []string{head}}
	if stable == "" {
		stable = base
	} else if stable != base {
		call.IDs = append(call.IDs, base)
	}
	call.IDs = append(call.IDs, r.excluding(stable)...)
	err = r.run(ctx, call, git.Records("\n", func(fields []string) error {
		if ids = append(ids, fields[0]); len(ids) > maxHeld {
			return errTooMany
		}
		return nil
	}))
	if errors.Is(err, errTooMany) || wire.CodeOf(err) == wire.NotFound {
		return nil, nil
	}
	return ids, err
}

// pack writes a pack into the vault, and returns its name. Input is what the flags call for, an item to a line.
func (r *Repo) pack(ctx context.Context, input []string, flags ...string) (name string, err error) {
	writer := Repo{git: r.git.Writing(r.vault.Dir(), r.dirs)}
	name, err = writer.line(ctx, git.Call{
		Command: git.PackObjects, Flags: flags, Paths: []string{r.vault.PackPrefix()}, Input: strings.Join(input, "\n") + "\n",
	})
	return "pack-" + name + ".pack", err
}

func (r *Repo) joinPacks(ctx context.Context) error {
	packs := r.vault.Packs()
	if len(packs) <= maxPacks {
		return nil
	}
	joined, err := r.pack(ctx, packs, "--stdin-packs")
	for i := 0; i < len(packs) && err == nil && slices.Contains(r.vault.Packs(), joined); i++ {
		if packs[i] != joined {
			err = r.vault.DropPack(packs[i])
		}
	}
	return err
}
