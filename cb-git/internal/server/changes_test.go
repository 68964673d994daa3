package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

func TestAwkwardChange(t *testing.T) {
	s, r := serve(t), gittest.Awkward(t)
	span := between(r, "old", "new")
	type outcome struct {
		Status api.ChangeStatus
		Stat   api.Stat
		Hunks  []api.Hunk
	}
	lines := func(status api.ChangeStatus, h api.Hunk) outcome {
		return outcome{status, api.Stat{Added: h.NewLines, Deleted: h.OldLines}, []api.Hunk{h}}
	}
	want := map[api.Path]outcome{
		"crlf.txt":            lines(api.Modified, hunk(1, 2, 1, 2)),
		"unterminated.txt":    lines(api.Modified, hunk(1, 1, 1, 1)),
		"latin1.txt":          lines(api.Modified, hunk(1, 1, 1, 1)),
		"escapes.txt":         lines(api.Modified, hunk(1, 0, 2, 3)),
		"signs.sql":           lines(api.Modified, hunk(2, 2, 2, 2)),
		"wide.txt":            lines(api.Modified, hunk(1, 1, 1, 2)),
		"utf16.txt":           lines(api.Modified, hunk(3, 1, 3, 2)),
		"shortcut":            lines(api.Modified, hunk(1, 1, 1, 1)),
		"turns-link":          lines(api.TypeChanged, hunk(1, 1, 1, 1)),
		"turns-dir":           lines(api.Deleted, hunk(1, 1, 0, 0)),
		"turns-dir/inner.txt": lines(api.Added, hunk(0, 0, 1, 1)),
		"dropped.txt":         lines(api.Deleted, hunk(1, 2, 0, 0)),
		"final.txt":           lines(api.Renamed, hunk(30, 0, 31, 1)),
		"dir/moved.txt":       {Status: api.Renamed},
		"build.sh":            {Status: api.Modified},
		"empty.txt":           {Status: api.Added},
		"image.png":           {api.Modified, api.Stat{Binary: true}, []api.Hunk{hunk(1, 1, 1, 1)}},
		"vendor/lib":          {api.Modified, api.Stat{Added: 1, Deleted: 1}, nil},
	}
	for i, name := range gittest.OddNames() {
		want[api.Path(name)] = lines(api.Modified, hunk(1, 1, 1, i+1))
	}

	changes := collect(s, api.GitChanged, api.ChangedParams{RangeParams: span, Stat: true})
	equal(t, "number of changes", len(changes), len(want))
	equal(t, "order", strings.Join(pluck(changes, func(c api.Change) string { return string(c.Path) + "\x00" }), ""),
		r.Git("diff-tree", "-r", "-z", "-M", "--name-only", "old", "new"))
	for _, c := range changes {
		equal(t, c.Path.Quoted(), outcome{c.Status, *c.Stat, collect(s, api.GitHunks, hunksOf(span, c.Path))}, want[c.Path])
		c.Stat = nil
		equal(t, "git.file by the new name", s.file(span, c.Path).Change, c)
		equal(t, "git.file by the old name", s.file(span, c.BasePath()).Change, c)
		if c.NewMode != "" && c.NewMode != api.ModeSubmodule {
			content, err := r.Try("", "cat-file", "blob", c.NewBlob)
			check(t, err)
			equal(t, "git.show", download(s, api.GitShow, fileAt(r, "new", c.Path)), content)
			equal(t, "size", s.file(span, c.Path).NewSize, int64(len(content)))
		}
	}
	equal(t, "an unchanged file", s.file(span, "dir/still.txt").Status, api.Unchanged)
	equal(t, "its hunks", collect(s, api.GitHunks, hunksOf(span, "dir/still.txt")), nil)
	equal(t, "a submodule's size", s.file(span, "vendor/lib").NewSize, 0)
	equal(t, "a mode change", s.file(span, "build.sh").NewMode, api.ModeExecutable)
}

