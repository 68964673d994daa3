package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/cb-git/internal/gittest"
	"code-browser/cb-git/internal/vault"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// revisits words what GitSince lists, and checks that a window would be given the same hunks.
func (s *service) revisits(p api.SinceParams) (words []string) {
	s.t.Helper()
	files, baseline, err := api.GitSince.Collect(s.t.Context(), s.Client, p)
	check(s.t, err)
	for _, f := range files {
		word := fmt.Sprint(f.Status, " ", f.Path, " ", f.Hunks)
		if f.Conflict {
			word += " conflict"
		}
		if words = append(words, word); len(f.Hunks) > 0 {
			equal(s.t, "a window's hunks", collect(s, api.GitHunks, hunksOf(api.RangeParams{Repo: p.Repo, Base: baseline.Commit, Head: p.Head}, f.Path)), f.Hunks)
		}
	}
	return words
}

func TestSince(t *testing.T) {
	type edits = []gittest.Edit
	text, long := gittest.Numbered("line", 20), gittest.Numbered("long", 13)
	with := func(path string, pairs ...string) gittest.Edit {
		return gittest.File(path, strings.NewReplacer(pairs...).Replace(text))
	}
	mine, theirs := []string{"line 3\n", "mine\n"}, []string{"line 15\n", "theirs\n"}
	both, rival := slices.Concat(mine, theirs), []string{"line 3\n", "rival\n"}
	file, remove := gittest.File, gittest.Remove
	for name, c := range map[string]struct {
		reviewed, upstream, now edits
		want                    []string
	}{
		"a pure rebase": {edits{with("a", mine...)}, edits{with("a", theirs...), file("new", "n\n")}, edits{with("a", both...)}, nil},
		"an edit beside a rebase": {
			edits{with("a", mine...)}, edits{with("a", theirs...)}, edits{with("a", append(both, "line 9\n", "more\n")...)}, []string{"modified a [{9 1 9 1}]"},
		},
		"a part dropped":                {edits{with("a", mine...), file("b", "b\n")}, edits{with("a", theirs...)}, nil, []string{"modified a [{3 1 3 1}]", "deleted b [{1 1 0 0}]"}},
		"upstream undone":               {edits{with("a", mine...)}, edits{with("a", theirs...)}, edits{with("a", mine...)}, []string{"modified a [{15 1 15 1}]"}},
		"taken upstream":                {edits{with("a", mine...)}, edits{with("a", both...)}, nil, nil},
		"resolved as the author had it": {edits{with("a", mine...)}, edits{with("a", rival...)}, edits{with("a", mine...)}, []string{"modified a [{3 5 3 1}] conflict"}},
		"resolved as upstream has it":   {edits{with("a", mine...)}, edits{with("a", rival...)}, nil, []string{"modified a [{3 5 3 1}] conflict"}},
		"a long conflict, of which the author's side was read": {
			edits{with("a", "line", "mine")}, edits{with("a", rival...)}, edits{with("a", "line", "mine")},
			[]string{"modified a [{1 1 0 0} {22 22 20 0}] conflict"},
		},
		"two additions kept": {
			edits{file("a", text+"mine\n")}, edits{file("a", text+"theirs\n")}, edits{file("a", text+"mine\ntheirs\n")},
			[]string{"modified a [{21 5 21 2}] conflict"},
		},
		"a long conflict, with a line kept that upstream removed": {
			edits{with("a", "line 2\n", "line 2\n"+long)}, edits{with("a", "line 3\n", "")}, edits{with("a", "line 2\n", "line 2\n"+long)},
			[]string{"modified a [{3 1 2 0} {17 3 16 1}] conflict"},
		},
		"kept over a deletion, and edited": {
			edits{with("a", mine...)}, edits{remove("a")}, edits{with("a", both...)}, []string{"added a [{0 0 1 20}] conflict"},
		},
		"renamed upstream":                      {edits{with("a", mine...)}, edits{remove("a"), with("z/b", theirs...)}, edits{with("z/b", both...)}, nil},
		"renamed by the author":                 {edits{remove("a"), with("b", mine...)}, edits{with("a", theirs...)}, edits{remove("a"), with("b", both...)}, nil},
		"renamed by both":                       {edits{remove("a"), with("b")}, edits{remove("a"), with("c")}, edits{remove("c"), with("b")}, []string{"added b [{0 0 1 20}] conflict"}},
		"deleted over an edit":                  {edits{remove("a")}, edits{with("a", theirs...)}, edits{remove("a")}, []string{"deleted a [{1 20 0 0}] conflict"}},
		"kept over a deletion":                  {edits{with("a", mine...)}, edits{remove("a")}, edits{with("a", mine...)}, []string{"added a [{0 0 1 20}] conflict"}},
		"binary, the author's":                  {edits{file("a", "\x00mine")}, edits{file("a", "\x00theirs")}, edits{file("a", "\x00mine")}, []string{"modified a [] conflict"}},
		"binary, upstream's":                    {edits{file("a", "\x00mine")}, edits{file("a", "\x00theirs")}, nil, []string{"modified a [] conflict"}},
		"a mode and an edit":                    {edits{gittest.Executable("a", text)}, edits{with("a", theirs...)}, edits{gittest.Executable("a", strings.Replace(text, "line 15", "theirs", 1))}, nil},
		"a mode since":                          {edits{file("b", "b\n")}, edits{with("a", theirs...)}, edits{gittest.Executable("b", "b\n")}, []string{"modified b []"}},
		"a submodule":                           {edits{gittest.Submodule("m", "1")}, edits{gittest.Submodule("m", "2")}, edits{gittest.Submodule("m", "1")}, []string{"modified m [] conflict"}},
		"UTF-16":                                {edits{file("u", gittest.UTF16("a\nb\n"))}, edits{remove("a")}, edits{file("u", gittest.UTF16("a\nc\n"))}, []string{"modified u [{2 1 2 1}]"}},
		"a file where upstream has a directory": {edits{file("d", "mine\n")}, edits{file("d/f", "theirs\n")}, nil, []string{"deleted d~reviewed [{1 1 0 0}]"}},
		"a file replaced by a directory":        {edits{remove("a"), file("a/f", "f\n")}, edits{file("n", "n\n")}, edits{remove("a"), file("a/f", "f\n")}, nil},
		"an odd name":                           {edits{file("x\n\xff", "1\n")}, edits{remove("a")}, edits{file("x\n\xff", "diff --git a/0 b/0\n")}, []string{"modified x\n\xff [{1 1 1 1}]"}},
	} {
		t.Run(name, func(t *testing.T) {
			r, s := gittest.Init(t), serve(t)
			r.Git("branch", "old", r.Commit("main", "first", with("a")))
			r.Commit("old", "reviewed", c.reviewed...)
			r.Git("branch", "new", r.Commit("main", "upstream", c.upstream...))
			r.Commit("new", "now", c.now...)
			r.Commit("main", "later still", file("later", "l\n"))
			before := fingerprint(t, r.Dir)
			equal(t, "files", s.revisits(api.SinceParams{RangeParams: between(r, "main", "new"), From: "old"}), c.want)
			equal(t, "the repository", fingerprint(t, r.Dir), before)
		})
	}
}

