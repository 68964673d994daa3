// Package markdown styles the body of a comment for a terminal.
//
// A body is untrusted, so nothing in it can be hidden: only the marks around code and emphasis are dropped. A link
// keeps its target in view, HTML stays text, and nothing is fetched or followed. That needs no parse tree, and a
// full parser would add half a millisecond to the start of every window.
package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/cells"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

// maxInline is how many bytes ahead the mark that closes code or emphasis is looked for.
const maxInline = 1000

// A Role is what a run of text is.
type Role int

// The roles. The last few are for what is shown around a body.
const (
	Plain Role = iota
	Strong
	Emphasis
	Code
	Link
	Muted
	Warning
	Added
	Removed
)

// A Run is text with one role.
type Run struct {
	Text string
	Role Role
}

// A Line is one line of the screen.
type Line []Run

// Spans gives the line its styles.
func (l Line) Spans(t *theme.Theme) []canvas.Span {
	styles := [...]canvas.Style{
		Strong: {Attr: tcell.AttrBold}, Emphasis: {Attr: tcell.AttrItalic}, Code: t.Syntax(api.ClassString),
		Link: t.Accent, Muted: t.Muted, Warning: t.Warning, Added: t.Added, Removed: t.Removed,
	}
	spans := make([]canvas.Span, len(l))
	for i, run := range l {
		spans[i] = canvas.Span{Text: run.Text, Style: styles[run.Role]}
	}
	return spans
}

// Render returns a body as lines of at most width cells. Its own line breaks are kept, as forges keep them.
func Render(body string, width int) (lines []Line) {
	open := ""
	for source := range strings.Lines(strings.TrimRight(body, " \t\r\n")) {
		source = strings.TrimRight(source, "\r\n")
		trimmed := strings.TrimLeft(source, " ")
		indent := source[:len(source)-len(trimmed)]
		mark, rest, _ := strings.Cut(trimmed, " ")
		switch fence, info := Fence(source); {
		case open == "" && fence != "":
			if open = fence; info != "" {
				lines = append(lines, Wrap(Run{}, Line{{info, Muted}}, width)...)
			}
		case open != "" && strings.HasPrefix(fence, open) && info == "":
			open = ""
		case open != "":
			lines = append(lines, Wrap(Run{Text: "  "}, Line{{source, Code}}, width)...)
		case mark != "" && strings.Trim(mark, "#") == "" && rest != "":
			lines = append(lines, Wrap(Run{}, inline(rest, Strong), width)...)
		case mark == ">":
			lines = append(lines, Wrap(Run{"▎ ", Muted}, inline(rest, Muted), width)...)
		case mark == "-" || mark == "*" || mark == "+":
			lines = append(lines, Wrap(Run{indent + "• ", Muted}, inline(rest, Plain), width)...)
		default:
			lines = append(lines, Wrap(Run{}, inline(source, Plain), width)...)
		}
	}
	return lines
}

// Fence returns the run of backticks or tildes with which a line opens or closes a block of code, and what follows it.
func Fence(line string) (fence, info string) {
	line = strings.TrimSpace(line)
	for _, char := range []string{"`", "~"} {
		if info = strings.TrimLeft(line, char); len(line)-len(info) >= 3 && !strings.Contains(info, "`") {
			return line[:len(line)-len(info)], strings.TrimSpace(info)
		}
	}
	return "", ""
}

// Wrap breaks a line to a width. The prefix starts the first piece, and as much space the others.
func Wrap(prefix Run, line Line, width int) (lines []Line) {
	var all strings.Builder
	for i := range line {
		line[i].Text = strings.ReplaceAll(line[i].Text, "\t", "    ")
		all.WriteString(line[i].Text)
	}
	room := safetext.Width(prefix.Text)
	if room > width/2 {
		prefix.Text = strings.TrimLeft(prefix.Text, " ")
		room = safetext.Width(prefix.Text)
	}
	pieces := cells.Prose(all.String()).Wrap(max(width-room, 1))
	for i, start := range pieces {
		left := all.Len() - start.Offset
		if i+1 < len(pieces) {
			left = pieces[i+1].Offset - start.Offset
		}
		piece := Line{prefix}
		for left > 0 {
			n := min(left, len(line[0].Text))
			piece, left = append(piece, Run{line[0].Text[:n], line[0].Role}), left-n
			if line[0].Text = line[0].Text[n:]; line[0].Text == "" {
				line = line[1:]
			}
		}
		lines, prefix = append(lines, piece), Run{Text: strings.Repeat(" ", room)}
	}
	return lines
}

// inline finds code, emphasis and links in one line.
func inline(s string, around Role) (line Line) {
	done := 0
	for i := 0; i < len(s); {
		before, _ := utf8.DecodeLastRuneInString(s[:i])
		runs, size := span(s[i:min(len(s), i+maxInline)], inWord(before))
		if runs != nil {
			line, done = append(append(line, Run{s[done:i], around}), runs...), i+size
		}
		i += max(size, 1)
	}
	return append(line, Run{s[done:], around})
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// span reads what starts s. With no runs, its size is how much of s is plain.
func span(s string, afterWord bool) (runs Line, size int) {
	if !afterWord && (strings.HasPrefix(s, "https://") || strings.HasPrefix(s, "http://")) {
		size = strings.IndexAny(s+" ", " )>")
		return Line{{s[:size], Link}}, size
	}
	if !strings.ContainsRune("`*_", rune(s[0])) {
		return nil, 1
	}
	mark := s[:len(s)-len(strings.TrimLeft(s, s[:1]))]
	inside, rest, closed := strings.Cut(s[len(mark):], mark)
	after, _ := utf8.DecodeRuneInString(rest)
	switch size = len(inside) + 2*len(mark); {
	case !closed:
	case s[0] == '`':
		return Line{{inside, Code}}, size
	case afterWord || inWord(after) || inside != strings.TrimSpace(inside) || mark == "__":
		// Arithmetic, snake_case and __init__ are far commoner in a review than such emphasis.
	case len(mark) == 1:
		return inline(inside, Emphasis), size
	default:
		return inline(inside, Strong), size
	}
	return nil, len(mark)
}