func TestPathsThatAreNoFile(t *testing.T) {
	s, r := serve(t), gittest.Awkward(t)
	for _, path := range []api.Path{"", "nope", "dir", "*.txt", "../project/crlf.txt", "/crlf.txt", "crlf.txt/x", "a\x00b"} {
		refused(s, api.GitFile.Name, api.FileParams{RangeParams: between(r, "old", "new"), Path: path}, wire.NotFound, "old or new")
	}
	refused(s, api.GitShow.Name, fileAt(r, "new", "dir"), wire.Invalid, "directory")
	refused(s, api.GitShow.Name, fileAt(r, "new", "vendor/lib"), wire.Invalid, "submodule")
	refused(s, api.GitBlob.Name, api.BlobParams{Repo: r.Path(), Blob: "new:crlf.txt"}, wire.Invalid, "full object id")
	refused(s, api.GitBlob.Name, api.BlobParams{Repo: r.Path(), Blob: r.ID("new")}, wire.Invalid, "is a commit")
}

func TestIgnoreWhitespace(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	const before, after = "if x {\ny()\n}\nz\n", "if x {\r\n\ty( )\n}\nZ\n"
	r.Commit("main", "before", gittest.File("utf8", before), gittest.File("utf16", gittest.UTF16(before)))
	r.Commit("main", "after", gittest.File("utf8", after), gittest.File("utf16", gittest.UTF16(after)))
	for _, path := range []api.Path{"utf8", "utf16"} {
		params := hunksOf(between(r, "main~", "main"), path)
		equal(t, "exact", collect(s, api.GitHunks, params), []api.Hunk{hunk(1, 2, 1, 2), hunk(4, 1, 4, 1)})
		params.IgnoreWhitespace = true
		equal(t, "ignoring", collect(s, api.GitHunks, params), []api.Hunk{hunk(4, 1, 4, 1)})
	}
}

func TestLargeFiles(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	long, tall := strings.Repeat("@@ -1 +1 @@ ", 100_000), gittest.Numbered(strings.Repeat("x", 70), 100_000)
	r.Commit("main", "before", gittest.File("long", long+"\n"), gittest.File("tall", tall))
	r.Commit("main", "after", gittest.File("long", long+"!\n"), gittest.File("tall", strings.Replace(tall, " 50000\n", " half\n", 1)),
		gittest.File("over", strings.Repeat("\n", api.MaxBlob+1)))
	span := between(r, "main~", "main")
	equal(t, "stats", s.stats(span), map[api.Path]api.Stat{
		"long": {Added: 1, Deleted: 1}, "tall": {Added: 1, Deleted: 1}, "over": {Binary: true},
	})
	equal(t, "a long line", collect(s, api.GitHunks, hunksOf(span, "long")), []api.Hunk{hunk(1, 1, 1, 1)})
	equal(t, "many lines", collect(s, api.GitHunks, hunksOf(span, "tall")), []api.Hunk{hunk(50000, 1, 50000, 1)})
	if download(s, api.GitBlob, api.BlobParams{Repo: r.Path(), Blob: s.file(span, "tall").OldBlob}) != tall {
		t.Error("a blob that is too large to cache came back changed")
	}
	over := s.file(span, "over")
	equal(t, "size", over.NewSize, api.MaxBlob+1)
	refused(s, api.GitHunks.Name, hunksOf(span, "over"), wire.Limit, "128 MiB")
	refused(s, api.GitBlob.Name, api.BlobParams{Repo: r.Path(), Blob: over.NewBlob}, wire.Limit, "cb-git show")
}

func TestRenameLimitIsReported(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	before := []gittest.Edit{gittest.File("same", "same\n")}
	after := []gittest.Edit{gittest.Remove("a"), gittest.Remove("same"), gittest.File("still-same", "same\n")}
	for i := range 3001 {
		before = append(before, gittest.File(fmt.Sprint("a/old", i), "before\n"))
		after = append(after, gittest.File(fmt.Sprint("b/new", i), "after\n"))
	}
	span := between(r, r.Commit("main", "before", before...), r.Commit("main", "after", after...))
	equal(t, "a file that was not compared", s.file(span, "b/new7").MaybeRenamed, true)
	equal(t, "a pure rename", s.file(span, "same").Status, api.Renamed)
}

