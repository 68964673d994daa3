package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestLog(t *testing.T) {
	s, r := serve(t), forked(t)
	parents := []string{r.ID("feature"), r.ID("main")}
	id := r.Commit("feature", "Merge main\n\nWhy:\n\n  because\n", gittest.Merge(parents[1]), gittest.File("later.txt", "later\n"))
	date, err := time.Parse(time.RFC3339, r.Git("log", "-1", "--format=%aI", id))
	check(t, err)
	equal(t, "a merge", collect(s, api.GitLog, api.LogParams{RevParams: at(r, "HEAD"), Limit: 1}), []api.Commit{{
		Commit: id, Parents: parents, Author: "Ada", Email: "ada@example.com", Date: date.UTC(), Subject: "Merge main", Body: "Why:\n\n  because",
	}})
	equal(t, "a range", s.subjects(api.LogParams{RevParams: at(r, "HEAD"), Not: "main"}), []string{"Merge main", "refine", "propose"})
	equal(t, "from nothing", s.subjects(api.LogParams{RevParams: at(r, "main"), Not: emptyTree}), []string{"later", "fork", "first"})
	equal(t, "a directory", s.subjects(api.LogParams{RevParams: at(r, "HEAD"), Path: "src"}), []string{"fork"})
	equal(t, "a pattern", s.subjects(api.LogParams{RevParams: at(r, "HEAD"), Path: "*.txt"}), nil)
	refused(s, api.GitLog.Name, api.LogParams{RevParams: at(r, "HEAD"), Path: "../x"}, wire.Invalid, "not a path")
	refused(s, api.GitLog.Name, api.LogParams{RevParams: at(r, "HEAD"), Limit: -1}, wire.Invalid, "negative")
}

func TestLogOfOddCommits(t *testing.T) {
	s, r := serve(t), forked(t)
	for _, rest := range []string{
		"author A <a> 99999999999999 +0000\ncommitter A <a> 99999999999999 +0000\n\nfrom the far future\n",
		"author nobody\ncommitter nobody\n\n",
		"author A <a> 1 +0000\ncommitter A <a> 1 +0000\n\nbefore\x00after\n\nbody\x00\n",
		"author A <a> 1 +0000\ncommitter A <a> 1 +0000\n\n" + strings.Repeat("\x01", 4<<20),
	} {
		id := r.Pipe("tree "+emptyTree+"\nparent "+r.ID("main~2")+"\n"+rest, "hash-object", "-w", "-t", "commit", "--literally", "--stdin")
		commits := collect(s, api.GitLog, api.LogParams{RevParams: at(r, id)})
		equal(t, "commits", pluck(commits, func(c api.Commit) string { return c.Commit }), []string{id, r.ID("main~2")})
		r.Git("update-ref", "refs/heads/odd", id)
		equal(t, "refs", len(collect(s, api.GitRefs, api.RepoParams{Repo: r.Path()})), 3)
	}
}

func TestRefs(t *testing.T) {
	s, r := serve(t), cloneOnFeature(forked(t))
	r.Git("branch", "v1", "main~")
	r.Git("tag", "-a", "-m", "annotated", "v1", "main~2")
	r.Git("tag", "-a", "-m", "of a tag", "nested", "refs/tags/v1")
	r.Git("tag", "of-a-blob", "main:README")
	r.Git("update-ref", "refs/tags/-dash", "main")
	r.Write(".git/refs/heads/broken", strings.Repeat("1", 40)+"\n")
	refs := collect(s, api.GitRefs, api.RepoParams{Repo: r.Path()})
	equal(t, "refs", pluck(refs, func(ref api.Ref) string {
		equal(t, "commit of "+ref.Name, ref.Commit, r.ID(ref.Name+"^{commit}"))
		return fmt.Sprint(ref.Kind, " ", ref.Name, " ", ref.Subject, " ", ref.Current, ref.Default)
	}), []string{
		"branch feature refine true false",
		"branch main later false true",
		"branch heads/v1 fork false false",
		"remote origin/feature refine false false",
		"remote origin/main later false false",
		"tag tags/-dash later false false",
		"tag nested first false false",
		"tag tags/v1 first false false",
	})
}

func TestCounts(t *testing.T) {
	s, r := serve(t), forked(t)
	r.Commit("feature", "move", gittest.Remove("README"), gittest.File("README.md", "hello\n"))
	r.Commit("island", "alone")
	equal(t, "by default", collect(s, api.GitCounts, api.CountsParams{Repo: r.Path()}), []api.Counts{
		{Base: "main", Head: "island", Unrelated: true},
		{Base: "main", Head: "feature", Ahead: 3, Behind: 1, Files: 2},
		{Base: "main", Head: "main"},
	})
	params := api.CountsParams{Repo: r.Path(), Bases: []string{"main~2", "feature"}, Heads: []string{"main", "feature~"}}
	equal(t, "each with each", collect(s, api.GitCounts, params), []api.Counts{
		{Base: "main~2", Head: "main", Ahead: 2, Files: 2},
		{Base: "main~2", Head: "feature~", Ahead: 3, Files: 2},
		{Base: "feature", Head: "main", Ahead: 1, Behind: 3, Files: 1},
		{Base: "feature", Head: "feature~", Behind: 1},
	})
}

