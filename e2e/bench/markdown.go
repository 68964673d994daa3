package main

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"code-browser/e2e/harness"
)

// section is 25 lines of a typical design document.
const section = `## Part %[1]d: how the cache is filled

The **reader** asks for block %[1]d, and the ` + "`store`" + ` answers from memory when it can. Otherwise it reads
the [index](docs/index.md#part-%[1]d) first, which is *much* slower, and keeps what it found for the next
caller. See https://example.test/issues/%[1]d for the measurements behind that choice.

- Entries are dropped oldest first, once the budget is spent.
- A corrupt entry counts as a miss:
  - it is logged, and
  - it is written again by the next reader.

| setting | default | meaning |
|---|---:|---|
| ` + "`budget`" + ` | %[1]d | how many megabytes are kept |
| ` + "`linger`" + ` | 30 | how many seconds an idle entry lasts |

` + "```go" + `
func get(key string) ([]byte, error) {
	return store.Read(key, %[1]d)
}
` + "```" + `

> Nothing here is kept across a restart, so the first
> read is always the slow one.

`

// markdown times a page from the call to cb-intel until every row is laid out.
func (b *bench) markdown() {
	repo := harness.NewRepo(b)
	typeset, bare := b.home.Typesetter(repo.Dir), harness.Tool(b, "cb-intel/tools/barehtml")
	number := func(output string) float64 {
		n, err := strconv.ParseFloat(strings.TrimSpace(output), 64)
		b.check(err)
		return n
	}
	sampler := func(name, content string) func() float64 {
		blob := strings.TrimSpace(repo.Write(name, content).Git("hash-object", "-w", name))
		return func() float64 { return number(typeset("-time", blob)) }
	}
	var document strings.Builder
	for i := range 200 {
		fmt.Fprintf(&document, section, i)
	}
	m := b.medians(sampler("design.md", document.String()), func() float64 {
		return number(b.home.Output(bare, filepath.Join(repo.Dir, "design.md")))
	})
	printRatio("Markdown, 5,000 lines", m[0], m[1], "ms", "goldmark to HTML", 3)

	for _, shape := range []struct {
		name string
		text func(n int) string
	}{
		{"quotes and lists, 20,000 deep", func(n int) string { return strings.Repeat("> - ", n/2) + "deep\n" }},
		{"a table of 20,000 rows", func(n int) string { return "a|b\n-|-\n" + strings.Repeat("`x\\|y`|*z*\n", n) }},
	} {
		m := medians(min(b.rounds, 5), []func() float64{sampler("large.md", shape.text(20_000)), sampler("small.md", shape.text(5_000))})
		printRatio(shape.name, m[0], 4*m[1], "ms", "4 × a quarter of it", 1.5)
	}
}
