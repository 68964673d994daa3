package e2e

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

const guide = `# Guide

The cache keeps **ten** entries
for each user.

See [the site][site], [more](docs/more.md#the-end) and [this](javascript:x).

This paragraph goes away.

| key | does |
|---|---|
| q | quits |

## Later

Some *stress* here.

<!-- an old note -->

[site]: https://example.test/docs
`

func guided(t *testing.T) *harness.Repo {
	return harness.NewRepo(t).Write("README.md", guide).
		Write("docs/more.md", "# More\n\n"+harness.Lines("- item %d", 1, 90)+"\n## The end\n\nFinis $x^2$.\n").
		Commit("Start").Branch("work")
}

func TestRenderedMarkdownMarksTheChange(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), guided(t).
		Replace("README.md", "**ten**", "**twelve**").Replace("README.md", "This paragraph goes away.\n\n", "").
		Replace("README.md", "quits |\n", "quits |\n| r | replies |\n").Commit("Edit")
	w := openWide(home, repo).WaitFor("**twelve**").Keys("m").WaitMatch(`3 ?▔\+ The cache keeps twelve entries for each user\.`)
	w.WaitMatch(`11 +\+ r +│ replies`).WaitFor("See the site, more and this.", "change 1/3").WaitGone("an old note")

	w.Keys("d").WaitMatch(`3 − The cache keeps ten entries.*\n.*3 \+ The cache keeps twelve`).WaitMatch(`8 − This paragraph goes away`)
	if s := w.Screen(); s.CellOf("twelve").Bg == s.CellOf("The cache keeps twelve").Bg {
		t.Error("the changed word does not stand out")
	}
	w.Keys("c").WaitFor("Comment on README.md:3-4").Type("Why **12**? See [it](https://example.test/why).").Keys("ctrl-s")
	w.WaitMatch(`twelve entries.*\n.*you.*\n.*Why 12\? See it \(https://example.test/why\)\.`)
	w.Keys("]").WaitFor("base 8:1").Keys("c").WaitFor("Comment on README.md:8 (base)").Type("Keep it.").Keys("ctrl-s")
	w.WaitMatch(`goes away.*\n.*you.*\n.*Keep it`)
	w.Keys("]").WaitFor("change 3/3", "11:1").Keys("m").WaitFor("| r | replies |", "11:1")
	w.Keys("m").Keys("g", "o").WaitMatch(`Guide +heading`).Keys("G", "enter").WaitFor("› Later", "13:1")
}

func TestRenderingHidesNoChange(t *testing.T) {
	t.Parallel()
	repo := guided(t).Replace("README.md", "https://example.test/docs", "https://other.test/").
		Replace("README.md", "an old note", "run the script").Replace("README.md", "*stress*", "_stress_").
		Replace("README.md", "quits |", "quits | spare |").Replace("README.md", "# Guide\n", "# Guide\n\n").Commit("Edit")
	w := openWide(harness.NewHome(t), repo).WaitFor("[the site][site]").Keys("m")
	w.WaitMatch(`\+ See the site \(https://other.test/\)`).WaitMatch(`\+ <!-- run the script -->`).WaitMatch(`\+ Some _stress_ here`)
	w.WaitMatch(`\+ \[site\]: https://other.test/`).WaitMatch(`\+ q +│ quits \| spare`).WaitMatch(`(?m)[23] \+$`)
}

func TestLinks(t *testing.T) {
	t.Parallel()
	dir := harness.TempDir(t)
	browser := filepath.Join(dir, "browser")
	if err := os.WriteFile(browser, []byte("#!/bin/sh\necho \"$@\" >\"$0.tmp\" && mv \"$0.tmp\" \"$0.got\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	w := harness.NewHome(t).With("BROWSER="+browser).Open(guided(t), "--file", "README.md").WaitFor("# Guide").Keys("m")
	w.WaitFor("See the site").ClickOn("this.").WaitFor("only http, https and mailto are followed")
	w.ClickOn("the site").WaitFor("Open example.test?", "https://example.test/docs").Keys("y")
	harness.Eventually(t, "the browser to be given the address", func() bool {
		got, _ := os.ReadFile(browser + ".got")
		return string(got) == "https://example.test/docs\n"
	})
	w.Keys("w", "w", "w").WaitFor("docs/more.md#the-end").Keys("enter").WaitFor("more.md › The end", "Finis x².")
	w.Keys("ctrl-o").WaitFor("See the site")
}

func TestLinksInACommentAreOfferedAfterReplying(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), guided(t).Replace("README.md", "**ten**", "**twelve**").Commit("Edit")).WaitFor("**twelve**")
	w.Keys("c").Type("See [it](https://example.test/why) and [more](docs/more.md).").Keys("ctrl-s").WaitFor("it (https://example.test/why)")
	w.ClickOn("See it").Keys("enter").WaitFor("Links").Keys("enter").WaitFor("Reply on README.md").Keys("esc").WaitGone("Reply on README.md")
	w.ClickOn("See it").Keys("enter").WaitFor("Links").Keys("down", "enter").WaitFor("Open example.test?").Keys("n").WaitGone("Open example.test?")
	w.Keys("enter").WaitFor("Links").Type("docs").Keys("enter").WaitFor("# More")
}

