// Package gfm turns GitHub's flavour of Markdown into a markup.Document. It runs in the confined worker.
package gfm

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"

	"code-browser/lib/markup"
)

// A Dialect is where a text was written.
type Dialect int

// The dialects.
const (
	File Dialect = iota // may start with front matter
	Body                // of a comment: every line break counts
)

// A converter flattens goldmark's tree.
type converter struct {
	markup.Document
	dialect Dialect
	source  []byte
	starts  []int // of each line

	within  int32
	spaced  bool // the next block has a blank line above it
	aligns  []alignment
	tags    []openTag
	slugs   map[string]int
	drawing time.Duration // spent on diagrams
	inline  writer
}

// Parse returns the document for a text in UTF-8.
func Parse(source string, dialect Dialect) *markup.Document {
	c := &converter{dialect: dialect, source: []byte(source), slugs: map[string]int{}}
	c.starts = make([]int, 0, strings.Count(source, "\n")+1)
	offset := 0
	for line := range strings.Lines(source) {
		c.starts, offset = append(c.starts, offset), offset+len(line)
	}
	c.Blocks = make([]markup.Block, 0, len(c.starts)*2/3)
	if dialect == File {
		c.frontMatter()
	}
	c.children(parse(c.source), true)
	return &c.Document
}

// lineAt returns the number of the line that holds a byte.
func (c *converter) lineAt(offset int) int32 {
	n, _ := slices.BinarySearch(c.starts, offset+1)
	return int32(max(n, 1))
}

// line returns a line without its ending, or nothing if there is no such line.
func (c *converter) line(n int32) []byte {
	switch {
	case int(n) > len(c.starts):
		return nil
	case int(n) == len(c.starts):
		return chomp(c.source[c.starts[n-1]:])
	}
	return chomp(c.source[c.starts[n-1]:c.starts[n]])
}

func chomp(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
}

// extent returns the first and the last line of a leaf.
func (c *converter) extent(n ast.Node) (first, last int32) {
	lines := n.Lines()
	if lines.Len() == 0 {
		return c.lineAt(n.Pos()), c.lineAt(n.Pos())
	}
	return c.lineAt(lines.At(0).Start), c.lineAt(lines.At(lines.Len() - 1).Start)
}

// add appends a block. One that shows nothing leaves the blank line above it for the next.
func (c *converter) add(b markup.Block) {
	if len(c.Blocks) > 0 {
		b.Line = max(b.Line, c.Blocks[len(c.Blocks)-1].Line)
	}
	b.EndLine, b.Within, b.Spaced = max(b.EndLine, b.Line), c.within, c.spaced
	c.spaced = c.spaced && b.Kind == markup.Paragraph && b.Text.Text != "" && !shows(b.Text)
	c.Blocks = append(c.Blocks, b)
}

func shows(t markup.Text) bool {
	return slices.ContainsFunc(t.Spans, func(s markup.Span) bool { return s.Look&markup.Hidden == 0 })
}

// addLine appends a block that is one line of plain text.
func (c *converter) addLine(kind markup.Kind, n int32, line []byte) {
	c.add(markup.Block{Kind: kind, Line: n, Text: markup.Plain(string(line), 0)})
}

// frontMatter adds a file's YAML or TOML heading as code, and blanks it for the parser.
func (c *converter) frontMatter() {
	mark := string(bytes.TrimRight(c.line(1), " "))
	language := map[string]string{"---": "yaml", "+++": "toml"}[mark]
	if language == "" || len(bytes.TrimSpace(c.line(2))) == 0 {
		return
	}
	for end := int32(2); int(end) <= len(c.starts); end++ {
		if string(bytes.TrimRight(c.line(end), " ")) != mark {
			continue
		}
		c.addLine(markup.Fence, 1, []byte(language))
		for n := int32(2); n < end; n++ {
			c.addLine(markup.Code, n, c.line(n))
		}
		c.addLine(markup.FenceEnd, end, nil)
		for n := range end {
			copy(c.line(n+1), bytes.Repeat([]byte(" "), len(c.line(n+1))))
		}
		return
	}
}

