package gittest

import (
	"strings"
	"testing"
	"unicode/utf16"
)

// OddNames returns file names that trip up quoting, decoding, flag parsing or pattern matching. Two differ only in a
// byte that is not UTF-8, and s.tsx is what [slug].tsx would match as a pattern.
func OddNames() []string {
	return []string{
		`報告 "final".md`, `"opening`, "two\nlines", "tab\tbed", "r\xe9sum\xe9", "r\xe8sum\xe9", "--help", "[slug].tsx", "s.tsx", ":(top)x", "*",
	}
}

// UTF16 returns s as little-endian UTF-16 with a byte order mark.
func UTF16(s string) string {
	encoded := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(s)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

// Awkward returns a repository with every small change that is easy to get wrong, between the tags old and new.
func Awkward(t testing.TB) *Repo {
	t.Helper()
	before := []Edit{
		File("crlf.txt", "red\ngreen\n"),
		File("unterminated.txt", "end\n"),
		File("build.sh", "make\n"),
		File("latin1.txt", "na\xefve one\n"),
		File("escapes.txt", "plain\n"),
		File("signs.sql", "begin;\n-- a comment\n@@ -1 +1 @@\ncommit;\n"),
		File("wide.txt", "x\n"),
		File("image.png", "\x89PNG\x00one"),
		File("utf16.txt", UTF16("上\nsame\nold\n")),
		File("turns-link", "text\n"),
		File("turns-dir", "a file for now\n"),
		File("dropped.txt", "first\nsecond\n"),
		File("dir/still.txt", "as it was\n"),
		File("draft.txt", Numbered("paragraph", 30)),
		File("moved.txt", "only moved\n"),
		Symlink("shortcut", "crlf.txt"),
		Submodule("vendor/lib", "a"),
	}
	after := []Edit{
		File("crlf.txt", "red\r\ngreen\r\n"),
		File("unterminated.txt", "end"),
		Executable("build.sh", "make\n"),
		File("latin1.txt", "na\xefve two\n"),
		File("escapes.txt", "plain\n\x1b]0;title\a\nleft\rright\nrtl \u202e and zero\u200bwidth\n"),
		File("signs.sql", "begin;\n++ a counter\n@@ -9 +9 @@\ncommit;\n"),
		File("wide.txt", "x\ty\n漢字\t🦀 y\n"),
		File("image.png", "\x89PNG\x00two"),
		File("utf16.txt", UTF16("上\nsame\nnew\nnewer\n")), // 上 holds the byte of a newline
		Symlink("turns-link", "dir/still.txt"),
		Remove("turns-dir"), File("turns-dir/inner.txt", "inside\n"),
		Remove("dropped.txt"),
		Remove("draft.txt"), File("final.txt", Numbered("paragraph", 31)),
		Remove("moved.txt"), File("dir/moved.txt", "only moved\n"),
		Symlink("shortcut", "wide.txt"),
		Submodule("vendor/lib", "b"),
		File("empty.txt", ""),
	}
	for i, name := range OddNames() {
		before = append(before, File(name, "was "+strings.Repeat("x", i)+"\n"))
		after = append(after, File(name, Numbered("now", i+1)))
	}
	r := Init(t)
	r.Git("tag", "old", r.Commit("main", "Start", before...))
	r.Git("tag", "new", r.Commit("main", "Change everything", after...))
	return r
}
