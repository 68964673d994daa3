package mermaid

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/lib/markup"
)

// A chart is a sequence diagram at one width of label.
type chart struct {
	*script
	*grid
	names, texts []caption
	// columns holds the left edge, each participant's lifeline and the right edge.
	columns []int
	active  []int
	y       int
	tops    []int // of the open blocks
}

func (c *chart) x(participant int) int { return c.columns[participant+1] }

func (s *script) draw(width int) (*grid, error) {
	c := &chart{script: s, active: make([]int, len(s.ids))}
	heading, height := 0, 0
	for _, name := range s.names {
		c.names = append(c.names, wrap(name, width))
		heading = max(heading, len(c.names[len(c.names)-1].lines))
	}
	for _, e := range s.events {
		text := wrap(e.text, width)
		if e.kind == opens || e.kind == divides {
			text = wrap(joinLines(text.lines), maxSource)
		} else if e.side != "left of" && e.side != "right of" && e.from != e.to {
			text = wrap(e.text, width*max(e.to-e.from, e.from-e.to))
		}
		c.texts, height = append(c.texts, text), height+len(text.lines)+3
	}
	c.spread()
	var err error
	if c.grid, err = newGrid(point{c.columns[len(c.columns)-1] + 1, height + 2*heading + 8}); err != nil {
		return nil, err
	}
	if s.title != "" {
		c.write(point{}, joinLines(wrap(s.title, maxSource).lines), markup.Strong)
		c.y = 2
	}
	c.participants(heading, "┬")
	for i, e := range s.events {
		c.event(e, c.texts[i])
	}
	c.lifelines(1)
	c.y++
	c.participants(heading, "┴")
	c.rows = c.rows[:c.y]
	return c.grid, c.err
}

// spread puts the lifelines as close together as their names and messages allow.
func (c *chart) spread() {
	type need struct{ from, to, room int }
	last := len(c.ids) + 1
	needs := []need{{0, last, len(c.title)}}
	for i, name := range c.names {
		half, before := name.width/2+3, 0
		if i > 0 {
			before = c.names[i-1].width/2 + 3
		}
		needs = append(needs, need{i, i + 1, before + half - 1}, need{i + 1, last, half})
	}
	for i, e := range c.events {
		from, to, width := min(e.from, e.to)+1, max(e.from, e.to)+1, c.texts[i].width
		switch {
		case e.kind == sends && from == to, e.side == "right of":
			needs = append(needs, need{from, from + 1, width + 7})
		case e.side == "left of":
			needs = append(needs, need{from - 1, from, width + 7})
		case e.kind == notes && from == to:
			needs = append(needs, need{from - 1, from, width/2 + 4}, need{from, from + 1, width/2 + 4})
		case e.kind == sends || e.kind == notes:
			needs = append(needs, need{from, to, width + 4})
		default:
			needs = append(needs, need{0, last, width + 6})
		}
	}
	slices.SortStableFunc(needs, func(a, b need) int { return cmp.Compare(a.to-a.from, b.to-b.from) })
	c.columns = make([]int, last+1)
	for _, n := range needs {
		short := n.room - c.columns[n.to] + c.columns[n.from]
		for i := n.from + 1; i <= last && short > 0; i++ {
			c.columns[i] += short * (min(i, n.to) - n.from) / (n.to - n.from)
		}
	}
	for i := 1; i <= last; i++ {
		c.columns[i] += c.depth
	}
	c.columns[last] += c.depth
}

func (c *chart) participants(lines int, joint string) {
	height := max(lines, 1) + 2
	for i, name := range c.names {
		corner, size := point{c.x(i) - name.width/2 - 2, c.y}, point{name.width + 4, height}
		if c.actors[i] {
			c.frame(corner, size, string(stadium))
		} else {
			c.frame(corner, size, string(square))
		}
		c.centre(corner.plus(point{0, 1}), size.x, name, markup.Strong)
		if joint == "┬" {
			corner.y += height - 1
		}
		c.write(point{c.x(i), corner.y}, joint, markup.Stroke)
	}
	c.y += height
}

