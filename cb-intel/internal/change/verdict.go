package change

import (
	"slices"

	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// unchanged is the verdict on a symbol that is not worth listing.
const unchanged api.ChangeKind = ""

// verdict says what happened to a symbol that is on both sides.
func verdict(old, current *symbol) api.ChangeKind {
	isTop := current.Kind == api.KindTopLevel
	switch {
	case !sameCode(old, current), current.shuffled, old.Place != current.Place && !current.moved,
		isTop && old.side.Encoding != current.side.Encoding:
		return api.SymbolModified
	case old.ShortName != current.ShortName:
		return api.SymbolRenamed
	case current.moved:
		return api.SymbolMoved
	case old.Text == current.Text:
		return unchanged
	case !isTop && old.Whole != current.Whole:
		// Its lines take in a changed definition, so it must not be offered for skipping.
		if old.Comments == current.Comments {
			return unchanged
		}
		return api.SymbolModified
	case old.Comments != current.Comments:
		return api.SymbolComments
	}
	return api.SymbolReformatted
}

// sameCode reports whether a symbol's own code surely means what it did, but for its name.
func sameCode(old, current *symbol) bool {
	sameText := old.Text == current.Text
	switch {
	case old.side.Language != current.side.Language:
		return sameText
	case sameText && len(old.children)+len(current.children) == 0 && current.Kind != api.KindTopLevel:
		return true
	case old.Doubtful || current.Doubtful:
		return sameText && old.Code == current.Code
	}
	return old.Code == current.Code || old.ShortName != current.ShortName && old.Shape == current.Shape
}

// Symbols lists what happened, as api.FileSymbols describes, and reports whether that was only formatting.
func (f *File) Symbols() (changes []api.SymbolChange, formattingOnly bool) {
	l := lister{changes: []api.SymbolChange{}, all: f.head.top.partner == nil}
	l.children(f.base.top, f.head.top)
	old, current := f.base.top, f.head.top
	top := api.SymbolChange{Kind: api.KindTopLevel}
	switch {
	case !l.all:
		top.Change = verdict(old, current)
	case len(f.head.symbols) == 0 && len(f.head.TopLines) > 0:
		top.Change = api.SymbolAdded
	case len(f.base.symbols) == 0 && len(f.base.TopLines) > 0:
		top.Change = api.SymbolRemoved
	}
	skippable := func(c api.SymbolChange) bool {
		return c.Change == api.SymbolReformatted || c.Change == api.SymbolComments
	}
	// Code that differs must show somewhere, even if no one symbol accounts for it.
	if !l.all && old.Whole != current.Whole && f.base.Language == f.head.Language && len(f.departed()) == 0 &&
		!slices.ContainsFunc(l.changes, func(c api.SymbolChange) bool { return !skippable(c) }) {
		top.Change = api.SymbolModified
	}
	if top.Change != unchanged {
		removed, added := differing(f.base.TopLines, f.head.TopLines)
		top.OldLine, top.OldEndLine = bounds(removed)
		top.Line, top.EndLine = bounds(added)
		l.changes = slices.Insert(l.changes, 0, top)
	}
	return l.changes, !l.all && old.Whole == current.Whole &&
		!slices.ContainsFunc(l.changes, func(c api.SymbolChange) bool { return c.Change != api.SymbolReformatted })
}

// departed returns the base's symbols that are now in other files.
func (f *File) departed() (found []*symbol) {
	for i := range f.base.symbols {
		if s := &f.base.symbols[i]; s.partner != nil && s.partner.side != f.head {
			found = append(found, s)
		}
	}
	return found
}

// differing returns what is left of two lists of lines without the start and the end that they share.
func differing(old, current []outline.Line) (removed, added []outline.Line) {
	for len(old) > 0 && len(current) > 0 && old[0].Hash == current[0].Hash {
		old, current = old[1:], current[1:]
	}
	for len(old) > 0 && len(current) > 0 && old[len(old)-1].Hash == current[len(current)-1].Hash {
		old, current = old[:len(old)-1], current[:len(current)-1]
	}
	return old, current
}

func bounds(lines []outline.Line) (first, last int) {
	if len(lines) == 0 {
		return 0, 0
	}
	return lines[0].Number, lines[len(lines)-1].Number
}

type lister struct {
	changes []api.SymbolChange
	all     bool // the file is added or deleted
}

// children lists those of a pair, with each removed one after the sibling that it used to follow.
func (l *lister) children(old, current *symbol) {
	next := 0
	removedUpTo := func(rank int) {
		for ; next < len(old.children) && (next <= rank || old.children[next].partner == nil); next++ {
			if old.children[next].partner == nil {
				l.removed(old.children[next], current.side)
			}
		}
	}
	removedUpTo(-1)
	for _, child := range current.children {
		l.present(child)
		if child.partner != nil && !child.moved {
			removedUpTo(child.partner.rank)
		}
	}
	removedUpTo(len(old.children))
}

func (l *lister) removed(s *symbol, listedIn *side) {
	c := api.SymbolChange{Kind: s.Kind, Name: s.Name, Change: api.SymbolRemoved, Depth: s.Depth, OldLine: s.Line, OldEndLine: s.EndLine}
	if s.side.of != listedIn.of {
		c.OldPath = s.side.Path
	}
	l.changes = append(l.changes, c)
	for _, child := range s.children {
		if l.all && child.partner == nil {
			l.removed(child, listedIn)
		}
	}
}

// present lists a symbol of the head, and what it holds.
func (l *lister) present(s *symbol) {
	c := api.SymbolChange{Kind: s.Kind, Name: s.Name, Change: api.SymbolAdded, Depth: s.Depth, Line: s.Line, EndLine: s.EndLine}
	old := s.partner
	if old == nil {
		if l.all || s.parent.partner != nil {
			l.changes = append(l.changes, c)
		}
		for _, child := range s.children {
			l.present(child)
		}
		return
	}
	c.Change, c.OldLine, c.OldEndLine = verdict(old, s), old.Line, old.EndLine
	c.Signature = c.Change == api.SymbolModified && old.Signature != s.Signature && old.side.Language == s.side.Language
	if old.Name != s.Name {
		c.OldName = old.Name
	}
	if old.side.of != s.side.of {
		c.OldPath = old.side.Path
	}
	if c.Change != unchanged {
		l.changes = append(l.changes, c)
	}
	l.children(old, s)
}
