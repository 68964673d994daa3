package gfm

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	east "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"code-browser/cb-intel/internal/tex"
	"code-browser/lib/markup"
)

// A writer collects the text of one block or cell.
type writer struct {
	text   []byte
	spans  []markup.Span
	images []markup.Image
	ids    []string

	look    markup.Look
	target  string
	open    []element // of HTML
	last    byte      // of the text that shows, or 0
	inCell  bool
	foreign bool // it holds HTML that is not rendered
}

// write appends text, with a look of its own on top of the present one.
func (w *writer) write(s string, look markup.Look) {
	if s == "" {
		return
	}
	span := markup.Span{Look: markup.Hidden}
	if look&markup.Hidden == 0 {
		span, w.last = markup.Span{Look: look | w.look, Target: w.target}, s[len(s)-1]
		if len(w.open) > 0 {
			inner := w.open[len(w.open)-1]
			span.Look, span.Target = span.Look|inner.look, cmp.Or(span.Target, inner.target)
		}
	}
	if n := len(w.spans); n > 0 && w.spans[n-1].Look == span.Look && w.spans[n-1].Target == span.Target {
		w.spans = w.spans[:n-1]
	}
	w.text = append(w.text, s...)
	span.End = int32(len(w.text))
	w.spans = append(w.spans, span)
}

// space separates words, unless they are apart already.
func (w *writer) space() {
	if w.last != 0 && w.last != ' ' && w.last != '\n' {
		w.write(" ", 0)
	}
}

// take returns what has been written, and starts afresh.
func (w *writer) take() (markup.Text, []markup.Image) {
	text, images := markup.Text{Text: string(w.text)}, w.images
	if len(w.spans) > 0 {
		text.Spans = slices.Clone(w.spans)
	}
	*w = writer{text: w.text[:0], spans: w.spans[:0]}
	return text, images
}

// image writes what stands for an image. Unless it is in a link, it links to the image itself.
func (w *writer) image(image markup.Image, alt string) {
	outer := w.target
	if outer == "" && (len(w.open) == 0 || w.open[len(w.open)-1].target == "") {
		w.target = image.Target
	}
	if alt = strings.Join(strings.Fields(alt), " "); alt == "" {
		name, _, _ := strings.Cut(image.Target, "?")
		alt = path.Base(name[:min(len(name), maxSpan)])
	}
	w.write(markup.ImageMark+" "+alt, markup.Alt)
	w.target, w.images = outer, append(w.images, image)
}

func (c *converter) inlines(parent ast.Node) {
	w := &c.inline
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			w.words(unescape(n.Segment.Value(c.source)))
			if n.HardLineBreak() || n.SoftLineBreak() && c.dialect == Body {
				w.write("\n", 0)
			} else if n.SoftLineBreak() {
				w.space()
			}
		case *ast.String:
			w.write(string(n.Value), 0)
		case *ast.CodeSpan:
			c.codeSpan(n)
		case *ast.Emphasis:
			c.styled(n, [...]markup.Look{markup.Emphasis, markup.Strong}[n.Level-1])
		case *east.Strikethrough:
			c.styled(n, markup.Struck)
		case *ast.Link:
			c.link(n)
		case *ast.AutoLink:
			target := string(n.URL(c.source))
			if n.AutoLinkType == ast.AutoLinkEmail && !strings.HasPrefix(strings.ToLower(target), "mailto:") {
				target = "mailto:" + target
			}
			w.linked(string(n.Label(c.source)), target)
		case *ast.Image:
			c.image(n)
		case *ast.RawHTML:
			c.inlineHTML(n.Segments.Value(c.source))
		case *span:
			w.span(n)
		}
	}
}

func (c *converter) styled(n ast.Node, look markup.Look) {
	outer := c.inline.look
	c.inline.look |= look
	c.inlines(n)
	c.inline.look = outer
}

