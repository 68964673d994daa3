package change

import "slices"

// order marks the children of a pair that have changed places: the fewest that leave the others in order, and then any
// that has changed places with the parent's own code.
func order(old, current *symbol) {
	var kept []*symbol
	for _, child := range current.children {
		if child.partner != nil && child.partner.parent == old {
			kept = append(kept, child)
		}
	}
	if !slices.IsSortedFunc(kept, func(a, b *symbol) int { return a.partner.rank - b.partner.rank }) {
		for _, child := range kept {
			child.moved = true
		}
		for _, child := range longestInOrder(kept, len(old.children)) {
			child.moved = false
		}
	}
	if old.Code != current.Code {
		return
	}
	shifted := slices.DeleteFunc(kept, func(s *symbol) bool { return s.moved || s.Offset == s.partner.Offset })
	if len(shifted) == 1 {
		shifted[0].moved = true
	} else {
		current.shuffled = len(shifted) > 0
	}
}

// longestInOrder returns the most symbols whose partners' ranks rise, and of those choices the one with the most lines.
func longestInOrder(symbols []*symbol, ranks int) (longest []*symbol) {
	type chain struct {
		weight int64
		last   *symbol
		rest   *chain
	}
	// A Fenwick tree over the ranks gives the best chain that ends below any of them.
	best, empty := make([]*chain, ranks+1), new(chain)
	below := func(rank int) *chain {
		found := empty
		for i := rank; i > 0; i -= i & -i {
			if best[i] != nil && best[i].weight > found.weight {
				found = best[i]
			}
		}
		return found
	}
	for _, s := range symbols {
		rest := below(s.partner.rank)
		c := &chain{rest.weight + 1<<32 + int64(s.EndLine-s.Line), s, rest}
		for i := s.partner.rank + 1; i <= ranks; i += i & -i {
			if best[i] == nil || c.weight > best[i].weight {
				best[i] = c
			}
		}
	}
	for c := below(ranks); c != empty; c = c.rest {
		longest = append(longest, c.last)
	}
	return longest
}
