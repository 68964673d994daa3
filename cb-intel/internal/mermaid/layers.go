package mermaid

import (
	"cmp"
	"slices"
)

// A layout is the members of one group in layers, which the edges run through in one direction. Positions are "along"
// that direction or "across" it, and the two sides of a thing are the one towards the first layer and the other.
//
// A group inside is one item, with a layout of its own. An edge that crosses a group's border stops at a port there,
// and goes on from a stub in the first or last layer inside.
type layout struct {
	*graph
	group *node
	direction
	wrap   int
	layers [][]*item
	stubs  [2][]*item

	channels      []channel // after each layer but the last
	across, along int       // the size
}

// An item takes room in a layer. Without a node, it is a point on an edge, perhaps with its label.
type item struct {
	node  *node
	edge  *edge
	inner *layout
	text  caption
	links [2][]*link

	layer int
	order float64
	// Its position and size.
	across, along, breadth, length int
}

// A link is the part of an edge between neighbouring layers.
type link struct {
	*edge
	items [2]*item
	ports [2]int // from the start of each item, across
	tips  [2]head
}

func (k *link) at(end int) int { return k.items[end].across + k.ports[end] }

// A route is an edge between two members, or a member and the border, from its earlier end to its later.
type route struct {
	*edge
	items [2]*item
	tips  [2]head
}

func (r *route) reverse() {
	slices.Reverse(r.items[:])
	slices.Reverse(r.tips[:])
}

// layOut arranges a group, given the edges that cross each side of it, in order.
func (g *graph) layOut(group *node, d direction, wrap int, crossing [2][]*edge) *layout {
	l := &layout{graph: g, group: group, direction: d, wrap: wrap}
	var members []*item
	items := map[*node]*item{}
	for _, n := range g.nodes {
		if n.parent == group {
			items[n] = &item{node: n}
			members = append(members, items[n])
		}
	}
	// An edge has its head at a member only if it ends there, and does not go on inside.
	reach := func(e *edge, end int) (*item, head) {
		if member := e.ends[end].under(group); member != e.ends[end] {
			return items[member], 0
		}
		return items[e.ends[end]], e.heads[end]
	}
	var routes []*route
	for _, e := range g.edges {
		r := &route{edge: e}
		r.items[0], r.tips[0] = reach(e, 0)
		r.items[1], r.tips[1] = reach(e, 1)
		if r.items[0] != nil && r.items[1] != nil && (r.items[0] != r.items[1] || e.ends[0].parent == group) {
			if routes = append(routes, r); d.backward {
				r.reverse()
			}
		}
	}
	last := rank(members, routes)
	l.layers = make([][]*item, last+3)
	for _, member := range members {
		l.add(member)
	}
	for side, edges := range crossing {
		for _, e := range edges {
			r := &route{edge: e, items: [2]*item{{edge: e, layer: side * (last + 2)}}}
			if r.items[1], r.tips[1] = reach(e, 0); r.items[1] == nil {
				r.items[1], r.tips[1] = reach(e, 1)
			}
			l.stubs[side] = append(l.stubs[side], l.add(r.items[0]))
			if routes = append(routes, r); side == 1 {
				r.reverse()
			}
		}
	}
	l.thread(routes)
	l.order()
	l.measure()
	l.place()
	l.connect()
	return l
}

func (l *layout) add(it *item) *item {
	l.layers[it.layer] = append(l.layers[it.layer], it)
	return it
}

// rank turns the routes that close a cycle, and gives each member an odd layer, which leaves the even ones for labels
// and stubs. It returns the last layer that is used.
func rank(members []*item, routes []*route) (last int) {
	const entered, left = 1, 2
	state := map[*item]int{}
	var finished []*item
	var visit func(*item)
	visit = func(it *item) {
		state[it] = entered
		for _, r := range routes {
			switch next := r.items[1]; {
			case r.items[0] != it || next == it:
			case state[next] == entered:
				r.reverse()
			case state[next] == 0:
				visit(next)
			}
		}
		state[it], finished, it.layer = left, append(finished, it), 1
	}
	for _, it := range members {
		if state[it] == 0 {
			visit(it)
		}
	}
	between := slices.DeleteFunc(slices.Clone(routes), func(r *route) bool { return r.items[0] == r.items[1] })
	for _, it := range slices.Backward(finished) {
		for _, r := range between {
			if r.items[0] == it {
				r.items[1].layer = max(r.items[1].layer, it.layer+2)
			}
		}
		last = max(last, it.layer)
	}
	// A member with more edges out than in moves up to the nearest that it leads to.
	for _, it := range finished {
		surplus, nearest := 0, last+2
		for _, r := range between {
			if r.items[0] == it {
				surplus, nearest = surplus+1, min(nearest, r.items[1].layer)
			} else if r.items[1] == it {
				surplus--
			}
		}
		if surplus > 0 {
			it.layer = nearest - 2
		}
	}
	return last
}