func (c *converter) codeSpan(n *ast.CodeSpan) {
	for part := n.FirstChild(); part != nil; part = part.NextSibling() {
		value := part.(*ast.Text).Segment.Value(c.source)
		code := string(chomp(value))
		if len(code) < len(value) {
			code += " "
		}
		if c.inline.inCell {
			code = strings.ReplaceAll(code, `\|`, "|")
		}
		c.inline.write(code, markup.Literal)
	}
}

func (w *writer) linked(text, target string) {
	outer := w.target
	w.target = target
	w.write(text, 0)
	w.target = outer
}

func (c *converter) link(n *ast.Link) {
	w := &c.inline
	outer, start, target := w.target, len(w.text), unescape(n.Destination)
	w.target = target
	c.inlines(n)
	if w.target = outer; string(w.text[start:]) != target || len(n.Title) > 0 {
		w.reveal(target, n.Title)
	}
}

func (c *converter) image(n *ast.Image) {
	outer := c.inline
	c.inline = writer{}
	c.inlines(n)
	outer.foreign = outer.foreign || c.inline.foreign
	alt, _ := c.inline.take()
	c.inline = outer
	c.inline.image(markup.Image{Target: unescape(n.Destination)}, alt.Text)
	c.inline.reveal(unescape(n.Destination), n.Title)
}

func (w *writer) reveal(target string, title []byte) {
	if len(title) > 0 {
		target += ` "` + unescape(title) + `"`
	}
	w.write(" ("+target+")", markup.Hidden)
}

func (w *writer) span(n *span) {
	switch n.trigger {
	case '[':
		w.linked(footnoteMark(n.content), "#"+footnoteID(n.content))
	case ':':
		w.write(n.content, 0)
	default:
		if set, err := tex.Inline(n.content); err == nil {
			if w.write(set, markup.Math); tex.Omits(n.content) {
				w.reveal(n.source, nil)
			}
		} else {
			w.write(n.source, markup.Literal)
		}
	}
}

func footnoteID(label string) string { return "fn-" + strings.ToLower(label) }

func footnoteMark(label string) string { return "[" + label + "]" }

// unescape resolves backslashes and entities.
func unescape(raw []byte) string {
	const maxEntity = 33
	var plain []byte
	for {
		i := bytes.IndexAny(raw, `\&`)
		if i < 0 && plain == nil {
			return string(raw)
		} else if i < 0 {
			return string(append(plain, raw...))
		}
		plain, raw = append(plain, raw[:i]...), raw[i:]
		size, meaning := 1, raw[:1]
		if raw[0] == '\\' && len(raw) > 1 && util.IsPunct(raw[1]) {
			size, meaning = 2, raw[1:2]
		} else if end := bytes.IndexByte(raw[:min(len(raw), maxEntity)], ';'); raw[0] == '&' && end > 0 {
			if entity := resolve(raw[:end+1]); entity != nil {
				size, meaning = end+1, entity
			}
		}
		plain, raw = append(plain, meaning...), raw[size:]
	}
}

// resolve returns what an entity stands for, or nil. Every kind of space that is spelt out is a plain one.
func resolve(entity []byte) (meaning []byte) {
	if named, ok := util.LookUpHTML5EntityByName(string(entity[1 : len(entity)-1])); ok {
		meaning = named.Characters
	} else if entity[1] == '#' && bytes.Count(entity, []byte("&")) == 1 {
		meaning = util.ResolveNumericReferences(entity)
	}
	if len(meaning) > 0 && len(bytes.TrimSpace(meaning)) == 0 {
		return []byte(" ")
	}
	return meaning
}

// slug returns the id that GitHub gives a heading, numbered if an earlier heading has it.
func (c *converter) slug(title string) string {
	base := strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Nl, unicode.Pc):
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimSpace(title))
	id := base
	for c.slugs[id] > 0 {
		id = base + "-" + strconv.Itoa(c.slugs[base])
		c.slugs[base]++
	}
	c.slugs[id] = 1
	return id
}
