package repo

import (
	"context"
	"os"
	"path/filepath"

	"code-browser/cb-git/internal/git"
	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/object"
	"code-browser/cb-git/internal/worktree"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const uncommittedMessage = "Uncommitted work"

// uncommitted is Subject for the working tree. If nothing is uncommitted, the head is the current commit itself.
func (r *Repo) uncommitted(ctx context.Context, p api.OpenParams) (subject api.Subject, err error) {
	switch {
	case p.Range+p.Head != "":
		return subject, wire.Errorf(wire.Invalid, "the head of uncommitted work is the working tree; name only a base, with --base")
	case r.facts.Bare || r.clone != nil:
		return subject, wire.Errorf(wire.Invalid, "%s has no working tree, so nothing is uncommitted; open a checkout", r.describe(nil).Name)
	}
	own, err := r.WithVault()
	if err != nil {
		return subject, err
	}
	own.prefix = r.prefix
	// Git starts up, and finds the current commit, while the files are being read.
	opened := make(chan error, 1)
	go func() {
		var err error
		subject, err = own.Subject(ctx, api.OpenParams{Base: p.Base, Browse: p.Base == ""})
		opened <- err
	}()
	tree, untracked, err := worktree.Scan(ctx, worktree.Request{
		Dirs: r.dirs, Format: r.format(), Repo: scanned{ctx, own}, Skip: r.set.ownDirs(), Memory: &r.set.readings,
	})
	if openErr := <-opened; openErr != nil {
		return subject, openErr
	} else if err != nil {
		return subject, err
	}
	current := subject.Head
	if subject.Head.Commit, err = own.commitWork(ctx, tree, untracked, current.Commit); err != nil {
		return subject, err
	}
	if subject.Head != current {
		subject.Head.Label += api.UncommittedSuffix
	} else if subject.Browsing() {
		subject.Notice = "Nothing is uncommitted"
	}
	if p.Browse {
		subject.Base = subject.Head
	} else if p.Base == "" && !subject.Browsing() {
		subject.Base = r.labelled(current.Commit, current.Commit) // the branch will move on
	}
	return subject, nil
}

// commitWork returns the commit of a scanned tree, or the parent if that has the same one.
func (r *Repo) commitWork(ctx context.Context, tree *worktree.Tree, untracked []api.Path, parent string) (string, error) {
	if before, err := r.objects.Info(ctx, parent+"^{tree}"); err != nil || before[0].ID == tree.ID {
		return parent, r.explain(err)
	}
	// A tree that git finds has all of its subtrees, so few are asked about.
	var lacking []object.Object
	for level := []*worktree.Tree{tree}; len(level) > 0; {
		ids := make([]string, len(level))
		for i, t := range level {
			ids[i] = t.ID
		}
		found, err := r.objects.Info(ctx, ids...)
		if err != nil {
			return "", r.explain(err)
		}
		var next []*worktree.Tree
		for i, t := range level {
			if !found[i].Found() {
				lacking, next = append(lacking, t.Object), append(next, t.Subtrees...)
			}
		}
		level = next
	}
	for i := range lacking {
		if err := r.vault.Put(lacking[len(lacking)-1-i]); err != nil {
			return "", err
		}
	}
	return r.commit(ctx, tree.ID, parent, uncommittedMessage, untracked)
}

// commit makes a commit in the vault, dated like its parent.
func (r *Repo) commit(ctx context.Context, tree, parent, message string, untracked []api.Path) (id string, err error) {
	header := parseCommitHeader("")
	if r.isEmpty(parent) {
		parent = ""
	} else if header, err = r.commitHeader(ctx, parent); err != nil {
		return "", err
	}
	commit := r.format().Commit(tree, parent, header.committed, message)
	if err := r.vault.NoteUntracked(commit.ID, untracked); err != nil {
		return "", err
	}
	return commit.ID, r.vault.Put(commit)
}

// ownDirs returns the directories that cb writes to as it works, without symlinks.
func (s *Set) ownDirs() (dirs []string) {
	for _, dir := range []string{s.data, s.private.Cache} {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dirs = append(dirs, resolved)
		}
	}
	return dirs
}

// scanned is a worktree.Repository.
type scanned struct {
	ctx context.Context
	*Repo
}

func (s scanned) Put(blob object.Object) error { return s.vault.Put(blob) }

func (s scanned) Content(id string) []byte {
	if id == "" {
		return nil
	}
	content, _ := s.peek(s.ctx, id, api.MaxBlob) // a blob that is missing has no carriage returns to keep
	return content
}

func (s scanned) Files(tree string) (files []api.TreeEntry, err error) {
	err = s.listTree(s.ctx, tree, func(file api.TreeEntry) error {
		files = append(files, file)
		return nil
	})
	return files, err
}

// HeadOf reads the other repository as warily as any. If it is damaged, it counts as none.
func (s scanned) HeadOf(dir string) string {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return ""
	}
	dirs, _, err := gitdir.Find(dir)
	if err != nil || dirs.Top != dir {
		return ""
	}
	facts, err := dirs.Facts()
	if _, stampErr := dirs.Stamp(); err != nil || stampErr != nil || facts.Objects != s.facts.Objects {
		return ""
	}
	private, err := s.set.private.Dir(facts.Format)
	if err != nil {
		return ""
	}
	other := Repo{git: s.git.For(dirs, private)}
	commit, _ := other.line(s.ctx, git.Call{Command: git.HeadID})
	return commit
}