func TestLinksInADescription(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed()
	p.With(func() {
		p.pull.Body = "See [why](https://why.test/).\n\nOr [a](https://a.test/) and [b](https://b.test/)."
	})
	w := p.window(p.home.Dir, p.pull.URL()).WaitFor("See why", "Or a")
	w.ClickOn("See why").WaitFor("Open why.test?").Keys("n").WaitGone("Open why.test?")
	w.Keys("down", "down", "enter").WaitFor("Links").Keys("down", "enter").WaitFor("Open b.test?")
}

func TestMarkdownOverTheLimitStaysAsSource(t *testing.T) {
	t.Parallel()
	repo := harness.NewRepo(t).Write("big.md", "# Big\n"+strings.Repeat("some words\n", 200_000)).Commit("Start")
	harness.NewHome(t).Open(repo, "--file", "big.md").WaitFor("# Big").Keys("m").WaitFor("Markdown over 2 MiB is not rendered", "# Big")
}

func swatch(t *testing.T, c color.Color) string {
	square := image.NewRGBA(image.Rect(0, 0, 96, 64))
	draw.Draw(square, square.Rect, image.NewUniform(c), image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := png.Encode(&file, square); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

var red, blue = color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}

func repainted(t *testing.T) *harness.Repo {
	return harness.NewRepo(t).Write("logo.png", swatch(t, red)).Write("docs/a.md", "![The logo](../logo.png)\n\n![](gone.png)\n\n|a|\n|-|\n|![In a cell](../logo.png)|\n").
		Commit("Start").Branch("work").Write("logo.png", swatch(t, blue)).Commit("Repaint")
}

// waitForColour waits until the cell under some text is a half-block of a colour.
func waitForColour(w *harness.Terminal, under string, want color.RGBA) {
	w.WaitUntil("a picture under "+under, func(s harness.Screen) bool {
		x, y, found := s.Find(under)
		return found && s.Cell(x, y+1).Fg != nil && color.RGBAModel.Convert(s.Cell(x, y+1).Fg) == want
	})
}

func TestImagesInBodies(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), repainted(t).Write("a.go", "package a\n").Commit("Add")).WaitFor("package a")
	w.Keys("c").Type("![Mine](logo.png) ![](http://tracker.example/a)").Keys("ctrl-s").WaitFor("Images not fetched from tracker.example")
	waitForColour(w, "Mine", blue)
	w.Keys("I").WaitFor("Allow tracker.example")

	rig := newForgeRig(t)
	rig.origin.Git("checkout", "--quiet", "proposed")
	rig.origin.Write("logo.png", swatch(t, red)).Commit("Paint").Git("tag", "--force", "proposed")
	p := rig.discussed()
	p.With(func() { p.pull.Body = "![Theirs](logo.png)\n\n![](http://tracker.example/b) ![](gone.png)" })
	w = p.window(p.home.Dir, p.pull.URL()).WaitFor("Start with the first file", "Images not fetched from tracker.example", "gone.png: ")
	waitForColour(w, "Theirs", red)
	w.Keys("I").WaitFor("Allow tracker.example")
}

func TestAChangedImageShowsBeforeAndAfter(t *testing.T) {
	t.Parallel()
	w := openWide(harness.NewHome(t), repainted(t)).WaitFor("before  96 × 64", "after  96 × 64")
	waitForColour(w, "before", red)
	waitForColour(w, "after", blue)
	w.Keys(":").Type("docs/a.md").Keys("enter").WaitFor("![The logo]").Keys("m").WaitFor("gone.png: ")
	waitForColour(w, "The logo", blue)
	waitForColour(w, "In a cell", blue)
}
