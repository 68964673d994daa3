package e2e

import (
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func TestEveryAwkwardChangeIsVisible(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), harness.Awkward(t), "base..head").WaitFor("22 files")
	for path, want := range map[string][]string{
		"crlf.txt":       {"line endings LF → CRLF", "1 ~ alpha ‹CRLF›"},
		"no-newline.txt": {"final newline removed", "the end ‹no newline›"},
		"script.sh":      {"mode 100644 → 100755"},
		"latin1.txt":     {"Latin-1", "grün after"},
		"hidden.txt":     {"escape ^[]2;hijacked^G done", "left^Mright", "override <U+202E> xyz no<U+200B>gap"},
		"markers.sql":    {"2 ~ ++ inserted"},
		"wide.txt":       {"x   y", "漢字かな    🦀 y"},
		"image.bin":      {"Binary file", "3 bytes → 3 bytes"},
		"file-to-link":   {"file → symlink", "1 ~ same.txt"},
		"link":           {"link  symlink", "1 ~ wide.txt"},
		"module":         {"module  submodule", "1 ~ submodule at commit bbbb"},
		"moved-to.txt":   {"renamed from moved-from.txt", "41 + row 41"},
		"removed.txt":    {"deleted", "1 − farewell"},
		"empty.txt":      {"new · empty", "Empty file"},
		`"byte\366.txt"`: {"byte<F6>.txt", "4 + now 3"},
		"[slug].txt":     {"now 5"},
		":magic.txt":     {"now 7"},
		"lines.txt":      {"two^Jlines.txt", "now 1"},
	} {
		w.Keys("ctrl-p").Type(path).Keys("enter").WaitGone("Find a file").WaitFor(want...)
	}
	if raw := w.Raw(); strings.Contains(raw, "\x1b]2;hijacked") || strings.ContainsAny(raw, "\u202e\u200b") {
		t.Error("a file's controls reached the terminal")
	}
}

func TestAFileThatComesWithTheSubjectReadsTheSame(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), harness.Awkward(t)
	for path, want := range map[string]string{
		"latin1.txt": "1 ~ grün after", "moved-to.txt": "41 + row 41", "removed.txt": "1 − farewell", "same.txt": "1   as ever",
		"module": "1 ~ submodule at commit bbbb", "empty.txt": "Empty file", "image.bin": "Binary file",
	} {
		home.Open(repo, "base..head", "--file", path).WaitFor(want).Keys("q").WaitExit(0).AssertRestored()
	}
}

func TestFoldedAndBinaryFilesOpenOnRequest(t *testing.T) {
	t.Parallel()
	repo := harness.NewRepo(t).Write("go.sum", "old sum\n").Write("run.sh", "true\n").Write("z.txt", "\xff\xfea\x00\n\x00").Commit("one").
		Write("go.sum", "new sum\n").Write("run.sh", "true\n#\x00\nsneaky\n").Write("z.txt", "\xff\xfea\x00\n\x00b\x00\n\x00").Commit("two")
	w := harness.NewHome(t).Open(repo, "HEAD").WaitFor("run.sh", "Binary file")
	w.Keys("enter").WaitFor("2 + #^@", "3 + sneaky")
	w.Keys("{").WaitFor("Generated file, folded").Keys("enter").WaitFor("1 ~ new sum")
	w.Keys("2", "}").WaitFor("UTF-16LE", "1   a", "2 + b")
	w.Keys(":").Type("bytes").Keys("enter").WaitFor("<FF><FE>a^@")
}

func TestHugeFilesOpenOnTheirChange(t *testing.T) {
	t.Parallel()
	half := strings.Repeat("var a=1;", 1<<16)
	repo := harness.NewRepo(t).
		Write("a.go", harness.Lines("var v%d int", 1, 100_000)).Write("b.js", half+"var before=2;"+half+"\n").Commit("one").
		Replace("a.go", "v90000 int", "v90000 string").Replace("b.js", "before", "after").
		Write("c.txt", strings.Repeat("x", 16<<20+1)).Write("d.txt", "still works\n").Commit("two")
	w := harness.NewHome(t).Open(repo, "HEAD").WaitFor("90000 ~ var v90000 string")
	w.WaitUntil("colours far into the file", func(s harness.Screen) bool { return s.CellOf("var v90000").Fg != nil })
	w.Keys("]").WaitFor("after=2;", "1:524293")
	w.Keys("W").WaitFor("‹", "var after=2;", "›")
	w.Keys("]").WaitFor("A line is too long to show", "the limit is 16 MiB")
	w.Keys("]").WaitFor("still works")
}

func TestRepositoriesWithLittleInThem(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), harness.NewRepo(t)
	w := home.Open(repo).WaitFor("There are no files here")
	w.Type("]}dzsBy*n/tHL").Keys("ctrl-p").WaitFor("No file matches").Keys("esc", "g", "c").WaitFor("which head").Keys("esc")
	repo.Write("sub/first.txt", "hello\n").Commit("Root")
	w.Keys("R").WaitFor("hello")
	home.Open(repo, "HEAD").WaitFor("1 + hello")
	home.Open(repo, "sub", "--file", "first.txt:1").WaitFor("sub/first.txt")
	home.Open(repo, "sub/first.txt").WaitFor("sub/first.txt")
}
