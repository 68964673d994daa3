package server_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
)

var seeds = flag.Int("seeds", 40, "how many random histories each property of git.since is tried on")

// A story is a random history, made with git's own commands. No two of its lines are the same, so each says who wrote
// it, and what must be marked follows from sets of lines without any diff.
type story struct {
	workdir
	*rand.Rand
	written   int
	conflicts int
}

func (s *story) line(who string) string {
	s.written++
	return fmt.Sprintf("%s wrote line %d, number %d\n", who, s.written, s.Uint32())
}

func (s *story) read(path string) []string {
	content, _ := os.ReadFile(s.Join(path))
	return slices.Collect(strings.Lines(string(content)))
}

func (s *story) create(who string) {
	var text strings.Builder
	for range 30 {
		text.WriteString(s.line(who))
	}
	s.put(fmt.Sprintf("d%d/f%d", s.IntN(2), s.written), text.String())
}

// edit makes a few changes to the working tree. Each side renames or deletes only a file of its own choosing, rarely.
func (s *story) edit(who string) {
	for range 1 + s.IntN(3) {
		files, _ := filepath.Glob(s.Join("d*/f*"))
		path := strings.TrimPrefix(files[s.IntN(len(files))], s.Dir+"/")
		lines := s.read(path)
		at := s.IntN(len(lines))
		switch n := s.IntN(24); {
		case n == 0:
			s.create(who)
		case n == 1 && len(files) > 2:
			s.remove(path)
		case n == 2:
			s.written++
			check(s.t, os.Rename(s.Join(path), s.Join(fmt.Sprintf("%s-%d", path, s.written))))
		case n < 8 && len(lines) > 1:
			s.put(path, strings.Join(slices.Delete(lines, at, at+1), ""))
		case n < 16:
			s.put(path, strings.Join(slices.Insert(lines, at+s.IntN(2), s.line(who)), ""))
		default:
			s.put(path, strings.Join(slices.Replace(lines, at, at+1, s.line(who)), ""))
		}
	}
}

func (s *story) unmerged() []string {
	return strings.Fields(s.Git("diff", "--name-only", "--diff-filter=U"))
}

// resolve keeps one side of each conflict, or both, or writes something new.
func (s *story) resolve() {
	for _, path := range s.unmerged() {
		s.conflicts++
		var kept []string
		side, choice := 0, s.IntN(4)
		for _, line := range s.read(path) {
			switch {
			case strings.HasPrefix(line, "<<<<<<<"):
				side = 1
			case strings.HasPrefix(line, "======="):
				side = 2
			case strings.HasPrefix(line, ">>>>>>>"):
				if side = 0; choice == 0 {
					kept = append(kept, s.line("author"))
				}
			case (side == 0 || side&choice != 0) && !slices.Contains(kept, line):
				kept = append(kept, line)
			}
		}
		if len(kept) > 0 {
			s.put(path, strings.Join(kept, ""))
		}
	}
	s.Git("add", "--all")
}

func (s *story) step() {
	switch s.IntN(7) {
	case 0:
		s.edit("author")
		s.commit()
	case 1:
		s.edit("author")
		s.Git("add", "--all")
		s.Git("commit", "--amend", "--allow-empty", "-m", "amended")
	case 2:
		s.Git("reset", "--soft", s.Git("merge-base", "main", "HEAD"))
		s.commit()
	case 3, 4:
		s.advance()
		for _, err := s.Try("", "rebase", "--empty=keep", "main"); err != nil; _, err = s.Try("", "rebase", "--continue") {
			s.resolve()
			s.commit()
		}
	case 5:
		s.advance()
		if _, err := s.Try("", "merge", "--no-edit", "main"); err != nil {
			s.resolve()
			s.commit()
		}
	default:
		s.advance() // and the author does not catch up
	}
}

func (s *story) advance() {
	s.Git("checkout", "main")
	s.edit("upstream")
	s.commit()
	s.Git("checkout", "feature")
}

// homes gives the files that each line of a commit is in.
func (s *story) homes(commit string) map[string][]string {
	homes := map[string][]string{}
	for record := range strings.Lines(s.Git("grep", "wrote line", commit) + "\n") {
		fields := strings.SplitN(record, ":", 3)
		homes[fields[2]] = append(homes[fields[2]], fields[1])
	}
	return homes
}

// contested returns the lines of the files that git itself cannot merge between a reviewed head and a later base.
func (s *story) contested(reviewed, base string, homes ...map[string][]string) map[string]bool {
	s.Git("checkout", "--detach", reviewed)
	_, _ = s.Try("", "merge", "--no-edit", base) // a conflict is what is being looked for
	paths, lines := s.unmerged(), map[string]bool{}
	for _, home := range homes {
		for line, files := range home {
			if slices.ContainsFunc(files, func(file string) bool { return slices.Contains(paths, file) }) {
				lines[line] = true
			}
		}
	}
	return lines
}

// marked returns the lines that a file's hunks add, and those that they remove.
func (s *service) marked(r *gittest.Repo, baseline, head string, file api.Revisit) (added, removed []string) {
	linesAt := func(commit string, path api.Path) []string {
		return slices.Collect(strings.Lines(download(s, api.GitShow, fileAt(r, commit, path))))
	}
	for _, h := range file.Hunks {
		if h.NewLines > 0 {
			added = append(added, linesAt(head, file.Path)[h.NewStart-1:][:h.NewLines]...)
		}
		if h.OldLines > 0 {
			removed = append(removed, linesAt(baseline, api.Change{Path: file.Path, OldPath: file.OldPath}.BasePath())[h.OldStart-1:][:h.OldLines]...)
		}
	}
	return added, removed
}

