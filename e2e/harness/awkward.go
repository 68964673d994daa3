package harness

import "strings"

// AwkwardNames are the files of Awkward whose names need care. The one at index i holds "was i" at the base, and the
// lines "now 0" to "now i" at the head.
var AwkwardNames = []string{
	`漢字 "in quotes".txt`,
	"two\nlines.txt",
	"byte\xe4.txt", "byte\xf6.txt", // the same once invalid UTF-8 is replaced
	"-flag.txt",
	"[slug].txt", "s.txt", // as a glob, the first matches the second
	":magic.txt",
}

// Awkward returns a repository whose change from the tag base to the tag head holds one of everything that is easy to
// show wrongly, or not at all. Only same.txt is unchanged.
func Awkward(t T) *Repo {
	t.Helper()
	r := NewRepo(t).
		Write("crlf.txt", "alpha\nbeta\n").
		Write("no-newline.txt", "the end\n").
		Write("script.sh", "true\n").
		Write("latin1.txt", "gr\xfcn before\n").
		Write("hidden.txt", "harmless\n").
		Write("markers.sql", "begin;\n-- removed\ncommit;\n").
		Write("wide.txt", "x\n").
		Write("image.bin", "\x00\x10\x20").
		Write("file-to-link", "ordinary\n").
		Write("removed.txt", "farewell\n").
		Write("same.txt", "as ever\n").
		Write("moved-from.txt", Lines("row %d", 1, 40)).
		Symlink("link", "crlf.txt").
		Submodule("module", strings.Repeat("a", 40))
	for i, name := range AwkwardNames {
		r.Write(name, Lines("was %d", i, i))
	}
	r.Commit("Before").Tag("base")

	r.Write("crlf.txt", "alpha\r\nbeta\r\n").
		Write("no-newline.txt", "the end").
		Executable("script.sh").
		Write("latin1.txt", "gr\xfcn after\n").
		Write("hidden.txt", "harmless\nescape \x1b]2;hijacked\x07 done\nleft\rright\noverride \u202e xyz no\u200bgap\n").
		Write("markers.sql", "begin;\n++ inserted\ncommit;\n").
		Write("wide.txt", "x\ty\n漢字かな\t🦀 y\n").
		Write("image.bin", "\x00\x10\x30").
		Symlink("file-to-link", "same.txt").
		Remove("removed.txt").
		Remove("moved-from.txt").Write("moved-to.txt", Lines("row %d", 1, 41)).
		Symlink("link", "wide.txt").
		Submodule("module", strings.Repeat("b", 40)).
		Write("empty.txt", "")
	for i, name := range AwkwardNames {
		r.Write(name, Lines("now %d", 0, i))
	}
	return r.Commit("After").Tag("head")
}