func TestHunksRebuildTheNewText(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	pieces := []string{"a\n", "b\n", "\n", "a\r\n", "a", "\r", "--- a\n", "+++ b\n", "@@ -1 +1 @@\n", "\\ No newline\n", "上\n", "🦀"}
	blobs := rapid.Custom(func(t *rapid.T) string {
		content := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "")
		switch rapid.IntRange(0, 5).Draw(t, "kind") {
		case 0:
			return gittest.UTF16(content)
		case 1:
			return "\x00" + content
		}
		return content
	})
	const cases = 150
	var before, after []gittest.Edit
	for seed := range cases {
		before = append(before, gittest.File(fmt.Sprint(seed), blobs.Example(seed)))
		after = append(after, gittest.File(fmt.Sprint(seed), blobs.Example(cases+seed)))
	}
	span := between(r, r.Commit("main", "before", before...), r.Commit("main", "after", after...))
	linesOf := func(blob string) []string {
		decoded, _ := text.Decode([]byte(blob))
		return slices.Collect(strings.Lines(decoded))
	}
	for seed := range cases {
		lines, want := linesOf(blobs.Example(seed)), linesOf(blobs.Example(cases+seed))
		for _, h := range slices.Backward(collect(s, api.GitHunks, hunksOf(span, api.Path(fmt.Sprint(seed))))) {
			oldFrom, newFrom := h.OldStart-min(h.OldLines, 1), h.NewStart-min(h.NewLines, 1)
			lines = slices.Replace(lines, oldFrom, oldFrom+h.OldLines, want[newFrom:newFrom+h.NewLines]...)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("seed %d: rebuilt %q, want %q", seed, lines, want)
		}
	}
}

func TestGenerated(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	const header = "// Code generated by a tool. DO NOT EDIT.\n"
	body := func(name string) string { return gittest.Numbered(name, 20) }
	before := []gittest.Edit{
		gittest.File(".gitattributes", "gen/** linguist-generated\n*.pb.go linguist-generated=true\nkept/go.sum -linguist-generated\n"),
		gittest.File("gen/hand/.gitattributes", "* linguist-generated=false\nauto.txt linguist-generated\n"),
		gittest.File("header.go", header+"1\n"), gittest.File("header-lost.go", header+"2\n"), gittest.File("header-deleted.go", header),
		gittest.File("script.sh", body("a")), gittest.File("secret.go", body("b")), gittest.File("old/Cargo.lock", body("c")),
	}
	after := []gittest.Edit{
		gittest.File(".gitattributes", "* linguist-generated\n"),
		gittest.File("header.go", header+"3\n"), gittest.File("header-lost.go", "4\n"), gittest.Remove("header-deleted.go"),
		gittest.Remove("script.sh"), gittest.File("yarn.lock", body("a")),
		gittest.Remove("secret.go"), gittest.File("gen/secret.go", body("b")),
		gittest.Remove("old"), gittest.File("new/Cargo.lock", body("c")),
		gittest.File("gen/added.txt", "new\n"), gittest.File("header-added.go", "// @generated\n"), gittest.Symlink("gen/link", "/etc"),
	}
	for _, name := range []string{"go.sum", "kept/go.sum", "api/x.pb.go", "gen/hand/auto.txt", "gen/hand/by.txt", "header-gained.go"} {
		before, after = append(before, gittest.File(name, "old\n")), append(after, gittest.File(name, header+name))
	}
	span := between(r, r.Commit("main", "before", before...), r.Commit("main", "after", after...))
	var folded []api.Path
	for path, stat := range s.stats(span) {
		equal(t, "git.file on "+string(path), s.file(span, path).Generated, stat.Generated)
		if stat.Generated {
			folded = append(folded, path)
		}
	}
	slices.Sort(folded)
	equal(t, "generated files", folded,
		[]api.Path{"api/x.pb.go", "gen/added.txt", "gen/hand/auto.txt", "go.sum", "header-deleted.go", "header.go", "new/Cargo.lock"})
}
