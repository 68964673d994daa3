package tex

import (
	"slices"
	"strings"

	"code-browser/lib/safetext"
)

// A box is rows of one width. The row with the index base lines up with its neighbours'.
type box struct {
	rows        []string
	base, width int
}

func text(s string) box { return box{rows: []string{s}, width: safetext.Width(s)} }

func rule(char string, width int) box { return text(strings.Repeat(char, width)) }

// lines returns rows that are flush left.
func lines(base int, rows []string) box {
	b := box{rows: make([]string, len(rows)), base: base}
	for _, row := range rows {
		b.width = max(b.width, safetext.Width(row))
	}
	for i, row := range rows {
		b.rows[i] = row + strings.Repeat(" ", b.width-safetext.Width(row))
	}
	return b
}

// padded widens a box, with its content to the left, the centre or the right.
func (b box) padded(width int, align byte) box {
	spare := width - b.width
	left := spare * strings.IndexByte("lcr", align) / 2
	rows := make([]string, len(b.rows))
	for i, row := range b.rows {
		rows[i] = strings.Repeat(" ", left) + row + strings.Repeat(" ", spare-left)
	}
	return box{rows, b.base, width}
}

func beside(boxes ...box) (joined box) {
	depth := 1
	for _, b := range boxes {
		joined.base, depth, joined.width = max(joined.base, b.base), max(depth, len(b.rows)-b.base), joined.width+b.width
	}
	for y := -joined.base; y < depth; y++ {
		var row strings.Builder
		for _, b := range boxes {
			if i := b.base + y; i >= 0 && i < len(b.rows) {
				row.WriteString(b.rows[i])
			} else {
				row.WriteString(strings.Repeat(" ", b.width))
			}
		}
		joined.rows = append(joined.rows, row.String())
	}
	return joined
}

// stack centres boxes one above another.
func stack(base int, boxes ...box) box {
	stacked := box{base: base}
	for _, b := range boxes {
		stacked.width = max(stacked.width, b.width)
	}
	for _, b := range boxes {
		stacked.rows = append(stacked.rows, b.padded(stacked.width, 'c').rows...)
	}
	return stacked
}

// pieces holds the top, the side, the middle and the bottom of each bracket that can grow.
var pieces = map[string]string{
	"(": "⎛⎜⎜⎝", ")": "⎞⎟⎟⎠", "[": "⎡⎢⎢⎣", "]": "⎤⎥⎥⎦", "{": "⎧⎪⎨⎩", "}": "⎫⎪⎬⎭", "|": "││││", "‖": "║║║║",
	"⌊": "⎢⎢⎢⎣", "⌋": "⎥⎥⎥⎦", "⌈": "⎡⎢⎢⎢", "⌉": "⎤⎥⎥⎥",
}

func bracket(left string, inside box, right string) box {
	grown := func(char string) box {
		parts, height := strings.Split(pieces[char], ""), len(inside.rows)
		if height == 1 || len(parts) == 0 {
			return text(char)
		}
		rows := slices.Repeat(parts[1:2], height)
		rows[height/2] = parts[2]
		rows[0], rows[height-1] = parts[0], parts[3]
		return box{rows, inside.base, 1}
	}
	return beside(grown(left), inside, grown(right))
}

// combine puts a mark on every character.
func combine(s, mark string) string {
	var marked strings.Builder
	for s != "" {
		size := safetext.Next(s).Size
		marked.WriteString(s[:size] + mark)
		s = s[size:]
	}
	return marked.String()
}