func TestSinceABranchWithTwoMergeBases(t *testing.T) {
	r, s, file := gittest.Init(t), serve(t), gittest.File
	r.Git("branch", "topic", r.Commit("main", "first", file("t", "0\n"), file("u", "0\n")))
	topic := r.Commit("topic", "topic", file("t", "1\n"))
	r.Git("branch", "old", r.Commit("main", "upstream", file("u", "1\n")))
	r.Commit("old", "needs the topic", gittest.Merge(topic), file("t", "1\n"), file("mine", "m\n"))
	r.Commit("main", "takes the topic", gittest.Merge(topic), file("t", "1\n"))
	r.Git("branch", "new", r.Commit("main", "later", file("t", "2\n"), file("u", "2\n")))
	r.Commit("new", "rebased", file("mine", "m\n"))
	equal(t, "merge bases", len(strings.Fields(r.Git("merge-base", "--all", "main", "old"))), 2)
	equal(t, "files", s.revisits(api.SinceParams{RangeParams: between(r, "main", "new"), From: "old"}), nil)
}

func TestSinceAPartlyReadChange(t *testing.T) {
	r, s := gittest.Init(t), serve(t)
	r.Git("branch", "feature", r.Commit("main", "first"))
	r.Commit("feature", "change", gittest.File("read", "r\n"), gittest.File("unread", "u\n"))
	p := api.SinceParams{RangeParams: between(r, "main", "feature"), From: "feature", Partly: true, Paths: []api.Path{"read"}}
	equal(t, "files", s.revisits(p), []string{"added unread [{0 0 1 1}]"})
	p.From = "nowhere"
	refused(s, api.GitSince.Name, p, wire.NotFound, "nowhere")
}

