//go:build linux && limits

package limits

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// comment starts n threads, each on the next line of a file.
func (w *world) comment(n int, path func(i int) string, body string) {
	subject := w.subject()
	for i := range n {
		_, err := api.StoreComment.Call(w.Context(), w.client(), api.CommentParams{
			Write: api.Write{ID: api.NewID(), Subject: subject}, Content: api.Content{Body: fmt.Sprintf("Note %d. %s", i, body)},
			Anchor: api.Anchor{Path: api.Path(path(i)), Side: api.SideHead, Line: i%100 + 1},
		})
		w.must(err)
	}
}

func TestAChangeOf5000Files(t *testing.T) {
	w := newWorld(t)
	code := "package p\n\nfunc Total%[1]d(a int) int {\n" + strings.Repeat("\ta += %[1]d\n", 30)
	w.change(many(5000, "p%[1]d/a.go", code+"\treturn a\n}\n"), many(5000, "p%[1]d/a.go", code+"\treturn a + 1\n}\n"))
	w.must(w.count("\n", 5000, "cb-git", "changed", "main", "work", "--stat"))
	w.must(w.count(`"modified"`, 5000, "cb-intel", "symbols", "main", "work"))
	w.must(w.count("\n", 5000, "cb", "run", "--", "ls"))
	window := w.open().WaitFor("5,000 files", "return a + 1")
	window.Keys("ctrl-p").Type("p4999/").WaitFor("p4999/a.go").Keys("enter").WaitFor("a += 4999")
	window.Keys("g", "s").WaitFor("Total4999")
	var paths []string
	for path := range many(5000, "p%d/a.go", "%d") {
		paths = append(paths, path)
	}
	w.must(w.count(`"rev"`, 1, "cb", append([]string{"review", "viewed"}, paths...)...))
	window.WaitMatch(`viewed 5,?000/`).Keys("q").WaitExit(0)
	text, err := w.agent()("read_diff", nil)
	w.must(whole(text, err, `"truncated":true`, 1))
}

func TestAReviewOf3000Threads(t *testing.T) {
	w := newWorld(t)
	lines := harness.Lines("line %d of file %%[1]d", 1, 100)
	w.change(nil, many(30, "f%d.txt", lines))
	w.comment(3000, func(i int) string { return fmt.Sprintf("f%d.txt", i/100) }, "Is *this* cancelled?")
	w.must(w.count("\n", 3000, "cb", "review", "threads"))
	w.must(w.count("cancelled", 3000, "cb", "review", "show", "--format", "markdown"))
	w.open().WaitFor("Note 0.").Keys("A").Type("Note 2999.").WaitFor("f29.txt").Keys("enter").WaitFor("of file 29", "Note 2999.").Keys("q").WaitExit(0)

	w.change(nil, many(30, "f%d.txt", lines), many(30, "f%d.txt", "a new first line\n"+lines))
	w.must(w.count(`"moved":3000`, 1, "cb", "review", "move"))
	w.must(w.count(`"rev"`, 1, "cb", "review", "submit", "--verdict", "comment"))
	text, err := w.agent()("threads", nil)
	w.must(whole(text, err, `"truncated":true`, 1))
}

// Together they are more than a line of the wire can hold.
func Test80CommentsOfTheLargestSize(t *testing.T) {
	w := newWorld(t)
	w.add("a.txt", harness.Lines("line %d", 1, 100))
	w.comment(80, func(int) string { return "a.txt" }, fill(chapter, 255*kib))
	w.must(w.count("\n", 80, "cb", "review", "threads"))
	w.must(w.count("Note ", 80, "cb", "review", "show", "--format", "markdown"))
	w.open().WaitFor("Note 0.").Keys("G").WaitFor("line 100").Keys("(").WaitFor("Note 79.").Keys("q").WaitExit(0)
	w.must(w.count(`"path"`, 1, "cb", "review", "backup"))
}

func TestALongPageWithManyEdits(t *testing.T) {
	w := newWorld(t)
	page := harness.Lines("Part %d.\n\n"+chapter, 1, 14_000)
	w.change(files{"a.md": page}, files{"a.md": strings.ReplaceAll(page, "0.\n", "0, **edited**.\n")})
	window := w.open().WaitFor("**edited**").Keys("m").WaitFor("Part 10, edited.")
	window.Keys("G").WaitFor("Part 14000, edited.").Keys("s").WaitFor("Part 14000.").Keys("q").WaitExit(0)
}

// Lines and changes cost memory of their own, whatever the bytes.
func TestAFileOfAMillionShortLines(t *testing.T) {
	w := newWorld(t)
	rows := harness.Lines("%d,a", 1, 1_000_000)
	w.change(files{"a.csv": rows}, files{"a.csv": strings.ReplaceAll(rows, "00,a", "00,b")})
	w.must(w.count("\n", 10_000, "cb-git", "hunks", "main", "work", "a.csv"))
	w.open().WaitFor("100,b").Keys("G").WaitFor("1000000,b").Keys("z", "s").WaitFor("1000000,a").Keys("q").WaitExit(0)
}

func TestARepositoryOf200000Files(t *testing.T) {
	w := newWorld(t)
	w.wide(500, 400, 0)
	w.must(w.count("\n", 200_000, "cb-git", "changed", "main", "work"))
	w.must(w.pipe(nil, io.Discard, "cb-git", "snapshot"))
	w.open("--browse").WaitFor("dir1").Keys("ctrl-p").Type("dir500/file399").WaitFor("file399.txt").Keys("enter").WaitFor("text 399").Keys("q").WaitExit(0)
}

// Git needs more than the cap to compare these, and that must cost the window only the one file.
func TestTheLargestFileInShortLines(t *testing.T) {
	w := newWorld(t)
	rows := harness.Lines("%09d,12.50", 1, 8_000_000)
	w.change(files{"a.csv": rows + "before\n"}, files{"a.csv": rows + "after!\n", "b.txt": "still works\n"})
	w.must(w.count(`"id"`, 1, "cb", "review", "comment", "a.csv:5", "-m", "Why?"))
	window := w.open()
	if err := shows(window, "after!", "cannot be read"); err != nil && !strings.Contains(err.Error(), "Out of memory") {
		t.Error(err)
	}
	window.Keys("}").WaitFor("still works").Keys("q").WaitExit(0)
}

func TestTheLargestPageOfTheSmallestBlocks(t *testing.T) {
	w := newWorld(t)
	w.add("a.md", "# Top\n"+fill("- a\n", 2*mib-6))
	window := w.open().WaitFor("# Top").Keys("m")
	w.Log(shows(window, "• a", "parser"))
	window.Keys("q").WaitExit(0)
}
