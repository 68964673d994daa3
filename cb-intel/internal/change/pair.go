package change

import (
	"slices"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// A key is what two symbols must share to be paired in one pass.
type key struct {
	kind   api.SymbolKind
	name   string
	digest outline.Digest
}

// siblingPasses go from the surest sign that two children of a pair are one symbol, to the weakest.
var siblingPasses = []func(*symbol) key{
	func(s *symbol) key { return key{s.Kind, s.localName(), s.Whole} },
	func(s *symbol) key { return key{s.Kind, s.localName(), s.Signature} },
	func(s *symbol) key { return key{kind: s.Kind, name: s.localName()} },
	func(s *symbol) key { return key{kind: s.Kind, digest: s.Whole} },
	func(s *symbol) key { return key{kind: s.Kind, digest: s.Shape} },
}

// maxRivals bounds the comparisons among symbols that share a key.
const maxRivals = 32

// pair makes partners of two symbols, and of such of their descendants as match.
func pair(old, current *symbol) {
	old.partner, current.partner = current, old
	if len(old.children) == 0 || len(current.children) == 0 {
		return
	}
	for _, by := range siblingPasses {
		match(old.children, current.children, by, likeness, pair)
	}
	match(old.children, current.children, func(s *symbol) key { return key{kind: s.Kind, digest: s.Code} }, kinship, pair)
	order(old, current)
}

// likeness takes any pair, and prefers the one with the most lines in common.
func likeness(old, current *symbol) float64 {
	if len(old.children) > 0 {
		return 1 + old.Sketch.Likeness(&current.Sketch) + shared(old, current)
	}
	return 1 + old.Sketch.Likeness(&current.Sketch)
}

// kinship takes two containers if most of their children are the same.
func kinship(old, current *symbol) float64 { return shared(old, current) - 0.5 }

// shared returns the part of two symbols' children that are the same in name and code, from 0 to 1.
func shared(old, current *symbol) float64 {
	known, count := map[key]bool{}, 0
	for _, child := range old.children {
		known[key{name: child.ShortName, digest: child.Whole}] = true
	}
	for _, child := range current.children {
		if known[key{name: child.ShortName, digest: child.Whole}] {
			count++
		}
	}
	return float64(count) / float64(max(len(old.children), len(current.children), 1))
}

// match joins symbols that have no partner yet and share a key, best fit first. A fit of 0 or less is none. Among
// equals, the first goes with the first.
func match(olds, currents []*symbol, by func(*symbol) key, fit func(old, current *symbol) float64, join func(old, current *symbol)) {
	type rivals struct{ olds, currents []*symbol }
	groups := map[key]*rivals{}
	var keys []key
	for _, s := range olds {
		if s.partner == nil {
			k := by(s)
			if groups[k] == nil {
				groups[k], keys = new(rivals), append(keys, k)
			}
			groups[k].olds = append(groups[k].olds, s)
		}
	}
	if len(keys) == 0 {
		return
	}
	for _, s := range currents {
		if g := groups[by(s)]; g != nil && s.partner == nil {
			g.currents = append(g.currents, s)
		}
	}
	for _, k := range keys {
		for g := groups[k]; len(g.olds) > 0 && len(g.currents) > 0; {
			i, j := 0, 0
			if max(len(g.olds), len(g.currents)) <= maxRivals {
				i, j = bestFit(g.olds, g.currents, fit)
			}
			old, current := g.olds[i], g.currents[j]
			if fit(old, current) <= 0 {
				break
			}
			if old.partner == nil && current.partner == nil { // joining their parents may have taken them
				join(old, current)
			}
			g.olds, g.currents = dropPaired(g.olds, i), dropPaired(g.currents, j)
		}
	}
}

func dropPaired(symbols []*symbol, i int) []*symbol {
	switch {
	case symbols[i].partner == nil:
		return symbols
	case i == 0:
		return symbols[1:]
	}
	return slices.Delete(symbols, i, i+1)
}

func bestFit(olds, currents []*symbol, fit func(old, current *symbol) float64) (oldIndex, currentIndex int) {
	if len(olds) == 1 && len(currents) == 1 {
		return 0, 0
	}
	best := 0.0
	for i, old := range olds {
		for j, current := range currents {
			if score := fit(old, current); score > best {
				best, oldIndex, currentIndex = score, i, j
			}
		}
	}
	return oldIndex, currentIndex
}

// strays returns the symbols that have no partner.
func (s *side) strays() (found []*symbol) {
	for i := range s.symbols {
		if s.symbols[i].partner == nil {
			found = append(found, &s.symbols[i])
		}
	}
	return found
}

// pairStrays finds the symbols that have another parent than they had: first those whose code is the same, and then
// those that kept their name and most of their lines.
func pairStrays(files []*File) {
	var olds, currents []*symbol
	for _, f := range files {
		olds, currents = append(olds, f.base.strays()...), append(currents, f.head.strays()...)
	}
	outermostFirst := func(a, b *symbol) int { return a.Depth - b.Depth }
	slices.SortStableFunc(olds, outermostFirst)
	slices.SortStableFunc(currents, outermostFirst)
	join := func(old, current *symbol) {
		current.moved = old.parent.partner != current.parent
		pair(old, current)
	}
	// Two classes that have nothing else to do with each other may well have a small method in common.
	plausible := func(old, current *symbol) bool {
		settled := func(s *symbol) bool { return s.Depth == 0 || s.parent.partner != nil }
		return (settled(old) || settled(current)) && family(old) == family(current)
	}
	for _, pass := range []struct {
		by  func(*symbol) key
		fit func(old, current *symbol) float64
	}{
		{func(s *symbol) key { return key{name: s.ShortName, digest: s.Whole} }, likeness},
		{func(s *symbol) key { return key{kind: s.Kind, name: s.ShortName} }, resemblance},
	} {
		match(olds, currents, pass.by, func(old, current *symbol) float64 {
			if !plausible(old, current) {
				return 0
			}
			return pass.fit(old, current)
		}, join)
	}
}

// resemblance takes two symbols if about half of their lines, or a third of their children, are the same.
func resemblance(old, current *symbol) float64 {
	if len(old.children) > 0 && len(current.children) > 0 {
		return shared(old, current) - 0.3
	}
	return old.Sketch.Likeness(&current.Sketch) - 0.45
}

func family(s *symbol) string {
	if language := grammar.Named(s.side.Language); language != nil {
		return language.Family
	}
	return ""
}
