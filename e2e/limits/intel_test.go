//go:build linux && limits

package limits

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/codec"
	"code-browser/lib/markup"
)

func TestStructure(t *testing.T) {
	tryAll(t, []trial{
		{"a file to parse", 2 * mib, "over the limit of 2 MiB", func(w *world, n int) error {
			w.add("a.go", padded("package a\n"+harness.Lines("func f%d(a int) int { return a }", 1, 5000), "//", n))
			return w.count("\n", 5000, "cb-intel", "outline", "work", "a.go")
		}},
		{"nested definitions", 16, errCut.Error(), func(w *world, n int) error {
			w.add("a.java", harness.Lines("class C%d {", 1, n)+strings.Repeat("}", n))
			return w.count("\n", n, "cb-intel", "outline", "work", "a.java")
		}},
		{"definitions", 50, "only the likeliest 50", func(w *world, n int) error {
			tree := many(n, "p%d/a.py", "def total(): return %d\n")
			tree["use.py"] = "total()\n"
			w.change(nil, tree)
			return w.count("\n", n, "cb-intel", "def", "work", "use.py:1:1")
		}},
		{"references", 5000, "only the likeliest 5000", func(w *world, n int) error {
			w.add("a.py", strings.Repeat("total()\n", n))
			return w.count("\n", n, "cb-intel", "refs", "work", "a.py:1:1")
		}},
		{"files with a word", 400, "only the likeliest 400", func(w *world, n int) error {
			w.change(nil, many(n, "a%d.py", "total(%d)\n"))
			return w.count("\n", n, "cb-intel", "refs", "work", "a0.py:1:1")
		}},
		{"symbols with an impact", 500, "search takes only 500", func(w *world, n int) error {
			w.change(files{"a.py": harness.Lines("def f%d(): return 1", 1, n)}, files{"a.py": harness.Lines("def f%d(): return 2", 1, n)})
			return w.count("\n", n, "cb-intel", "impact", "main", "work")
		}},
		{"a manifest", 256 * kib, "over 256 KiB", func(w *world, n int) error {
			w.add("go.mod", padded("module example.invalid/a\n"+harness.Lines("require example.invalid/m%d v1.0.0", 1, 6000), "//", n))
			return w.count("example.invalid/a", 1, "cb-intel", "projects", "work")
		}},
		{"manifests", 4000, "past the first 4000", func(w *world, n int) error {
			w.change(nil, many(n, "m%d/go.mod", "module example.invalid/m%d\n"))
			return w.count("example.invalid/m", n, "cb-intel", "projects", "work")
		}},
		{"a file to colour", 32 * mib, "over 32 MiB", func(w *world, n int) error {
			w.add("a.sql", fill("select name from users where id = 1;\n", n))
			params := api.HighlightParams{BlobParams: w.blob("a.sql"), Path: "a.sql", Line: 800_000, EndLine: 800_050}
			items, _, err := api.IntelHighlight.Collect(w.Context(), w.client(), params)
			if err == nil && len(items) == 0 {
				return errCut
			}
			return err
		}},
		{"a line to colour", 8 * kib, errCut.Error(), func(w *world, n int) error {
			w.add("a.sql", fill("select 1; ", n))
			items, _, err := api.IntelHighlight.Collect(w.Context(), w.client(), api.HighlightParams{BlobParams: w.blob("a.sql"), Path: "a.sql"})
			if err == nil && (len(items) == 0 || len(items[0].Lines[0]) == 0) {
				return errCut
			}
			return err
		}},
	})
}

// rendered returns a trial's function, which wants the last block of some Markdown to be of a kind, and drawn if it can be.
func rendered(kind markup.Kind, source func(n int) string) func(*world, int) error {
	return func(w *world, n int) error {
		last, err := w.lastBlock(source(n))
		switch {
		case err != nil:
			return err
		case last.Note != "":
			return errors.New(last.Note)
		case last.Kind != kind:
			return errCut
		}
		return nil
	}
}

