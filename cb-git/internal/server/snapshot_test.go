package server_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// untar returns the mode, and the content or target, of each entry.
func untar(t *testing.T, archive string) map[string]string {
	t.Helper()
	entries := map[string]string{}
	for reader := tar.NewReader(strings.NewReader(archive)); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return entries
		}
		check(t, err)
		content, err := io.ReadAll(reader)
		check(t, err)
		if header.Typeflag != tar.TypeXGlobalHeader {
			entries[header.Name] = fmt.Sprint(header.FileInfo().Mode(), " ", header.Linkname, string(content))
		}
	}
}

func TestSnapshotIsTheTree(t *testing.T) {
	s, r := serve(t), gittest.Awkward(t)
	deep := strings.Repeat("d", 200)
	edits := []gittest.Edit{gittest.Symlink(deep+"/"+deep, deep)}
	for i := range 500 { // more questions than a pipe holds
		edits = append(edits, gittest.File(fmt.Sprint("dir/", i), gittest.Numbered("line", 100)))
	}
	r.Commit("main", "more", edits...)
	want := map[string]string{}
	for _, dir := range []string{"dir/", "turns-dir/", "vendor/", "vendor/lib/", deep + "/"} {
		want[dir] = "drwxr-xr-x "
	}
	modes := map[api.Mode]string{api.ModeFile: "-rw-r--r-- ", api.ModeExecutable: "-rwxr-xr-x ", api.ModeSymlink: "Lrwxrwxrwx "}
	entries := collect(s, api.GitTree, at(r, "main"))
	equal(t, "tree", strings.Join(pluck(entries, func(e api.TreeEntry) string { return string(e.Path) + "\x00" }), ""),
		r.Git("ls-tree", "-r", "-z", "--name-only", "main"))
	for _, entry := range entries {
		if entry.Mode != api.ModeSubmodule {
			want[string(entry.Path)] = modes[entry.Mode] + download(s, api.GitBlob, api.BlobParams{Repo: r.Path(), Blob: entry.Blob})
		}
	}
	equal(t, "snapshot", untar(t, download(s, api.GitSnapshot, at(r, "main"))), want)
}

func TestSnapshotRefusesEscapes(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	type entry = gittest.RawEntry
	dir := func(name string) entry { return entry{Name: name, Entries: []entry{{Name: "config", Content: "x"}}} }
	link := entry{Mode: "120000", Name: "out", Content: "/etc"}
	for name, entries := range map[string][]entry{
		"parent":                 {dir("..")},
		"parent inside a name":   {{Name: "a/../../b"}},
		"absolute":               {{Name: "/etc/passwd"}},
		"git directory":          {dir(".git")},
		"git file":               {{Name: "sub", Entries: []entry{{Name: ".git", Content: "gitdir: /"}}}},
		"git directory on macOS": {dir(".G\u200ciT")},
		"through a symlink":      {link, dir("out")},
		"through one on macOS":   {dir("OUT"), link},
		"over a symlink":         {link, {Name: "out"}},
	} {
		t.Run(name, func(t *testing.T) {
			var received strings.Builder
			_, err := api.GitSnapshot.Call(t.Context(), s.Client, at(r, r.Forge(entries...)), &received)
			equal(t, "code", wire.CodeOf(err), wire.Denied)
			equal(t, "bytes sent", received.Len(), 0)
		})
	}
	refused(s, api.GitSnapshot.Name, at(r, r.Forge(entry{Mode: "120000", Name: "link", Content: "a\x00b"})), wire.Denied, "impossible target")
}

func TestForgedTreeCannotShowOneFileForAnother(t *testing.T) {
	s, r := serve(t), gittest.Init(t)
	type entry = gittest.RawEntry
	honest := entry{Name: "src", Entries: []entry{{Name: "main.go", Content: "honest\n"}}}
	base := r.Forge(honest)
	for _, second := range []entry{
		{Name: "src", Entries: []entry{{Name: "main.go", Content: "other\n"}}},
		{Name: "src/main.go", Content: "other\n"},
	} {
		span := between(r, base, r.Forge(honest, second))
		equal(t, "changes", s.changed(span), []string{"added src/main.go"})
		refused(s, api.GitFile.Name, api.FileParams{RangeParams: span, Path: "src/main.go"}, wire.Invalid, "two contents")
	}
	equal(t, "an old mode", s.file(between(r, r.Forge(entry{Name: "f"}), r.Forge(entry{Mode: "100664", Name: "f"})), "f").Status, api.Unchanged)
}
