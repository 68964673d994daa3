package gfm

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"golang.org/x/net/html"

	"code-browser/cb-intel/internal/tex"
	"code-browser/lib/markup"
)

// phrasing holds the harmless tags that are part of a line, with the look that each gives.
var phrasing = map[string]markup.Look{
	"b": markup.Strong, "strong": markup.Strong, "i": markup.Emphasis, "em": markup.Emphasis, "var": markup.Emphasis,
	"s": markup.Struck, "del": markup.Struck, "strike": markup.Struck, "code": markup.Literal, "tt": markup.Literal,
	"samp": markup.Literal, "kbd": markup.Key, "a": 0, "span": 0, "sub": 0, "sup": 0, "u": 0, "ins": 0, "small": 0,
	"picture": 0, "source": 0, "img": 0, "br": 0,
}

// structural holds the harmless tags that start a block.
var structural = strings.Fields(`p div center details summary h1 h2 h3 h4 h5 h6 hr ul li blockquote table thead tbody tr td th`)

// An element is an open tag, with the look and the link of all that are open.
type element struct {
	name, target string
	look         markup.Look
}

// A token is a tag, a comment or text, and how it was written.
type token struct {
	html.Token
	raw string
}

func (t token) attribute(name string) string {
	for _, attribute := range t.Attr {
		if attribute.Key == name {
			return attribute.Val
		}
	}
	return ""
}

// tokenise reports false if the HTML holds anything that is not harmless, or that a table of cells cannot show.
func tokenise(source []byte) (tokens []token, harmless bool) {
	z, size := html.NewTokenizer(bytes.NewReader(source)), 0
	for z.Next() != html.ErrorToken {
		t := token{raw: string(z.Raw())}
		t.Token, size = z.Token(), size+len(t.raw)
		_, known := phrasing[t.Data]
		switch {
		case t.Type == html.TextToken, t.Type == html.CommentToken && strings.HasPrefix(t.raw, "<!--"):
		case t.Type == html.CommentToken, t.Type == html.DoctypeToken, !known && !slices.Contains(structural, t.Data):
			return nil, false
		case slices.ContainsFunc(t.Attr, func(a html.Attribute) bool { return strings.HasPrefix(a.Key, "on") || a.Key == "rowspan" }):
			return nil, false
		}
		tokens = append(tokens, t)
	}
	return tokens, size == len(source)
}

// words writes prose. A few characters in <sub> or <sup> are a script, whereas more are only small print.
func (w *writer) words(s string) {
	if w.last == ' ' {
		s = strings.TrimLeft(s, " ")
	}
	for strings.Contains(s, "  ") {
		s = strings.ReplaceAll(s, "  ", " ")
	}
	if len(w.open) > 0 && len(s) <= 3 {
		if mark, ok := map[string]byte{"sub": '_', "sup": '^'}[w.open[len(w.open)-1].name]; ok {
			if script, ok := tex.Script(s, mark); ok {
				s = script
			}
		}
	}
	w.write(s, 0)
}

// collapse writes text from HTML, in which any run of blanks is one space.
func (w *writer) collapse(s string) {
	space := func() { // at the edge of a link it is only the layout of the source
		open := w.open
		w.open = nil
		w.space()
		w.open = open
	}
	if strings.TrimLeft(s, " \t\r\n") != s {
		space()
	}
	words := strings.Join(strings.Fields(s), " ")
	if w.words(words); words == "" || !strings.HasSuffix(s, words[len(words)-1:]) {
		space()
	}
}

