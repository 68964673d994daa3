package gfm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/codec"
	"code-browser/lib/markup"
)

// describe gives a line for each block: where it is, its containers, its kind and its text with the looks spelt out.
func describe(d *markup.Document) string {
	var lines []string
	for _, b := range d.Blocks {
		line := strings.Fields("p h rule header row fence code end source formula diagram")[b.Kind]
		for at := b.Within; at != 0; at = d.Containers[at-1].Within {
			c := d.Containers[at-1]
			line = strings.Split("> ,,,note ,tip ,important ,warning ,caution ", ",")[c.Shape] + strings.TrimLeft(c.Marker+" ", " ") + line
		}
		for _, t := range append([]markup.Text{b.Text}, b.Cells...) {
			if t.Text != "" {
				line += " " + [...]string{"", "^", ">"}[t.Align]
			}
			for part, span := range t.Parts() {
				for i, letter := range "bisckmadh" {
					if span.Look&(1<<i) != 0 {
						part = fmt.Sprintf("%c{%s}", letter, part)
					}
				}
				if line += part; span.Target != "" {
					line += "→" + span.Target + ";"
				}
			}
		}
		lines = append(lines, fmt.Sprintf("%d-%d %s", b.Line, b.EndLine, line))
	}
	return strings.Join(lines, "\n")
}

func TestParse(t *testing.T) {
	for source, want := range map[string]string{
		"Title\n===\n\na *b*\n**c** ~~d~~ `e`":          "1-2 h Title\n4-5 p a i{b} b{c} s{d} c{e}",
		"a\r\nb\r\n\r\n```go\r\nx\r\n```\r\n":           "1-2 p a b\n4-4 fence go\n5-5 code x\n6-6 end",
		"---\na: 1\n---\ntext":                          "1-1 fence yaml\n2-2 code a: 1\n3-3 end\n4-4 p text",
		"- [x] done\n- [ ] not\n  1. deep\n-":           "1-1 [✓] p done\n2-2 [ ] p not\n3-3 [ ] 1. p deep\n4-4 • p",
		"> [!WARNING]\n> Hot":                           "1-1 warning p b{Warning}\n2-2 warning p Hot",
		"a[^n] b[^none]\n\n[^n]: Why.":                  "1-1 p a[n]→#fn-n; b[^none]\n3-3 [n] p Why.",
		"|a|b|\n|-|-:|\n|`x\\|y`|2|spare|":              "1-2 header a >b\n3-3 row c{x|y} >2h{|spare|}",
		"[a][r] ![b](c.png)\n\n[r]: /u 't'":             `1-1 p a→/u;h{ (/u "t")} a{▣ b}→c.png;h{ (c.png)}`,
		`\&amp; &amp; &#65; &nope; a&nbsp;b :tada: 1:2`: "1-1 p &amp; & A &nope; a b 🎉 1:2",
		"www.example.test a@example.test":               "1-1 p www.example.test→http://www.example.test; a@example.test→mailto:a@example.test;",

		"- [//]: # (psst)":             "1-1 • p h{[//]: # (psst)}",
		"> [a]: /psst":                 "1-1 > p h{[a]: /psst}",
		"![a <embed src=psst>](b.png)": "1-1 source ![a <embed src=psst>](b.png)",
		"|a|b|\n|-|-|\n|1| |psst|":     "1-2 header a b\n3-3 row 1 h{|psst|}",

		"$x^2$ costs $5 or $6, in $HOME/$USER; $\\nope$": "1-1 p m{x²} costs $5 or $6, in $HOME/$USER; c{$\\nope$}",
		"$$\na\n- b\n$$\nafter":                          "1-4 formula a\n- b\n5-5 p after",
		`$x\label{psst}$`:                                `1-1 p m{x}h{ ($x\label{psst}$)}`,
		"$$\nnever closed":                               "1-1 source $$\n2-2 source never closed",
		"```mermaid\npie\n```":                           "1-3 diagram pie",

		"<kbd>q</kbd><br>H<sub>2</sub>O <!-- psst -->":                    "1-1 p k{q}\nH₂O h{<!-- psst -->}",
		"<details><summary>More</summary>\n\nin\n\n</details>\n\nout":     "1-1 ▾ p b{More}\n3-3 ▾ p in\n7-7 p out",
		"<p align=center>\n<img src=a.png alt=Logo>\n</p>\n\nleft":        "1-2 p ^h{<p align=center>}a{▣ Logo}→a.png;h{<img src=a.png alt=Logo>} \n5-5 p left",
		"<table>\n<tr><th>a<th>b</tr>\n<tr><td>1<td>2</tr>\n</table>":     "2-2 header a b\n3-3 row 1 2",
		"a **b**\n<script>x</script>":                                     "1-1 p a b{b}\n2-2 source <script>x</script>",
		"a **b** <iframe>":                                                "1-1 source a **b** <iframe>",
		"<p align=center>a<p>b\n\n<p align=center>\n\nc.  d":              "1-1 p ^h{<p align=center>}a\n1-1 p b \n3-3 p ^h{<p align=center>}\n5-5 p c. d",
		"<img src=x onerror=y>":                                           "1-1 source <img src=x onerror=y>",
		"<div>\n<a href='never closed":                                    "1-1 source <div>\n2-2 source <a href='never closed",
		"<div align=center>\n\n# Name\n\n<div>\n\nb\n\n</div></div>\n\nc": "1-1 p ^h{<div align=center>}\n3-3 h ^Name\n7-7 p ^b\n11-11 p c",
	} {
		if got := describe(Parse(source, File)); got != want {
			t.Errorf("%q is\n%s\nwant\n%s", source, got, want)
		}
	}
}