// thread gives each route an item in every layer that it passes, and drops the layers that hold nothing else.
func (l *layout) thread(routes []*route) {
	via := map[*route]*item{}
	for _, r := range routes {
		from, to := r.items[0], r.items[1]
		if from == to || r.label != "" && from.node != nil && to.node != nil {
			via[r] = l.add(&item{edge: r.edge, text: wrap(r.label, l.wrap), layer: (from.layer+to.layer)/2 + (from.layer+to.layer)/2%2})
		}
	}
	l.layers = slices.DeleteFunc(l.layers, func(layer []*item) bool { return len(layer) == 0 })
	for i, layer := range l.layers {
		for _, it := range layer {
			it.layer = i
		}
	}
	join := func(e *edge, from, to *item, tips [2]head) {
		k := &link{edge: e, items: [2]*item{from, to}, tips: tips}
		from.links[1], to.links[0] = append(from.links[1], k), append(to.links[0], k)
	}
	for _, r := range routes {
		at, end, tip := r.items[0], r.items[1], r.tips[0]
		if at == end {
			join(r.edge, at, via[r], [2]head{r.tips[0]})
			join(r.edge, at, via[r], [2]head{r.tips[1]})
			continue
		}
		for at.layer+1 < end.layer {
			next := via[r]
			if next == nil || next.layer != at.layer+1 {
				next = l.add(&item{edge: r.edge, layer: at.layer + 1})
			}
			join(r.edge, at, next, [2]head{tip})
			at, tip = next, 0
		}
		join(r.edge, at, end, [2]head{tip, r.tips[1]})
	}
}

// isLoop reports whether an item is where an edge turns back to the node that it came from.
func (it *item) isLoop() bool { return it.node == nil && len(it.links[0]) == 2 }

// sweep visits the layers forwards and backwards in turn, with the side that faces those already visited.
func (l *layout) sweep(pass int, visit func(layer []*item, side int)) {
	for i := range l.layers {
		if pass%2 == 1 {
			i = len(l.layers) - 1 - i
		}
		visit(l.layers[i], pass%2)
	}
}

// order sorts each layer by where its items' neighbours are, and keeps the order with the fewest crossings.
func (l *layout) order() {
	const passes = 12
	number := func(layer []*item) {
		for i, it := range layer {
			it.order = (float64(i) + 0.5) / float64(len(layer))
		}
	}
	var best [][]*item
	fewest := -1
	for _, layer := range l.layers {
		number(layer)
	}
	for pass := 0; pass < passes && fewest != 0; pass++ {
		l.sweep(pass, func(layer []*item, side int) {
			if slices.Contains(l.stubs[0], layer[0]) || slices.Contains(l.stubs[1], layer[0]) {
				return // their order was settled outside
			}
			for _, it := range layer {
				sum := 0.0
				for _, k := range it.links[side] {
					sum += k.items[side].order
				}
				if n := len(it.links[side]); n > 0 {
					it.order = sum / float64(n)
				}
			}
			slices.SortStableFunc(layer, func(a, b *item) int { return cmp.Compare(a.order, b.order) })
			number(layer)
		})
		if n := l.crossings(); fewest < 0 || n < fewest {
			fewest, best = n, nil
			for _, layer := range l.layers {
				best = append(best, slices.Clone(layer))
			}
		}
	}
	l.layers = best
	for _, layer := range l.layers {
		number(layer)
	}
	for _, it := range slices.Concat(l.layers...) {
		for side, links := range it.links {
			slices.SortStableFunc(links, func(a, b *link) int { return cmp.Compare(a.items[side].order, b.items[side].order) })
		}
	}
}

func leaving(layer []*item) (links []*link) {
	for _, it := range layer {
		links = append(links, it.links[1]...)
	}
	return links
}

func (l *layout) crossings() (n int) {
	for _, layer := range l.layers {
		links := leaving(layer)
		for i, a := range links {
			for _, b := range links[i+1:] {
				if a.items[0] != b.items[0] && a.items[1].order > b.items[1].order {
					n++
				}
			}
		}
	}
	return n
}