// markup takes a comment or a tag, as far as it bears on the text.
func (w *writer) markup(t token) {
	if t.Type == html.CommentToken {
		w.write(strings.ReplaceAll(t.raw, "\r\n", "\n"), markup.Hidden)
		return
	}
	if id := cmp.Or(t.attribute("id"), t.attribute("name")); id != "" {
		w.ids = append(w.ids, id)
	}
	look, isPhrasing := phrasing[t.Data]
	switch {
	case t.Data == "br":
		w.write("\n", 0)
	case t.Data == "img" && t.Type != html.EndTagToken:
		width, _ := strconv.ParseUint(strings.TrimSuffix(t.attribute("width"), "px"), 10, 16) // a share of the page is ignored
		w.image(markup.Image{Target: t.attribute("src"), Width: int32(width)}, t.attribute("alt"))
	case t.Type == html.EndTagToken:
		if i := slices.IndexFunc(w.open, func(e element) bool { return e.name == t.Data }); i >= 0 {
			w.open = w.open[:i]
		}
	case isPhrasing && t.Type == html.StartTagToken && t.Data != "source" && len(w.open) < markup.MaxDepth:
		var outer element
		if len(w.open) > 0 {
			outer = w.open[len(w.open)-1]
		}
		w.open = append(w.open, element{t.Data, cmp.Or(t.attribute("href"), outer.target), look | outer.look})
	}
	if len(t.Attr) > 0 || t.Type == html.EndTagToken && len(t.raw) > len(t.Data)+len("</>") {
		w.write(strings.Join(strings.Fields(t.raw), " "), markup.Hidden)
	}
}

// inText takes any token where there can be no blocks, and so a tag that would start one starts a line.
func (w *writer) inText(t token) {
	if t.Type == html.TextToken {
		w.collapse(t.Data)
		return
	}
	if t.Type != html.CommentToken && slices.Contains(structural, t.Data) && t.Type != html.EndTagToken {
		if w.last != 0 && w.last != '\n' {
			w.write("\n", 0)
		}
		w.write(map[string]string{"li": "• ", "summary": "▾ "}[t.Data], 0)
	} else if t.Type == html.EndTagToken && t.Data == "summary" {
		w.write("\n", 0)
	}
	w.markup(t)
}

func (c *converter) inlineHTML(source []byte) {
	tokens, harmless := tokenise(source)
	c.inline.foreign = c.inline.foreign || !harmless
	for _, t := range tokens {
		if c.inline.inText(t); t.Type == html.EndTagToken {
			c.leave(t.Data)
		}
	}
}

// leave ends what a tag opened for the blocks after it, which may be Markdown.
func (c *converter) leave(tag string) {
	if i := len(c.aligns) - 1; i >= 0 && c.aligns[i].tag == tag {
		c.aligns = c.aligns[:i]
	}
	if i := len(c.tags) - 1; i >= 0 && c.tags[i].name == tag {
		if c.within == c.tags[i].container {
			c.within = c.Containers[c.within-1].Within
		}
		c.tags = c.tags[:i]
	}
}

// An alignment is what an open tag does to the blocks in it.
type alignment struct {
	tag   string
	align markup.Align
}

// An openTag is one that made a container.
type openTag struct {
	name      string
	container int32
}

// A page converts one block of HTML.
type page struct {
	*converter
	line    int32        // of the next token
	block   markup.Block // being written; it has no Line until it has content
	row     *markup.Block
	rows    int
	tabular bool // the block holds whole tables, none inside another
}

func (c *converter) htmlBlock(n *ast.HTMLBlock) {
	lines := n.Lines()
	if n.HasClosure() {
		lines.Append(n.ClosureLine)
	}
	tokens, harmless := tokenise(lines.Value(c.source))
	if !harmless {
		c.verbatim(markup.Source, lines)
		return
	}
	p := page{converter: c, tabular: wholeTables(tokens)}
	p.line, _ = c.extent(n)
	for _, t := range tokens {
		p.take(t)
		p.line += int32(strings.Count(t.raw, "\n"))
	}
	p.flush()
	p.leave("p")
}

// wholeTables is false for a table that only lays a page out, whose cells are then shown one after another.
func wholeTables(tokens []token) bool {
	depth, cells := 0, 0
	for _, t := range tokens {
		switch opens := t.Type == html.StartTagToken; {
		case t.Type == html.TextToken || t.Type == html.CommentToken:
		case t.Data == "table" && opens:
			depth++
		case t.Data == "table":
			depth--
		case t.Data == "tr":
			cells = 0
		case (t.Data == "td" || t.Data == "th") && opens:
			cells++
		}
		if depth < 0 || depth > 1 || depth == 0 && cells > 0 || cells > maxColumns || t.attribute("colspan") != "" {
			return false
		}
	}
	return depth == 0
}