// children converts the blocks in a node, with blank lines between them if they are loose.
func (c *converter) children(parent ast.Node, loose bool) {
	before := len(c.Blocks)
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		c.spaced = c.spaced || loose && (len(c.Blocks) > before || parent.Kind() == ast.KindDocument)
		c.block(n)
	}
}

func (c *converter) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Paragraph, *ast.TextBlock:
		c.prose(n, markup.Block{Kind: markup.Paragraph})
	case *ast.Heading:
		c.prose(n, markup.Block{Kind: markup.Heading, Level: int32(n.Level)})
	case *ast.ThematicBreak:
		c.addLine(markup.Rule, c.lineAt(n.Pos()), nil)
	case *ast.CodeBlock:
		c.verbatim(markup.Code, n.Lines())
	case *ast.FencedCodeBlock:
		c.fence(n)
	case *mathBlock:
		c.displayMath(n)
	case *unparsed:
		c.verbatim(markup.Source, n.Lines())
	case *ast.HTMLBlock:
		c.htmlBlock(n)
	case *ast.Blockquote:
		c.quote(n)
	case *ast.List:
		c.list(n)
	case *east.Footnote:
		c.Anchors = append(c.Anchors, markup.Anchor{ID: footnoteID(string(n.Ref)), Line: c.lineAt(n.Pos())})
		c.contain(n, markup.Container{Shape: markup.Item, Marker: footnoteMark(string(n.Ref))}, true)
	case *east.Table:
		c.table(n)
	}
}

func (c *converter) verbatim(kind markup.Kind, lines *text.Segments) {
	for _, line := range lines.Sliced(0, lines.Len()) {
		c.addLine(kind, c.lineAt(line.Start), chomp(line.Value(c.source)))
	}
}

// prose converts a paragraph or a heading.
func (c *converter) prose(n ast.Node, b markup.Block) {
	if b.Kind == markup.Paragraph && n.Lines().Len() == 0 {
		return
	}
	b.Line, b.EndLine = c.extent(n)
	if b.Kind == markup.Heading && n.Lines().Len() > 0 && n.Lines().At(0).Start == n.Pos() {
		b.EndLine++ // its underline
	}
	if c.inlines(n); c.inline.foreign {
		c.inline.take()
		c.verbatim(markup.Source, n.Lines())
		return
	}
	c.finish(b)
}

// finish adds a block with the text that has been written.
func (c *converter) finish(b markup.Block) {
	for _, id := range c.inline.ids {
		c.Anchors = append(c.Anchors, markup.Anchor{ID: id, Line: b.Line})
	}
	b.Text, b.Images = c.inline.take()
	if len(c.aligns) > 0 {
		b.Text.Align = c.aligns[len(c.aligns)-1].align
	}
	if b.Kind == markup.Heading {
		c.Anchors = append(c.Anchors, markup.Anchor{ID: c.slug(b.Text.Visible(markup.Alt)), Line: b.Line})
	}
	c.add(b)
}

// enter opens a container, unless there are too many already.
func (c *converter) enter(container markup.Container) {
	depth := 0
	for at := c.within; at != 0; at = c.Containers[at-1].Within {
		depth++
	}
	if depth < markup.MaxDepth {
		container.Within = c.within
		c.Containers = append(c.Containers, container)
		c.within = int32(len(c.Containers))
	}
}

func (c *converter) contain(n ast.Node, container markup.Container, loose bool) {
	outside, before := c.within, len(c.Blocks)
	c.enter(container)
	if c.children(n, loose); len(c.Blocks) == before {
		// A link's definition makes no block, and yet may be on the line that this one claims.
		line := c.lineAt(n.Pos())
		if _, definition, ok := bytes.Cut(c.line(line), []byte("[")); ok {
			c.inline.write("["+string(definition), markup.Hidden)
		}
		c.finish(markup.Block{Line: line})
	}
	c.within = outside
}

