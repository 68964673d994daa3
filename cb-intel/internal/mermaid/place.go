package mermaid

import (
	"math"
	"slices"
)

// point turns a position or a size in a layout into one on the grid. It also undoes that.
func (d direction) point(across, along int) point {
	if d.sideways {
		return point{along, across}
	}
	return point{across, along}
}

func (l *layout) size() point { return l.point(l.across, l.along) }

// pitch is how far apart parallel lines are. Cells are twice as tall as wide.
func (d direction) pitch() int { return d.point(2, 1).x }

// margin is the room between a group's corner and its members.
var margin = point{2, 1}

func (it *item) resize(d direction, size point) {
	turned := d.point(size.x, size.y)
	it.breadth, it.length = turned.x, turned.y
}

// measure gives every item its size, and every link its ports.
func (l *layout) measure() {
	for _, it := range slices.Concat(l.layers...) {
		switch {
		case it.node == nil:
			l.measurePoint(it)
		case it.node.isGroup:
			l.measureGroup(it)
		default:
			it.text = wrap(it.node.label, l.wrap)
			if it.resize(l.direction, point{it.text.width + 4, max(len(it.text.lines), 1) + 2}); it.node.shape == bare {
				it.breadth, it.length = 1, 1
			}
			ports := max(len(it.links[0]), len(it.links[1]))
			if ports > 1 {
				it.breadth, it.length = max(it.breadth, (ports+1)*l.pitch()+1), max(it.length, l.point(5, 3).y)
			}
			for side, links := range it.links {
				for i, k := range links {
					k.ports[1-side] = (it.breadth-1-(len(links)-1)*l.pitch())/2 + i*l.pitch()
				}
			}
		}
	}
}

func (l *layout) measurePoint(it *item) {
	size := point{max(it.text.width, 1), max(len(it.text.lines), 1)}
	if l.sideways && it.text.width > 0 {
		size.x += 2
	}
	if it.resize(l.direction, size); it.isLoop() {
		it.links[0][1].ports[1] = l.pitch()
		it.breadth += l.point(l.pitch()+2, l.pitch()+1).x
		return
	}
	for side, links := range it.links {
		for _, k := range links {
			k.ports[1-side] = (it.breadth - 1) / 2
		}
	}
}

// measureGroup lays out what is inside a group. Edges to the group itself get ports after those that go on inside.
func (l *layout) measureGroup(it *item) {
	group := it.node
	var crossing [2][]*edge
	for side, links := range it.links {
		for _, k := range links {
			if !slices.Contains(k.ends[:], group) {
				crossing[side] = append(crossing[side], k.edge)
			}
		}
	}
	d := l.direction
	if group.direction != nil && len(crossing[0])+len(crossing[1]) == 0 && l.direction == *l.root.direction {
		d = *group.direction
	}
	it.inner, it.text = l.layOut(group, d, l.wrap, crossing), wrap(group.label, maxSource)
	if len(it.text.lines) > 1 {
		it.text = wrap(joinLines(it.text.lines), maxSource)
	}
	it.resize(l.direction, it.inner.size().plus(margin).plus(margin))
	inset := l.point(margin.x, margin.y).x
	for side, links := range it.links {
		stubs, next := it.inner.stubs[side], max((it.breadth-len(links)*l.pitch())/2, inset)
		if len(stubs) > 0 {
			next = inset + stubs[len(stubs)-1].across + l.pitch()
		}
		for _, k := range links {
			if slices.Contains(k.ends[:], group) {
				k.ports[1-side], next = next, next+l.pitch()
			} else {
				k.ports[1-side], stubs = inset+stubs[0].across, stubs[1:]
			}
			it.breadth = max(it.breadth, k.ports[1-side]+inset+1)
		}
	}
	if end := l.titleStart(it) + it.text.width + 4; l.sideways {
		it.length = max(it.length, end)
	} else {
		it.breadth = max(it.breadth, end)
	}
}

// titleStart returns the first place in a group's top border that no edge comes through.
func (l *layout) titleStart(it *item) int {
	start := 1
	for blocked := !l.sideways; blocked; {
		blocked = false
		for _, k := range it.links[0] {
			if port := k.ports[1]; port >= start && port < start+it.text.width+2 {
				start, blocked = port+1, true
			}
		}
	}
	return start
}

// pack returns the positions that are nearest to those wanted, when each must be some way past the one before.
func pack(wanted []float64, gaps []int) []int {
	type pool struct {
		sum   float64
		count int
	}
	mean := func(p pool) float64 { return p.sum / float64(p.count) }
	var pools []pool
	offsets := make([]int, len(wanted))
	for i, want := range wanted {
		if i > 0 {
			offsets[i] = offsets[i-1] + gaps[i-1]
		}
		p := pool{want - float64(offsets[i]), 1}
		for ; len(pools) > 0 && mean(pools[len(pools)-1]) > mean(p); pools = pools[:len(pools)-1] {
			p = pool{p.sum + pools[len(pools)-1].sum, p.count + pools[len(pools)-1].count}
		}
		pools = append(pools, p)
	}
	rest := offsets
	for _, p := range pools {
		for i := range p.count {
			rest[i] += int(math.Floor(mean(p) + 0.5))
		}
		rest = rest[p.count:]
	}
	return offsets
}

