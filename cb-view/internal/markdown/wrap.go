package markdown

import (
	"strings"
	"unicode/utf8"

	"code-browser/cb-view/internal/words"
	"code-browser/lib/markup"
	"code-browser/lib/safetext"
)

const tab = "    "

// Wrap breaks a line to a width. The prefix starts the first piece, and as much space the others.
func Wrap(prefix Run, line Line, width int) (lines []Line) {
	if widthOf(prefix.Text) > width/2 {
		prefix.Text = strings.TrimLeft(prefix.Text, " ")
	}
	for i := range line {
		line[i].Text = strings.ReplaceAll(line[i].Text, "\t", tab)
	}
	room := widthOf(prefix.Text)
	for _, piece := range flow(line, width-room) {
		lines, prefix = append(lines, append(Line{prefix}, piece...)), Run{Text: spaces(room)}
	}
	return lines
}

// runsOf returns a text in the style of base. The bytes in the edited ranges are marked.
func runsOf(t markup.Text, base Run, reveal bool, edited []words.Range) Line {
	line, at := make(Line, 0, len(t.Spans)), 0
	for _, span := range t.Spans {
		run := base
		run.look, run.class, run.Target = base.look|span.Look, uint8(span.Class), span.Target
		for end := int(span.End); at < end; {
			for len(edited) > 0 && edited[0].End <= at {
				edited = edited[1:]
			}
			stop := end
			if run.Edited = len(edited) > 0 && edited[0].Start <= at; run.Edited {
				stop = min(end, edited[0].End)
			} else if len(edited) > 0 {
				stop = min(end, edited[0].Start)
			}
			if run.Text, at = strings.ReplaceAll(t.Text[at:stop], "\t", tab), stop; reveal || span.Look&markup.Hidden == 0 {
				line = append(line, run)
			}
		}
	}
	return line
}

// flow breaks runs at their newlines and to a width, and may overwrite them. There is always at least one line.
func flow(runs Line, width int) (lines []Line) {
	rest := runs.String()
	if end, _ := breakAt(rest, width); end == len(rest) {
		return []Line{runs}
	}
	store := make(Line, 0, len(runs)+len(rest)/max(width-10, 1)+1)
	take := func(size int, keep bool) {
		for size > 0 {
			part := runs[0]
			part.Text = part.Text[:min(size, len(part.Text))]
			if size -= len(part.Text); keep {
				store = append(store, part)
			}
			if runs[0].Text = runs[0].Text[len(part.Text):]; runs[0].Text == "" {
				runs = runs[1:]
			}
		}
	}
	for rest != "" {
		end, next := breakAt(rest, width)
		take(end, true)
		take(next-end, false)
		lines, store, rest = append(lines, store[:len(store):len(store)]), store[len(store):], rest[next:]
	}
	return lines
}

// breakAt returns where the first line of s ends and where the next starts. It breaks at a space or beside a wide
// character, or failing that after punctuation, or else anywhere.
func breakAt(s string, width int) (end, next int) {
	gap, mark, cells := 0, 0, 0
	for i := 0; i < len(s); {
		c, size, wide := s[i], 1, 1
		switch {
		case c == '\n':
			return i, i + 1
		case c == ' ':
			marked := i+1 < len(s) && s[i+1] >= utf8.RuneSelf && safetext.Next(s[i:]).Size > 1 // as under an overline
			if i > 0 && s[i-1] != ' ' && !marked && !strings.HasSuffix(s[:i], markup.ImageMark) {
				gap = i
			} else if marked {
				size = safetext.Next(s[i:]).Size
			}
		case c-' ' >= 0x7f-' ' || i+1 < len(s) && s[i+1] >= utf8.RuneSelf:
			glyph := safetext.Next(s[i:])
			if size, wide = glyph.Size, glyph.Width; wide == 2 && !glyph.StandIn && !strings.ContainsAny(glyph.Text, "、。，．）」』！？：；") {
				gap = i
			}
		}
		if cells += wide; cells > width && i > 0 {
			switch {
			case gap > 0 && (mark < gap || gap > i/3):
				i = gap
			case mark > i/3:
				i = mark
			}
			return i, len(s) - len(strings.TrimPrefix(strings.TrimLeft(s[i:], " "), "\n"))
		}
		if i += size; c == '/' || c == '-' || c == '.' || c == ',' || c == '_' {
			mark = i
		}
	}
	return len(s), len(s)
}
