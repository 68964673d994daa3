package mermaid

import (
	"slices"
	"strings"

	"code-browser/lib/markup"
)

func joinLines(lines []string) string { return strings.Join(lines, " ") }

// draw puts a layout on a grid: the lines, and then over their ends the boxes and the words.
func (l *layout) draw(g *grid, origin point) {
	at := func(across, along int) point { return origin.plus(l.point(across, along)) }
	all := slices.Concat(l.layers...)
	for _, it := range all {
		for _, k := range it.links[1] {
			l.drawLink(g, k, at)
		}
		if it.isLoop() {
			a, b := it.links[0][0], it.links[0][1]
			g.trace(slices.Index(l.edges, it.edge), it.edge.stroke, at(a.at(1), it.along), at(b.at(1), it.along))
		}
	}
	for _, it := range all {
		corner, size := at(it.across, it.along), l.point(it.breadth, it.length)
		switch {
		case it.isLoop():
			g.centre(at(it.across+l.point(l.pitch()+2, l.pitch()+1).x, it.along), it.text.width, it.text, markup.Emphasis)
		case it.node == nil:
			g.centre(corner, size.x, it.text, markup.Emphasis)
		case it.inner != nil:
			l.drawGroup(g, it, at)
		case it.breadth == 1:
			g.write(corner, it.node.label, 0)
		default:
			if it.node.shape == bare {
				it.node = &node{shape: stadium}
			}
			g.frame(corner, size, string(it.node.shape))
			g.centre(corner.plus(point{0, (size.y - len(it.text.lines)) / 2}), size.x, it.text, 0)
		}
	}
	for _, it := range all {
		for side, links := range it.links {
			for _, k := range links {
				l.drawTip(g, k, 1-side, at)
			}
		}
	}
}

// reach returns where a link ends, along: at a box's border, or in the middle of a point on its edge.
func (l *layout) reach(k *link, end int) int {
	switch it := k.items[end]; {
	case slices.Contains(l.stubs[0], it):
		return -1
	case it.node != nil && end == 0:
		return it.along + it.length - 1
	default:
		return it.along
	}
}

func (l *layout) drawLink(g *grid, k *link, at func(across, along int) point) {
	c := l.channels[k.items[0].layer]
	points := []point{at(k.at(0), l.reach(k, 0))}
	for _, s := range c.steps[k] {
		points = append(points, at(s.from, c.start+s.track), at(s.to, c.start+s.track))
	}
	g.trace(slices.Index(l.edges, k.edge), k.stroke, append(points, at(k.at(1), l.reach(k, 1)))...)
}

func (l *layout) drawGroup(g *grid, it *item, at func(across, along int) point) {
	corner := at(it.across, it.along)
	it.inner.draw(g, corner.plus(margin))
	// The title or an edge may have made the group longer than what is in it.
	for _, k := range it.links[1] {
		if !slices.Contains(k.ends[:], it.node) {
			inner := it.along + l.point(margin.x, margin.y).y + it.inner.along
			g.trace(slices.Index(l.edges, k.edge), k.stroke, at(k.at(0), inner), at(k.at(0), l.reach(k, 0)))
		}
	}
	for _, k := range it.links[0] {
		if !slices.Contains(k.ends[:], it.node) {
			g.trace(slices.Index(l.edges, k.edge), k.stroke, at(k.at(1), it.along), at(k.at(1), it.along+l.point(margin.x, margin.y).y-1))
		}
	}
	g.frame(corner, l.point(it.breadth, it.length), "╔╗╝╚══║║")
	if it.text.width > 0 {
		g.write(corner.plus(point{l.titleStart(it), 0}), " "+it.text.lines[0]+" ", markup.Strong)
	}
}

// drawTip finishes one end of a link: with its head, or else by joining it to the border.
func (l *layout) drawTip(g *grid, k *link, end int, at func(across, along int) point) {
	it, turn := k.items[end], 0
	if it.node == nil || k.stroke == invisible {
		return
	}
	if l.sideways {
		turn = 2
	}
	border := at(k.at(end), l.reach(k, end))
	if tip := k.tips[end]; tip != 0 {
		char := map[head]string{'>': [...]string{"▲", "▼", "◀", "▶"}[turn+end], 'o': "○", 'x': "×"}[tip]
		g.write(at(k.at(end), l.reach(k, end)+1-2*end), char, markup.Stroke)
		return
	}
	switch was := g.at(border).text; {
	case it.inner != nil && !slices.Contains(k.ends[:], it.node):
		g.write(border, [...]string{"╪", "╫"}[turn/2], markup.Stroke)
	case was == "─" || was == "│":
		g.write(border, [...]string{"┬", "┴", "├", "┤"}[turn+end], markup.Stroke)
	case was == "═" || was == "║":
		g.write(border, [...]string{"╤", "╧", "╟", "╢"}[turn+end], markup.Stroke)
	}
}