func TestRootsAndMergeBase(t *testing.T) {
	s, r := serve(t), forked(t)
	first, island := r.ID("main~2"), r.Commit("island", "alone")
	equal(t, "merge base", call(s, api.GitMergeBase, between(r, "main", "feature")).Commit, r.ID("main~"))
	refused(s, api.GitMergeBase.Name, between(r, "main", "island"), wire.NotFound, "share no history")
	r.Commit("main", "take in", gittest.Merge(island))
	r.Commit("island", "take in", gittest.Merge(first))
	both := slices.Sorted(slices.Values([]string{first, island}))
	equal(t, "one root", call(s, api.GitRoot, at(r, "feature")), api.Roots{Root: first, Roots: []string{first}})
	equal(t, "two roots", call(s, api.GitRoot, at(r, "main")), api.Roots{Root: first, Roots: both})
	equal(t, "the other way", call(s, api.GitRoot, at(r, "island")), api.Roots{Root: island, Roots: both})
}

func TestBlame(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	r.Commit("main", "write", gittest.File("old", "a\nb\ngone\nc\nd\n"))
	r.Commit("main", "rename", gittest.Remove("old"), gittest.File("[new]", "a\nb\ngone\nc\nd\n"))
	r.Commit("main", "edit", gittest.File("[new]", "a\nb\nc\nfilename x\nd\n"))
	blame := func(line, end int) []string {
		params := api.BlameParams{ShowParams: fileAt(r, "main", "[new]"), Line: line, EndLine: end}
		return pluck(collect(s, api.GitBlame, params), func(b api.Blame) string { return fmt.Sprint(b.Line, b.Lines, " ", b.Author, " ", b.Subject) })
	}
	equal(t, "the file", blame(0, 0), []string{"1 3 Ada write", "4 1 Ada edit", "5 1 Ada write"})
	equal(t, "a line", blame(4, 0), []string{"4 1 Ada edit"})
	equal(t, "a range past the end", blame(4, 99), []string{"4 1 Ada edit", "5 1 Ada write"})
	refused(s, api.GitBlame.Name, api.BlameParams{ShowParams: fileAt(r, "main", "[new]"), Line: 6}, wire.Invalid, "ends before line 6")
	refused(s, api.GitBlame.Name, api.BlameParams{ShowParams: fileAt(r, "main", "[new]"), Line: 3, EndLine: 2}, wire.Invalid, "no range")
	refused(s, api.GitBlame.Name, fileAt(r, "main", "old"), wire.NotFound, "no file old")
}

func TestGrep(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	padding := strings.Repeat("字", 400_000)
	r.Commit("main", "files",
		gittest.File("a:b\nc", "\uFEFFfind\r\n漢字 find\n"), gittest.File("binary", "\x00find\n"), gittest.File("latin1", "\xe9\xe9 find\n"),
		gittest.File("src/[x]", "Finder -v a.c ÉTÉ\n"), gittest.File("src/x", "abc\n"), gittest.File("wide", padding+"needle"+padding))
	grep := func(p api.GrepParams) []api.Match {
		p.RevParams = at(r, "main")
		return collect(s, api.GitGrep, p)
	}
	equal(t, "columns", grep(api.GrepParams{Pattern: "find"}), []api.Match{
		{Path: "a:b\nc", Line: 1, Column: 1, Text: "find"},
		{Path: "a:b\nc", Line: 2, Column: 4, Text: "漢字 find"},
		{Path: "latin1", Line: 1, Column: 4, Text: "éé find"},
	})
	for _, test := range []struct {
		params api.GrepParams
		want   []api.Path
	}{
		{api.GrepParams{Pattern: "-v"}, []api.Path{"src/[x]"}},
		{api.GrepParams{Pattern: "a.c"}, []api.Path{"src/[x]"}},
		{api.GrepParams{Pattern: "a.c|zzz", Regexp: true}, []api.Path{"src/[x]", "src/x"}},
		{api.GrepParams{Pattern: "été", IgnoreCase: true}, []api.Path{"src/[x]"}},
		{api.GrepParams{Pattern: "Find", Word: true}, nil},
		{api.GrepParams{Pattern: "c", Paths: []api.Path{"src/[x]"}}, []api.Path{"src/[x]"}},
	} {
		equal(t, test.params.Pattern, pluck(grep(test.params), func(m api.Match) api.Path { return m.Path }), test.want)
	}
	if m := grep(api.GrepParams{Pattern: "needle"})[0]; !m.Cut || m.Column != 400_001 || strings.Trim(m.Text, "字") != "needle" || len(m.Text) > 500 {
		t.Errorf("a long line gives %+v", m)
	}
	for limit, truncated := range map[int]bool{2: true, 3: false} {
		matches, result, err := api.GitGrep.Collect(t.Context(), s.Client, api.GrepParams{RevParams: at(r, "main"), Pattern: "find", Limit: limit})
		check(t, err)
		equal(t, "matches", len(matches), limit)
		equal(t, "truncated", result.Truncated, truncated)
	}
	refused(s, api.GitGrep.Name, api.GrepParams{RevParams: at(r, "main"), Pattern: "a(", Regexp: true}, wire.Invalid, "regular expression")
	refused(s, api.GitGrep.Name, api.GrepParams{RevParams: at(r, "main")}, wire.Invalid, "empty")
}