var alerts = map[string]markup.Shape{
	"[!note]": markup.Note, "[!tip]": markup.Tip, "[!important]": markup.Important, "[!warning]": markup.Warning,
	"[!caution]": markup.Caution,
}

func (c *converter) quote(n *ast.Blockquote) {
	title, ok := n.FirstChild().(*alertTitle)
	if !ok {
		c.contain(n, markup.Container{Shape: markup.Quote}, true)
		return
	}
	outside := c.within
	c.enter(markup.Container{Shape: alerts[title.mark]})
	name := strings.Trim(title.mark, "[!]")
	c.add(markup.Block{Line: c.lineAt(title.Pos()), Text: markup.Plain(strings.ToUpper(name[:1])+name[1:], markup.Strong)})
	c.children(n, true)
	c.within = outside
}

func (c *converter) list(n *ast.List) {
	depth := 0
	for outer := n.Parent(); outer != nil; outer = outer.Parent() {
		if outer.Kind() == ast.KindList {
			depth++
		}
	}
	number, digits := n.Start, len(strconv.Itoa(n.Start+n.ChildCount()-1))
	for item := n.FirstChild(); item != nil; item, number = item.NextSibling(), number+1 {
		marker := [...]string{"•", "◦", "▪"}[depth%3]
		if n.IsOrdered() {
			marker = strconv.Itoa(number) + "."
			marker = strings.Repeat(" ", digits+1-len(marker)) + marker
		}
		if box := checkBox(item); box != "" && n.IsOrdered() {
			marker += " " + box
		} else if box != "" {
			marker = box
		}
		c.spaced = c.spaced || !n.IsTight && item != n.FirstChild()
		c.contain(item, markup.Container{Shape: markup.Item, Marker: marker}, !n.IsTight)
	}
}

func checkBox(item ast.Node) string {
	if item.FirstChild() == nil {
		return ""
	}
	switch box, ok := item.FirstChild().FirstChild().(*east.TaskCheckBox); {
	case !ok:
		return ""
	case box.IsChecked:
		return "[✓]"
	}
	return "[ ]"
}

func (c *converter) table(n *east.Table) {
	for row := n.FirstChild(); row != nil; row = row.NextSibling() {
		b := markup.Block{Kind: markup.Row, Line: c.lineAt(row.Pos()), Cells: make([]markup.Text, 0, len(n.Alignments))}
		if row == n.FirstChild() {
			b.Kind, b.EndLine = markup.Header, b.Line+1
		}
		for cell := row.FirstChild(); cell != nil; cell = cell.NextSibling() {
			c.inline.inCell = true
			if c.inlines(cell); c.inline.foreign {
				c.inline.take()
				c.inline.write(string(cell.Lines().Value(c.source)), markup.Literal)
			}
			if cell == row.LastChild() {
				c.surplus(cell, b.Line)
			}
			for _, id := range c.inline.ids {
				c.Anchors = append(c.Anchors, markup.Anchor{ID: id, Line: b.Line})
			}
			content, images := c.inline.take()
			b.Images = append(b.Images, images...)
			switch n.Alignments[len(b.Cells)] {
			case east.AlignCenter:
				content.Align = markup.Centre
			case east.AlignRight:
				content.Align = markup.Right
			}
			b.Cells = append(b.Cells, content)
		}
		c.add(b)
	}
}

// surplus keeps the cells that a row has beyond the header's, which GitHub drops.
func (c *converter) surplus(last ast.Node, line int32) {
	if last.Lines().Len() > 0 {
		rest := c.line(line)
		rest = rest[min(max(last.Lines().At(0).Stop-c.starts[line-1], 0), len(rest)):]
		if len(bytes.Trim(rest, "| \t")) > 0 {
			c.inline.write(string(rest), markup.Hidden)
		}
	}
}