// lifelines draws the next rows' lifelines and the sides of the open blocks.
func (c *chart) lifelines(rows int) {
	for y := c.y; y < c.y+rows; y++ {
		for i, depth := range c.active {
			c.write(point{c.x(i), y}, [...]string{"│", "┃"}[min(depth, 1)], markup.Stroke)
		}
		for level := range c.tops {
			c.write(point{level, y}, "┆", markup.Stroke)
			c.write(point{c.columns[len(c.columns)-1] - level, y}, "┆", markup.Stroke)
		}
	}
}

func (c *chart) event(e event, text caption) {
	switch e.kind {
	case sends:
		c.send(e, text)
	case notes:
		c.memo(e, text)
	case opens:
		c.rule(len(c.tops), "╭", "╮", text)
		c.tops = append(c.tops, c.y)
	case divides:
		c.rule(len(c.tops)-1, "├", "┤", text)
	case closes:
		c.tops = c.tops[:len(c.tops)-1]
		c.rule(len(c.tops), "╰", "╯", text)
	case activates:
		c.active[e.from]++
	case deactivates:
		c.active[e.from] = max(c.active[e.from]-1, 0)
	}
}

func (c *chart) rule(level int, left, right string, text caption) {
	c.lifelines(1)
	c.write(point{level, c.y}, left+strings.Repeat("┄", c.columns[len(c.columns)-1]-2*level-1)+right, markup.Stroke)
	if text.width > 0 {
		c.write(point{level + 2, c.y}, " "+text.lines[0]+" ", markup.Strong)
	}
	c.y++
}

// arrowheads holds how each kind of message ends, going right and going left.
var arrowheads = map[string][2]string{">>": {"▶", "◀"}, "x": {"×", "×"}, ")": {"▷", "◁"}}

func (c *chart) send(e event, text caption) {
	line, left, right := string(lineChars[e.stroke][east|west]), c.x(min(e.from, e.to)), c.x(max(e.from, e.to))
	tip := func(end, pointsLeft int) string { return cmp.Or(arrowheads[e.heads[end]][pointsLeft], line) }
	if e.from == e.to {
		rows := max(len(text.lines), 2)
		c.lifelines(rows)
		for y := range rows {
			c.write(point{left + 3, c.y + y}, "│", markup.Stroke)
		}
		c.write(point{left + 1, c.y}, tip(0, 1)+line+"╮", markup.Stroke)
		c.write(point{left + 1, c.y + rows - 1}, tip(1, 1)+line+"╯", markup.Stroke)
		c.centre(point{left + 5, c.y}, text.width, text, 0)
		c.y += rows
		return
	}
	c.lifelines(len(text.lines) + 1)
	c.centre(point{left + 1, c.y}, right-left-1, text, 0)
	c.y += len(text.lines)
	first, last := tip(0, 1), tip(1, 0)
	if e.from > e.to {
		first, last = tip(1, 1), tip(0, 0)
	}
	c.write(point{left + 1, c.y}, first+strings.Repeat(line, right-left-3)+last, markup.Stroke)
	c.y++
}

func (c *chart) memo(e event, text caption) {
	size := point{text.width + 4, len(text.lines) + 2}
	x := c.x(e.from) - size.x/2
	switch {
	case e.side == "left of":
		x = c.x(e.from) - size.x - 1
	case e.side == "right of":
		x = c.x(e.from) + 2
	case e.from != e.to:
		x, size.x = c.x(e.from)-2, c.x(e.to)-c.x(e.from)+5
	}
	c.lifelines(size.y)
	for y := range size.y {
		c.write(point{x, c.y + y}, strings.Repeat(" ", size.x), 0)
	}
	c.frame(point{x, c.y}, size, string(square))
	c.centre(point{x, c.y + 1}, size.x, text, markup.Emphasis)
	c.y += size.y
}