func TestSinceShowsEveryAuthorEditAndNoCleanUpstreamEdit(t *testing.T) {
	var tally struct{ authored, dropped, upstream, conflicts int }
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s, cb := &story{workdir: workdir{Repo: gittest.Init(t), t: t}, Rand: rand.New(rand.NewPCG(seed, 10))}, serve(t)
			s.Git("config", "merge.directoryRenames", "false")
			for range 4 {
				s.create("first")
			}
			oldBase := s.commit()
			s.Git("checkout", "-b", "feature")
			for range 2 {
				s.edit("reviewed")
				s.commit()
			}
			reviewed := s.ID("HEAD")
			for range 2 + s.IntN(4) {
				s.step()
			}
			base, head := s.Git("merge-base", "main", "feature"), s.ID("feature")

			files, baseline, err := api.GitSince.Collect(t.Context(), cb.Client, api.SinceParams{RangeParams: between(s.Repo, "main", "feature"), From: reviewed})
			check(t, err)
			added, removed := map[string]bool{}, map[string]bool{}
			for _, file := range files {
				plus, minus := cb.marked(s.Repo, baseline.Commit, head, file)
				for _, line := range plus {
					added[line] = true
				}
				for _, line := range minus {
					removed[strings.TrimPrefix(line, "| ")] = true
				}
			}

			was, seen, upstream, now := s.homes(oldBase), s.homes(reviewed), s.homes(base), s.homes(head)
			contested := s.contested(reviewed, base, was, seen, upstream, now)
			if len(contested) > 0 != (len(baseline.Conflicts) > 0) {
				t.Errorf("git finds conflicts in %q, and cb in %q", s.unmerged(), baseline.Conflicts)
			}
			all := maps.Clone(was)
			for _, homes := range []map[string][]string{seen, upstream, now} {
				maps.Copy(all, homes)
			}
			for line := range all {
				// With no further word from the author, a line would be there if both sides have it, or either added it.
				expected := seen[line] != nil && upstream[line] != nil || was[line] == nil && (seen[line] != nil || upstream[line] != nil)
				switch present := now[line] != nil; {
				case present && !expected:
					if tally.authored++; !added[line] {
						t.Errorf("the author's %q is hidden", line)
					}
				case expected && !present:
					if tally.dropped++; !removed[line] && !contested[line] {
						t.Errorf("the author's removal of %q is hidden", line)
					}
				case contested[line]:
				case added[line] || removed[line]:
					t.Errorf("%q is marked, and is no edit of the author's", line)
				case seen[line] != nil != present:
					tally.upstream++
				}
			}
			for _, path := range baseline.Conflicts {
				if !slices.ContainsFunc(files, func(f api.Revisit) bool { return f.Conflict && (f.Path == path || f.OldPath == path) }) {
					t.Errorf("the conflict in %s is hidden", path)
				}
			}
			tally.conflicts += s.conflicts
		})
	}
	if t.Logf("%+v", tally); min(tally.authored, tally.dropped, tally.upstream, tally.conflicts) == 0 {
		t.Errorf("the histories lack some kind of edit: %+v", tally)
	}
}

// Where lines repeat, as braces and blank lines do, a change can be read in several ways. cb must read it as git does.
func TestSinceIsEmptyJustWhenGitMergesCleanly(t *testing.T) {
	r, cb := gittest.Init(t), serve(t)
	var clean, conflicted int
	for seed := range uint64(*seeds) / 4 {
		random := rand.New(rand.NewPCG(seed, 11))
		line := func() string {
			return []string{"}\n", "\n", "return err\n", fmt.Sprintln("call", random.IntN(20))}[random.IntN(4)]
		}
		var edits [3][]gittest.Edit
		for file := range 40 {
			var lines []string
			for range 25 {
				lines = append(lines, line())
			}
			for side := range edits {
				text := slices.Clone(lines)
				for range 2 * min(side, 1) {
					at := random.IntN(len(text) - 1)
					text = slices.Replace(text, at, at+random.IntN(3), []string{line(), line(), line()}[:random.IntN(4)]...)
				}
				edits[side] = append(edits[side], gittest.File(fmt.Sprint(file), strings.Join(text, "")))
			}
		}
		r.Git("branch", "--force", "feature", r.Commit("upstream", "base", edits[0]...))
		reviewed, base := r.Commit("feature", "feature", edits[1]...), r.Commit("upstream", "upstream", edits[2]...)
		r.Git("checkout", "--force", "--detach", base)
		_, _ = r.Try("", "cherry-pick", "--no-commit", reviewed)
		unmerged := strings.Fields(r.Git("diff", "--name-only", "--diff-filter=U"))
		r.Git("commit", "--all", "-m", "rebased, markers and all")

		files := collect(cb, api.GitSince, api.SinceParams{RangeParams: between(r, base, "HEAD"), From: reviewed})
		equal(t, fmt.Sprint("files of seed ", seed), pluck(files, func(f api.Revisit) string { return string(f.Path) }), unmerged)
		clean, conflicted = clean+40-len(unmerged), conflicted+len(unmerged)
	}
	if t.Logf("%d clean, %d conflicted", clean, conflicted); min(clean, conflicted) == 0 {
		t.Error("the files are all of one kind")
	}
}