func TestCommitsUnderUncommittedWorkAreNotUpstream(t *testing.T) {
	c, s := newWorkdir(t), serve(t)
	c.put("a.txt", "reviewed\n")
	first := s.work(c)
	c.put("dir/b.txt", "slipped in\n")
	c.commit()
	c.put("other/d.txt", "new\n")
	equal(t, "files", s.revisits(api.SinceParams{RangeParams: s.work(c).Range(), From: first.Head.Commit, FromBase: first.Base.Commit}),
		[]string{"modified dir/b.txt [{1 1 1 1}]", "modified other/d.txt [{1 1 1 1}]"})
}

func collectGarbage(r *gittest.Repo) {
	r.Git("reflog", "expire", "--expire=now", "--all")
	r.Git("gc", "--prune=now")
}

func TestHeldRoundsOutliveAForcePush(t *testing.T) {
	c, s := newWorkdir(t), serve(t)
	c.Git("checkout", "-b", "feature")
	var rounds []api.RangeParams
	for i := range 35 { // enough for the packs to be joined
		c.Git("reset", "--hard", "main")
		c.put("stacked", fmt.Sprintln("below", i))
		base := c.commit()
		c.put("dir/deep/c.txt", fmt.Sprintln("round", i))
		rounds = append(rounds, between(c.Repo, base, c.commit()))
		before := fingerprint(t, c.Dir)
		call(s, api.GitHold, rounds[i])
		equal(t, "the repository", fingerprint(t, c.Dir), before)
	}
	c.put("scratch", "uncommitted\n")
	work := s.work(c)
	call(s, api.GitHold, work.Range())
	c.put("scratch", "never reviewed\n")
	passing := s.work(c).Head.Commit
	c.remove("scratch")
	c.Git("reset", "--hard", "main")
	collectGarbage(c.Repo)
	if _, err := c.Try("", "cat-file", "-e", rounds[0].Head); err == nil {
		t.Fatal("git has kept the commit, so this proves nothing")
	}
	s.stop()
	vault.Sweep(s.profile.Data, time.Now().Add(8*24*time.Hour))

	s = serveProfile(t, s.profile)
	for i, round := range rounds {
		equal(t, "content", download(s, api.GitShow, fileAt(c.Repo, round.Head, "dir/deep/c.txt")), fmt.Sprintln("round", i))
		equal(t, "history", len(s.subjects(api.LogParams{RevParams: at(c.Repo, round.Head)})), 3)
	}
	equal(t, "reviewed work", s.changed(work.Range()), []string{"added scratch"})
	equal(t, "its untracked files", collect(s, api.GitUntracked, at(c.Repo, work.Head.Commit)), []api.Path{"scratch"})
	refused(s, api.GitTree.Name, at(c.Repo, passing), wire.NotFound)
	if packs, _ := filepath.Glob(s.profile.Data + "/objects/*/pack/*.pack"); len(packs) > 5 {
		t.Errorf("there are %d packs", len(packs))
	}
}

func TestSinceInACachedClone(t *testing.T) {
	userConfig(t, "")
	origin, s, text := gittest.Init(t), serve(t), gittest.Numbered("line", 20)
	base := origin.Commit("main", "first", gittest.File("a", text))
	origin.Git("branch", "feature", base)
	reviewed := origin.Commit("feature", "reviewed", gittest.File("a", "mine\n"+text))
	clone := s.clone(origin.Serve().URL)
	call(s, api.GitHold, between(clone, base, reviewed))

	origin.Git("branch", "--force", "feature", origin.Commit("main", "upstream", gittest.File("a", text+"theirs\n")))
	origin.Commit("feature", "amended", gittest.File("a", "mine\nmore\n"+text+"theirs\n"))
	collectGarbage(origin)
	s.fetch(clone)
	equal(t, "files", s.revisits(api.SinceParams{RangeParams: between(clone, "main", "feature"), From: reviewed}), []string{"modified a [{1 0 2 1}]"})
}