func (w *world) lastBlock(source string) (markup.Block, error) {
	w.add("a.md", source)
	encoded, _, err := api.IntelMarkdown.Collect(w.Context(), w.client(), api.MarkdownParams{BlobParams: w.blob("a.md")}, 0)
	if err != nil {
		return markup.Block{}, err
	}
	var page markup.Document
	w.must(codec.Decode(encoded, &page))
	return page.Blocks[len(page.Blocks)-1], nil
}

func formula(tex string) string    { return "```math\n" + tex + "\n```\n" }
func flowchart(body string) string { return "```mermaid\ngraph TD\n" + body + "```\n" }

const chapter = "## A heading\n\nSome *words* with `code` and a [link](a.md), long enough to make a line of an ordinary page.\n\n- an item\n- another\n\n"

func TestMarkdown(t *testing.T) {
	picture := func(w *world, file string) error {
		w.add("a.png", file)
		blob := w.blob("a.png")
		_, _, err := api.IntelPicture.Collect(w.Context(), w.client(), api.PictureParams{Repo: blob.Repo, Blob: blob.Blob}, 0)
		return err
	}
	tryAll(t, []trial{
		{"a file", 2 * mib, "over 2 MiB", rendered(markup.Heading, func(n int) string { return fill(chapter, n-7) + "\n\n# End" })},
		{"quotes", 24, errCut.Error(), rendered(markup.Heading, func(n int) string { return strings.Repeat("> ", n) + "# Deep" })},
		{"lists", 24, errCut.Error(), rendered(markup.Heading, func(n int) string { return strings.Repeat("- ", n) + "# Deep" })},
		{"marks", 4000, errCut.Error(), rendered(markup.Paragraph, func(n int) string { return strings.Repeat("[a](", n) })},
		{"columns", 128, errCut.Error(), rendered(markup.Header, func(n int) string {
			return strings.Repeat("|a", n) + "|\n" + strings.Repeat("|-", n) + "|\n"
		})},
		{"columns with no outer bars", 128, errCut.Error(), rendered(markup.Header, func(n int) string {
			return "a" + strings.Repeat("|a", n-1) + "\n:-" + strings.Repeat("|-", n-1) + "\n"
		})},
		{"a formula", 8 * kib, "at most 8 KiB", rendered(markup.Formula, func(n int) string { return formula(fill("a+b", n-len("\n"))) })},
		{"a formula's depth", 40, "40 deep", rendered(markup.Formula, func(n int) string {
			return formula(strings.Repeat("{", n-1) + "a" + strings.Repeat("}", n-1))
		})},
		{"a diagram", 32 * kib, "at most 32 KiB", rendered(markup.Diagram, func(n int) string {
			return flowchart(padded("", "%%", n-len("graph TD\na --> b")) + "a --> b\n")
		})},
		{"nodes", 150, "150 nodes", rendered(markup.Diagram, func(n int) string {
			return flowchart(strings.Join(numbered("n%d", n), " --> ") + "\n")
		})},
		{"edges", 200, "200 edges", rendered(markup.Diagram, func(n int) string {
			var edges strings.Builder
			for i := range n {
				fmt.Fprintf(&edges, "n%d --> n%d\n", i/2, i/2+1+i%2)
			}
			return flowchart(edges.String())
		})},
		{"groups", 8, "8 deep", rendered(markup.Diagram, func(n int) string {
			return flowchart(harness.Lines("subgraph g%d", 1, n) + "a\n" + strings.Repeat("end\n", n))
		})},
		{"an image's bytes", 10 * mib, "over 10 MiB", func(w *world, n int) error {
			file := encodePNG(w, 8, 8)
			return picture(w, file+fill("\x00", n-len(file)))
		}},
		{"an image's rows of 8,000 pixels", 4000, "32 million pixels", func(w *world, n int) error { return picture(w, encodePNG(w, 8000, n)) }},
	})
}

func encodePNG(w *world, width, height int) string {
	var file bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	w.must(encoder.Encode(&file, image.NewNRGBA(image.Rect(0, 0, width, height))))
	return file.String()
}
