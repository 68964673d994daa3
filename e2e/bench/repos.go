package main

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"code-browser/e2e/harness"
)

// A change is a range of a repository, and what shows that it is on the screen.
type change struct {
	name            string
	dir, base, head string
	files           int
	path            string // the first changed file
	marker          string // the start of that file's first added line
}

func (c change) command() string {
	return fmt.Sprintf("cb open . %s..%s --file '%s'", c.base, c.head, strings.ReplaceAll(c.path, "'", `'\''`))
}

var addedLine = regexp.MustCompile(`(?m)^\+\s*([^\s+][ -~]{3,30})`)

// describe reads a range, written BASE..HEAD.
func (b *bench) describe(dir, span string) change {
	c := change{dir: dir}
	c.base, c.head, _ = strings.Cut(span, "..")
	diff := func(args ...string) string {
		return b.home.Output("git", append([]string{"--literal-pathspecs", "-C", dir, "diff", c.base, c.head}, args...)...)
	}
	names := diff("--name-only", "-z")
	c.files = strings.Count(names, "\x00")
	c.path, _, _ = strings.Cut(names, "\x00")
	if c.files == 0 {
		b.Fatalf("%s changes nothing; choose another range", span)
	}
	added := addedLine.FindStringSubmatch(diff("--", c.path))
	if added == nil {
		b.Fatalf("%s adds no line to its first file, %s; choose another range", span, c.path)
	}
	c.marker = strings.TrimSpace(added[1])
	return c
}

// A history is a stream for git fast-import.
type history struct{ bytes.Buffer }

// commit starts a commit on a branch, after the last one on the parent branch if there is one.
func (h *history) commit(branch, parent string) {
	fmt.Fprintf(h, "commit refs/heads/%s\ncommitter Bench <bench@example.invalid> 1700000000 +0000\ndata 0\n", branch)
	if parent != "" {
		fmt.Fprintf(h, "from refs/heads/%s\n", parent)
	}
}

func (h *history) write(path, content string) {
	fmt.Fprintf(h, "M 100644 inline %s\ndata %d\n%s\n", path, len(content), content)
}

func (b *bench) create(h *history) (dir string) {
	repo := harness.NewRepo(b)
	repo.GitInput(h, "fast-import", "--quiet")
	return repo.Dir
}

// source returns Go code of about the given number of lines. The functions that edited picks get one more.
func source(seed, lines int, edited func(function int) bool) string {
	const linesPerFunction = 10
	var code strings.Builder
	fmt.Fprintf(&code, "package p%d\n", seed)
	for f := range lines / linesPerFunction {
		fmt.Fprintf(&code, "\n// Step%d checks item %d and describes it.\nfunc Step%[1]d(items []int) (string, error) {\n", f, seed)
		if edited != nil && edited(f) {
			fmt.Fprintf(&code, "\tdefer traceStep(%d)\n", f)
		}
		fmt.Fprintf(&code, "\tif len(items) < %d {\n\t\treturn \"\", errTooFew\n\t}\n", seed+f)
		fmt.Fprintf(&code, "\ttotal := sum(items) * %d\n\tlabel := \"step %d\"\n\treturn describe(label, total), nil\n}\n", seed*31+f, f)
	}
	return code.String()
}

func filePath(n int) string {
	return fmt.Sprintf("pkg/area%02d/part%02d/file%02d.go", n/1000, n/25%40, n%25)
}

func everyEighth(function int) bool { return function%8 == 1 }

// ordinaryChanges returns changes of 24 and 501 files to a repository of 1,200. One in twenty is also renamed.
func (b *bench) ordinaryChanges() (small, large change) {
	const files, lines = 1200, 300
	var h history
	h.commit("main", "")
	for n := range files {
		h.write(filePath(n), source(n, lines, nil))
	}
	for _, changed := range []int{24, 501} {
		h.commit(fmt.Sprint("change", changed), "main")
		for i := range changed {
			n := i * files / changed
			path := filePath(n)
			if i%20 == 19 {
				fmt.Fprintf(&h, "D %s\n", path)
				path = strings.Replace(path, "file", "moved", 1)
			}
			h.write(path, source(n, lines, everyEighth))
		}
	}
	dir := b.create(&h)
	return b.describe(dir, "main..change24"), b.describe(dir, "main..change501")
}

// manyFiles returns a change that is spread evenly over a repository of small files.
func (b *bench) manyFiles(files, changed int) change {
	var h history
	h.commit("main", "")
	for n := range files {
		h.write(filePath(n), source(n, 20, nil))
	}
	h.commit("change", "main")
	for n := 0; n < files; n += files / changed {
		h.write(filePath(n), source(n, 20, everyEighth))
	}
	return b.describe(b.create(&h), "main..change")
}

func (b *bench) edit(name, before, after string) change {
	var h history
	h.commit("main", "")
	h.write("file.go", before)
	h.commit("change", "main")
	h.write("file.go", after)
	c := b.describe(b.create(&h), "main..change")
	c.name = name
	return c
}

// oneFile returns one added line in the middle of a file.
func (b *bench) oneFile(lines int) change {
	return b.edit(fmt.Sprintf("%d lines", lines), source(1, lines, nil), source(1, lines, func(f int) bool { return f == lines/20 }))
}

// oneLine returns an edit to a line of 1 MB, between ordinary lines for the cursor to move over.
func (b *bench) oneLine() change {
	around, table := source(1, 50, nil), " = []int{"+strings.Repeat("1234567, ", 1_000_000/9)+"}\n"
	return b.edit("a 1 MB line", around+"var oldTable"+table+around, around+"var newTable"+table+around)
}