// place moves items across their layers, to where their links are straightest.
func (l *layout) place() {
	const passes = 9
	for pass := range passes {
		l.sweep(pass, func(layer []*item, side int) {
			wanted, gaps := make([]float64, len(layer)), make([]int, len(layer))
			for i, it := range layer {
				wanted[i], gaps[i] = it.ideal(side, pass > 0), it.breadth+l.pitch()
				if i+1 < len(layer) && it.breadth == 1 && layer[i+1].breadth == 1 {
					gaps[i] = l.pitch()
				}
			}
			for i, across := range pack(wanted, gaps) {
				layer[i].across = across
			}
		})
	}
	all, first := slices.Concat(l.layers...), math.MaxInt
	for _, it := range all {
		first = min(first, it.across)
	}
	for _, it := range all {
		it.across -= first
		l.across = max(l.across, it.across+it.breadth)
	}
	for side := range 2 {
		for _, it := range all {
			if it.node != nil && it.inner == nil && it.breadth > 2*l.pitch() {
				l.slidePorts(it, side)
			}
		}
	}
}

// ideal returns the median of the positions that would straighten an item's links on a side. One with none there
// follows its other links, once those have been placed.
func (it *item) ideal(side int, placed bool) float64 {
	if len(it.links[side]) == 0 && placed {
		side = 1 - side
	}
	var wants []int
	for _, k := range it.links[side] {
		wants = append(wants, k.at(side)-k.ports[1-side])
	}
	if slices.Sort(wants); len(wants) == 0 {
		return float64(it.across)
	}
	return float64(wants[len(wants)/2]+wants[(len(wants)-1)/2]) / 2
}

// slidePorts moves a box's ports along one of its sides, each towards the other end of its link.
func (l *layout) slidePorts(it *item, side int) {
	links, pitch := it.links[side], l.pitch()
	wanted := make([]float64, len(links))
	for i, k := range links {
		if wanted[i] = float64(k.at(side) - it.across); wanted[i] < 1 || int(wanted[i]) > it.breadth-2 {
			wanted[i] = float64(k.ports[1-side]) // it must bend anyway
		}
	}
	for i, port := range pack(wanted, slices.Repeat([]int{pitch}, len(links))) {
		links[i].ports[1-side] = max(min(port, it.breadth-2-(len(links)-1-i)*pitch), 1+i*pitch)
	}
}

// A channel is the room between two layers, where links step sideways on tracks.
type channel struct {
	start int // of the first track, along
	steps map[*link][]step
}

// A step goes from one position across to another, on a track.
type step struct {
	link            *link
	from, to, track int
}

// connect finds the channels' tracks, and with them the positions along.
func (l *layout) connect() {
	for i, layer := range l.layers {
		length := 0
		for _, it := range layer {
			length = max(length, it.length)
		}
		if slices.Contains(l.stubs[0], layer[0]) || slices.Contains(l.stubs[1], layer[0]) {
			length = 0
		}
		for _, it := range layer {
			if it.along = l.along + (length-it.length)/2; length == 0 || it.isLoop() {
				it.along = l.along
			}
		}
		if l.along += length; i == len(l.layers)-1 {
			break
		}
		links := leaving(layer)
		room := func(end int) (cells int) {
			if slices.ContainsFunc(links, func(k *link) bool { return k.tips[end] != 0 }) {
				cells++
			}
			return cells
		}
		steps, tracks := l.tracks(links)
		c := channel{start: l.along + room(0), steps: steps}
		if l.sideways {
			c.start, tracks = c.start+1, tracks+1
		} else if boxes := layer[0].node != nil && l.layers[i+1][0].node != nil; tracks == 0 && (boxes || room(1) == 0) {
			tracks = 1
		}
		l.channels, l.along = append(l.channels, c), c.start+tracks+room(1)
	}
}

// tracks gives each link that is not straight a track of its own, or two. A link must have left a position before
// another arrives at it, and where two would swap places, one goes by way of a position that is free.
func (l *layout) tracks(links []*link) (steps map[*link][]step, count int) {
	var waiting, done []step
	used := map[int]bool{}
	for _, k := range links {
		if used[k.at(0)], used[k.at(1)] = true, true; k.at(0) != k.at(1) {
			waiting = append(waiting, step{link: k, from: k.at(0), to: k.at(1)})
		}
	}
	// Of links that go the same way, the one in front turns first, and then they do not cross.
	lead := func(s step) int {
		if s.to > s.from {
			return -s.from
		}
		return s.from
	}
	slices.SortStableFunc(waiting, func(a, b step) int { return lead(a) - lead(b) })
	steps = map[*link][]step{}
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, func(s step) bool {
			return !slices.ContainsFunc(waiting, func(other step) bool { return other.from == s.to })
		})
		s := waiting[max(i, 0)]
		if i >= 0 {
			waiting = slices.Delete(waiting, i, i+1)
		} else {
			for s.to = min(s.from, s.to); used[s.to]; s.to++ {
			}
			used[s.to], waiting[0].from, l.across = true, s.to, max(l.across, s.to+1)
		}
		for _, other := range done {
			if max(other.from, other.to) >= min(s.from, s.to) && min(other.from, other.to) <= max(s.from, s.to) {
				s.track = max(s.track, other.track+1)
			}
		}
		done, steps[s.link], count = append(done, s), append(steps[s.link], s), max(count, s.track+1)
	}
	return steps, count
}