func TestABodyKeepsItsLineBreaksAndHasNoFrontMatter(t *testing.T) {
	if got, want := describe(Parse("---\na\nb\n\n---", Body)), "1-1 rule\n2-3 p a\nb\n5-5 rule"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnchorsAreGitHubs(t *testing.T) {
	var got []string
	for _, a := range Parse("# Set-up & `use_it`!\n# Café 日本\n# A\n# A\n# A-1\n# 🎉 Done\n\n<a name=old></a>x", File).Anchors {
		got = append(got, a.ID)
	}
	if want := []string{"set-up--use_it", "café-日本", "a", "a-1", "a-1-1", "-done", "old"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsOverALimitStaysAsText(t *testing.T) {
	for name, c := range map[string]struct{ source, want string }{
		"quotes":  {strings.Repeat("> ", markup.MaxDepth+2) + "x", "> p > > x"},
		"lists":   {strings.Repeat("- ", markup.MaxDepth+2) + "x", "p - - x"},
		"marks":   {strings.Repeat("[a](", maxMarks+1), "1-1 source [a]("},
		"columns": {strings.Repeat("|a", maxColumns+1) + "\n" + strings.Repeat("|-", maxColumns+1), "1-2 p |a|a"},
	} {
		if got := describe(Parse(c.source, File)); !strings.Contains(got, c.want) {
			t.Errorf("%s: %.300s lacks %q", name, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"# a\n> - [x] b[^c]\n\n[^c]: $d$\n\n|a|b|\n|-|-|\n|1|2|3|\n", "---\na\n---\n```go\nx\n```\n$$\nx\n$$\n> [!TIP]\n> a",
		"<details><summary><b>a</summary>\n\n<table><tr><td><img src=a></table>\n<ul><li>x</ul></details>",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		d := Parse(source, File)
		if err := codec.Decode(codec.Encode(d), new(markup.Document)); err != nil {
			t.Fatalf("the document is not sound: %v\n%s", err, describe(d))
		}
		for _, b := range d.Blocks {
			if int(b.EndLine) > strings.Count(strings.TrimSuffix(source, "\n"), "\n")+1 {
				t.Fatalf("a block ends past the last line:\n%s", describe(d))
			}
		}
	})
}