func TestAHeldChangeOutlivesItsBase(t *testing.T) {
	c, s := newWorkdir(t), serveProfileIn(t, `odd:"name\`)
	c.put("a.txt", "base\n")
	base := c.commit()
	c.put("a.txt", "reviewed\n")
	head := c.commit()
	call(s, api.GitHold, between(c.Repo, base, head))
	c.Git("reset", "--hard", "HEAD~2")
	c.put("a.txt", "base\n", "other/d.txt", "rewritten\n")
	c.commit()
	c.put("a.txt", "reviewed\nand more\n")
	c.commit()
	collectGarbage(c.Repo)
	equal(t, "files", s.revisits(api.SinceParams{RangeParams: between(c.Repo, "HEAD~", "HEAD"), From: head, FromBase: base}), []string{"modified a.txt [{1 0 2 1}]"})
}

func serveProfileIn(t *testing.T, name string) *service {
	p := serve(t).profile
	p.Data = filepath.Join(p.Data, name)
	check(t, os.MkdirAll(p.Data, 0o700))
	return serveProfile(t, p)
}

func TestAMergeIsSteppedThroughAsItsResolution(t *testing.T) {
	r, s := gittest.Init(t), serve(t)
	first := r.Commit("main", "first", gittest.File("a", "a\n"))
	r.Git("branch", "feature", first)
	one := r.Commit("feature", "one\n\nWhy.", gittest.File("b", "b\n"))
	upstream := r.Commit("main", "upstream", gittest.File("u", "u\n"))
	merge := r.Commit("feature", "merge", gittest.Merge(upstream), gittest.File("u", "u\n"), gittest.File("smuggled", "s\n"))
	steps := collect(s, api.GitSteps, between(r, "main", "feature"))
	equal(t, "commits", pluck(steps, func(s api.Step) string { return s.Commit.Commit }), []string{one, merge})
	equal(t, "the first", []string{steps[0].Base, steps[0].Body}, []string{first, "Why."})
	equal(t, "the merge", s.changed(between(r, steps[1].Base, merge)), []string{"added smuggled"})
}

func TestMoves(t *testing.T) {
	function := func(name string) string {
		return fmt.Sprintf("func %s() error {\n\tvalue := load(%[1]q)\n\tif value.%[1]s == nil {\n\t\treturn errMissing%[1]s\n\t}\n\n\treturn save%[1]s(value)\n}\n", name)
	}
	a, b, filler := function("Alpha"), function("Beta"), gittest.Numbered("// filler", 20)
	indented := "\t" + strings.ReplaceAll(strings.TrimSuffix(a, "\n"), "\n", "\n\t") + "\n"
	for name, c := range map[string]struct {
		x, y string
		want []string
	}{
		"within a file":       {filler + a, b, []string{"x:1-8 x:21-28 false []"}},
		"across files":        {filler, b + a, []string{"x:1-8 y:9-16 false []"}},
		"edited on the way":   {filler, b + strings.Replace(a, "== nil", "!= nil", 1), []string{`x:1-8 y:9-16 false [{3 11 [	if value.Alpha == nil {] [	if value.Alpha != nil {]}]`}},
		"a line slipped in":   {filler, b + strings.Replace(a, "\n\n", "\n\tleak()\n\n", 1), []string{`x:1-8 y:9-17 false [{6 14 [] [	leak()]}]`}},
		"reindented":          {filler, b + indented, []string{"x:1-8 y:9-16 true []"}},
		"one line reindented": {filler, b + strings.Replace(a, "\t\treturn", "\treturn", 1), []string{`x:1-8 y:9-16 false [{4 12 [		return errMissingAlpha] [	return errMissingAlpha]}]`}},
		"indented in place":   {indented + filler, b, nil},
		"copied":              {a + filler, b + a, nil},
		"too little":          {filler, b + "\tvalue := load(\"Alpha\")\n", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r, s := gittest.Init(t), serve(t)
			base := r.Commit("main", "before", gittest.File("x", a+filler), gittest.File("y", b), gittest.File("link", "l"), gittest.File("m", "m\n"))
			r.Commit("main", "after", gittest.File("x", c.x), gittest.File("y", c.y), gittest.Symlink("link", "l"), gittest.Executable("m", "m\n"))
			equal(t, "moves", pluck(collect(s, api.GitMoves, between(r, base, "main")), func(m api.Move) string {
				return fmt.Sprintf("%s:%d-%d %s:%d-%d %t %v", m.From.Path, m.From.Line, m.From.EndLine, m.To.Path, m.To.Line, m.To.EndLine, m.Reindented, m.Edits)
			}), c.want)
		})
	}
}