func (p *page) take(t token) {
	isBlock := t.Type != html.TextToken && t.Type != html.CommentToken && slices.Contains(structural, t.Data)
	switch {
	case isBlock && p.tabular && p.tableTag(t):
	case isBlock && p.row == nil:
		p.blockTag(t)
	default:
		p.note(t, p.inline.inText)
	}
}

// note writes a token, and extends the block to its lines if it left anything.
func (p *page) note(t token, write func(token)) {
	before := len(p.inline.text)
	if write(t); len(p.inline.text) > before && strings.TrimSpace(t.raw) != "" {
		first := p.line + int32(strings.Count(t.raw[:len(t.raw)-len(strings.TrimLeft(t.raw, " \t\r\n"))], "\n"))
		p.block.Line, p.block.EndLine = cmp.Or(p.block.Line, first), first+int32(strings.Count(strings.TrimSpace(t.raw), "\n"))
	}
}

func (p *page) flush() {
	if p.endRow(); p.block.Line != 0 {
		open, blank := p.inline.open, strings.TrimSpace(string(p.inline.text)) == ""
		if blank {
			p.inline.take()
		} else {
			p.finish(p.block)
		}
		p.inline.open, p.block = open, markup.Block{}
	}
}

func (p *page) blockTag(t token) {
	p.flush()
	if p.leave("p"); t.Type == html.EndTagToken { // which any block ends
		p.leave(t.Data)
		p.inline.look, p.block, p.spaced = 0, markup.Block{}, p.spaced || t.Data != "li"
		p.note(t, p.inline.markup)
		return
	}
	switch t.Data {
	case "hr":
		p.addLine(markup.Rule, p.line, nil)
		p.spaced = true
	case "h1", "h2", "h3", "h4", "h5", "h6":
		p.block.Kind, p.block.Level = markup.Heading, int32(t.Data[1]-'0')
	case "details":
		p.open(t.Data, markup.Container{Shape: markup.Details, Marker: "▾"})
	case "summary":
		p.inline.look = markup.Strong
	case "li":
		p.leave(t.Data)
		p.open(t.Data, markup.Container{Shape: markup.Item, Marker: "•"})
	case "blockquote":
		p.open(t.Data, markup.Container{Shape: markup.Quote})
	}
	centred := t.Data == "center" || strings.EqualFold(t.attribute("align"), "center")
	if nested := len(p.aligns) > 0 && t.Data == "div"; (centred || nested) && t.Data != "hr" && t.Data != "table" {
		p.aligns = append(p.aligns, alignment{t.Data, markup.Centre})
	}
	p.note(t, p.inline.markup)
}

func (p *page) open(tag string, container markup.Container) {
	outside := p.within
	if p.enter(container); p.within != outside {
		p.tags = append(p.tags, openTag{tag, p.within})
	}
}

// tableTag takes a tag if it is one of a table's.
func (p *page) tableTag(t token) bool {
	switch opens := t.Type == html.StartTagToken; {
	case t.Data == "table":
		p.flush()
		p.rows, p.spaced = 0, true
	case t.Data == "tr" && opens:
		p.flush()
		p.row = &markup.Block{Kind: markup.Row, Line: p.line}
		if p.rows++; p.rows == 1 {
			p.row.Kind = markup.Header
		}
	case t.Data == "tr":
		p.endRow()
	case (t.Data == "td" || t.Data == "th") && p.row != nil:
		if opens {
			p.endCell()
			p.row.Cells = append(p.row.Cells, markup.Text{})
		}
	default:
		return t.Data == "thead" || t.Data == "tbody"
	}
	p.note(t, p.inline.markup)
	return true
}

// endCell gives the last cell all that has been written since it began.
func (p *page) endCell() {
	if last := len(p.row.Cells) - 1; last >= 0 {
		cell, images := p.inline.take()
		p.row.Cells[last], p.row.Images = cell, append(p.row.Images, images...)
	}
}

func (p *page) endRow() {
	if p.row == nil {
		return
	}
	if len(p.row.Cells) == 0 {
		p.row.Cells = []markup.Text{{}}
	}
	p.endCell()
	p.row.EndLine = max(p.line, p.block.EndLine)
	p.row.EndLine = min(p.row.EndLine, int32(len(p.starts)))
	p.add(*p.row)
	p.row, p.block = nil, markup.Block{}
}
