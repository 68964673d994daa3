package plan

import (
	"cmp"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"code-browser/cb-store/internal/quoting"
	"code-browser/cb-store/internal/remote"
	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/safetext"
)

const (
	// The most of an excerpt that is quoted, in lines and in bytes. Its link leads to the rest.
	maxQuoteLines, maxQuote = 60, 6000
	// slack is the room in a body for a marker, and for the few words that depend on the route.
	slack = 400
	// gistLength is how many characters of an item a plan's row shows.
	gistLength = 80

	paragraphBreak = "\n\n"
)

// A blockKind says how a block's text is kept from being more than it is.
type blockKind int

const (
	prose blockKind = iota
	suggestion
	listing // a fenced block, such as a suggestion that had to be cut up
	folded  // prose under a title
)

type block struct {
	kind        blockKind
	title, text string
}

// render writes a block. The word is what makes a suggestion one, or "" where it cannot be applied.
func (b block) render(word string) string {
	switch {
	case b.kind == prose:
		sealed, _ := quoting.Seal(b.text)
		return sealed
	case b.kind == folded:
		return "<details><summary><code>" + html.EscapeString(safetext.Line(b.title)) + "</code></summary>" + paragraphBreak +
			block{text: b.text}.render(word) + paragraphBreak + "</details>"
	case b.kind == suggestion && word != "":
		return quoting.Fence(word, b.text)
	case b.text == "":
		return "Suggestion: delete these lines."
	}
	return "Suggested replacement:" + paragraphBreak + quoting.Fence("", b.text)
}

func length(text string) int { return utf8.RuneCountInString(text) }

// cut divides a block until each piece fits, at line ends where it can.
func (b block) cut(room int) []block {
	if length(b.render("")) <= room || length(b.text) < 2 {
		return []block{b}
	}
	at := len(b.text) / 2
	if newline := strings.LastIndexByte(b.text[:at], '\n'); newline > at/2 {
		at = newline + 1
	}
	for !utf8.RuneStart(b.text[at]) {
		at--
	}
	if b.kind == suggestion {
		b.kind = listing // half of one must not be applied
	}
	first, second := b, b
	first.text, second.text = b.text[:at], b.text[at:]
	if _, fence := quoting.Seal(first.text); b.kind != listing && fence != "" && len(fence) < at/4 {
		second.text = fence + "\n" + second.text
	}
	return append(first.cut(room), second.cut(room)...)
}

// A part is as much of an item as fits in one comment.
type part struct {
	Item
	remote.Mark
	// number counts from 1, up to of.
	number, of int
	blocks     []block
}

func (it Item) blocks() (blocks []block) {
	if body := strings.TrimRight(it.Body, " \t\r\n"); it.Fold != "" {
		blocks = append(blocks, block{folded, brief(it.Fold), body})
	} else if body != "" {
		blocks = append(blocks, block{text: body})
	}
	if it.Suggestion != nil {
		blocks = append(blocks, block{kind: suggestion, text: *it.Suggestion})
	}
	return blocks
}

// parts divides an item in the same way whatever its route, so that a part's key always means the same text.
func (in Input) parts(it Item) []part {
	room := in.Dialect.MaxBody - length(in.heading(it.Place)+quote(it.Place)+it.byline()) - slack
	room = max(room, in.Dialect.MaxBody/8)
	parts, used := []part{{}}, 0
	for _, whole := range it.blocks() {
		for _, b := range whole.cut(room) {
			size := length(b.render("") + paragraphBreak)
			if used += size; used > room && used > size {
				parts, used = append(parts, part{}), size
			}
			parts[len(parts)-1].blocks = append(parts[len(parts)-1].blocks, b)
		}
	}
	for i := range parts {
		p := &parts[i]
		p.Item, p.Mark, p.number, p.of = it, it.mark(), i+1, len(parts)
		if i > 0 {
			p.Mark.Key = fmt.Sprintf("%s.%d", it.Key, p.number)
		}
		if i > 0 && it.starts() {
			p.Follows = it.Key
		}
	}
	return parts
}

// starts reports whether the item is the first of a thread.
func (it Item) starts() bool { return it.Place.Path != "" && it.Follows == "" && it.Ref == "" }

func (p part) has(kind blockKind) bool {
	return slices.ContainsFunc(p.blocks, func(b block) bool { return b.kind == kind })
}

// text writes a part for a route. With onLines, it will be in a thread on its very lines.
func (in Input) text(p part, route api.Route, onLines bool) string {
	var all []string
	switch about := in.heading(p.Place); {
	case p.Place.Path == "", route == api.RouteLines, route == api.RouteReply, route == api.RouteFile && p.Place.Line == 0:
	case p.starts() && p.Resolved && route == api.RouteBody:
		all = append(all, "On "+about+", resolved:", quote(p.Place))
	case p.starts():
		all = append(all, "On "+about+":", quote(p.Place))
	case p.number > 1:
		all = append(all, "On "+about+":")
	default:
		all = append(all, "Reply on "+about+":", quote(p.Place))
	}
	if p.number == 1 {
		all = append(all, p.byline())
	} else {
		all = append(all, fmt.Sprintf("_Continued, part %d of %d._", p.number, p.of))
	}
	word := ""
	if onLines {
		word = in.Dialect.Suggestion
	}
	for _, b := range p.blocks {
		all = append(all, b.render(word))
	}
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), paragraphBreak)
}

// byline says what the forge has no field for.
func (it Item) byline() string {
	var facts []string
	if it.Flag != "" {
		facts = append(facts, "**"+string(it.Flag)+"**")
	}
	if it.From != "" {
		facts = append(facts, "_from "+quoting.Plain(it.From)+"_")
	}
	if it.GeneratedBy != "" {
		facts = append(facts, "_generated by "+quoting.Plain(it.GeneratedBy)+"_")
	}
	return strings.Join(facts, " · ")
}

// heading names a place and links to it.
func (in Input) heading(p Place) string {
	name := quoting.Code(report.Place(p.Anchor))
	if p.Commit != "" {
		name = "[" + name + "](<" + in.Dialect.Permalink(in.At.Project, p.Commit, p.PathThere, p.Line, p.EndLine) + ">)"
	}
	if p.Side == api.SideBase && p.Line > 0 {
		name += " before the change"
	}
	return name
}

func quote(p Place) string {
	if p.Line == 0 {
		return ""
	}
	lines := strings.SplitAfter(bounded.Text(p.Excerpt, maxQuote), "\n")
	excerpt := strings.Join(lines[:min(len(lines), maxQuoteLines)], "")
	if len(excerpt) < len(p.Excerpt) {
		excerpt += "…"
	}
	return quoting.Fence("", excerpt)
}

// brief returns the start of some text, on one line.
func brief(text string) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*gistLength)]), " "))
	if len(runes) > gistLength {
		return string(runes[:gistLength]) + "…"
	}
	return string(runes)
}

func (p part) gist() string {
	switch said := brief(cmp.Or(p.Fold, p.Body)); {
	case p.number > 1:
		return fmt.Sprintf("(part %d of %d)", p.number, p.of)
	case said != "":
		return said
	case p.Suggestion != nil:
		return "(a suggestion)"
	}
	return "(" + string(p.Flag) + ")"
}
