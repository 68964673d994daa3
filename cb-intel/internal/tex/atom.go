package tex

import (
	"slices"
	"strings"
	"unicode"
)

// A class decides the space around an atom.
type class int

const (
	ordinary class = iota
	function       // sin
	large          // ∑ and lim, whose scripts go over and under
	binary
	relation
	opening
	closing
	punctuation
	space
	quotient // a fraction on one line
)

// An atom is a set part of a formula.
type atom struct {
	box
	class class
	// compound says that it needs brackets to be read as one thing.
	compound bool
	// applied says that it is a letter before brackets, which may be a product.
	applied bool
	// letter says that it is one letter with any scripts.
	letter bool
	// trailing says that it ends in a script or a root with no bracket to show where that ends.
	trailing bool
}

func word(s string, c class) atom {
	b := text(s)
	return atom{box: b, class: c, letter: c == ordinary && b.width == 1}
}

func (a atom) enclosedIf(needed bool) box {
	if needed {
		return bracket("(", a.box, ")")
	}
	return a.box
}

func (a atom) isNumber() bool {
	return len(a.rows) == 1 && strings.Trim(a.rows[0], "0123456789.") == ""
}

func (c class) isOperand() bool {
	return c == ordinary || c == function || c == large || c == quotient
}

// spaced sets atoms side by side, with TeX's spaces as near as cells allow.
func spaced(atoms []atom, s style) atom {
	if len(atoms) == 1 {
		return atoms[0]
	}
	var boxes []box
	for i := range atoms {
		a := &atoms[i]
		if i == 0 || !atoms[i-1].class.isOperand() && atoms[i-1].class != closing && atoms[i-1].class != space {
			if a.class == binary {
				a.class = opening // a sign
			}
		}
		if i > 0 && apart(atoms[i-1], *a, s) {
			boxes = append(boxes, text(" "))
		}
		touches := i > 0 && (atoms[i-1].class == ordinary && atoms[i-1].width > 0 || atoms[i-1].class == closing ||
			atoms[i-1].class == function || atoms[i-1].class == quotient || atoms[i-1].rows[0] == "÷") ||
			i+1 < len(atoms) && (atoms[i+1].class.isOperand() || atoms[i+1].class == opening || atoms[i+1].rows[0] == "!")
		boxes = append(boxes, a.enclosedIf(a.class == quotient && touches))
	}
	joined := atom{box: beside(boxes...)}
	joined.compound = !joined.isNumber() && !inBrackets(atoms)
	joined.applied = len(atoms) > 0 && atoms[0].letter && inBrackets(atoms)
	return joined
}

func apart(a, b atom, s style) bool {
	switch {
	case a.class == space || b.class == space || b.class == closing || b.class == punctuation:
		return false
	case a.class == function && b.class != opening, a.trailing && (b.class.isOperand() || b.class == opening):
		return true
	case s.tight:
		return false
	case a.class == relation || b.class == relation:
		return a.class != b.class
	case b.class == function || b.class == large:
		return a.class != opening
	}
	tall := len(a.rows) > 1 && a.compound && b.class.isOperand() || len(b.rows) > 1 && b.compound && a.class != opening
	return tall || a.class == binary || b.class == binary || a.class == punctuation || a.class == large && (b.class != opening || a.width == 1 || len(a.rows) > 1)
}

// inBrackets reports whether atoms are one bracketed group, perhaps after a function's name.
func inBrackets(atoms []atom) bool {
	if len(atoms) > 0 && (atoms[0].letter || atoms[0].class == function) {
		atoms = atoms[1:]
	}
	depth := 0
	for i, a := range atoms {
		switch {
		case a.class == opening && strings.ContainsAny(a.rows[0], "([{⟨⌊⌈"):
			depth++
		case a.class == closing:
			depth--
		}
		if depth <= 0 {
			return i > 0 && i == len(atoms)-1
		}
	}
	return false
}

var vulgar = map[string]string{"1/2": "½", "1/3": "⅓", "2/3": "⅔", "1/4": "¼", "3/4": "¾"}

func fraction(above, below atom, s style) atom {
	if !s.flat {
		bar := rule("─", max(above.width, below.width))
		return atom{box: stack(len(above.rows), above.box, bar, below.box), compound: true}
	}
	flat := beside(above.enclosedIf(above.compound), text("/"), below.enclosedIf(below.compound || below.applied))
	if single, ok := vulgar[flat.rows[0]]; ok && !s.tight {
		return word(single, ordinary)
	}
	return atom{box: flat, class: quotient, compound: true}
}

func binomial(above, below atom, s style) atom {
	if s.flat {
		return atom{box: beside(text("C("), above.box, text(", "), below.box, text(")"))}
	}
	return atom{box: bracket("(", stack(len(above.rows), above.box, text(""), below.box), ")")}
}

func radical(sign string, inside atom, s style) atom {
	simple := inside.width == 1 || inside.isNumber()
	if s.flat || simple && len(inside.rows) == 1 {
		return atom{box: beside(text(sign), inside.enclosedIf(!simple)), trailing: simple}
	}
	if len(inside.rows) == 1 {
		return atom{box: beside(text(sign), stack(1, rule("_", inside.width), inside.box)), trailing: true}
	}
	side := slices.Repeat([]box{text(" │")}, len(inside.rows)+1)
	side[0], side[len(side)-1] = text(" ┌"), text("╲│")
	index := text(strings.TrimSuffix(sign, "√"))
	return atom{box: beside(index, stack(inside.base+1, side...), stack(inside.base+1, rule("─", inside.width), inside.box)), trailing: true}
}

// scripted uses Unicode's raised and lowered letters where there are any. Other scripts get rows of their own, or on
// one line keep TeX's ^ and _.
func scripted(base atom, above, below *atom, s style) atom {
	if above == nil && below == nil {
		return base
	}
	result := atom{box: base.enclosedIf(base.class == quotient), class: base.class, letter: base.letter, compound: base.compound}
	if base.class == quotient {
		result.class = ordinary
	}
	if base.class == large && !s.flat {
		if above != nil {
			result.box = stack(result.base+1, above.box, result.box)
		}
		if below != nil {
			result.box = stack(result.base, result.box, below.box)
		}
		return result
	}
	lowered, lowers := below.script('_')
	raised, raises := above.script('^')
	if s.flat || lowers && raises && len(base.rows) == 1 {
		if !lowers && raises && above != nil { // or it would seem to belong to the last letter of the subscript
			lowered, raised = raised, lowered
			raises, lowers = false, true
		}
		result.box, result.trailing = beside(result.box, text(lowered+raised)), !raises || !lowers && above == nil
		return result
	}
	column := slices.Repeat([]string{""}, len(result.rows))
	top := result.base
	if above != nil && len(base.rows) > 1 {
		if column[0] = above.rows[0]; raises {
			column[0] = raised
		}
	} else if above != nil {
		column, top = slices.Insert(column, 0, above.rows[0]), top+1
	}
	if below != nil && len(base.rows) > 1 {
		column[len(column)-1] = below.rows[0]
	} else if below != nil {
		column = append(column, below.rows[0])
	}
	result.box = beside(result.box, lines(top, column))
	return result
}

// script reports false if it had to fall back on TeX's mark.
func (a *atom) script(mark byte) (string, bool) {
	if a == nil {
		return "", true
	}
	s := a.rows[0]
	if small, ok := Script(s, mark); ok {
		return small, true
	}
	if a.width > 1 && strings.ContainsFunc(s, func(r rune) bool { return mark == '^' || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		s = "(" + s + ")"
	}
	return string(mark) + s, false
}

func boxed(inside atom, s style) atom {
	if s.flat {
		return atom{box: bracket("⟦", inside.box, "⟧")}
	}
	side, edge := lines(inside.base, slices.Repeat([]string{"│"}, len(inside.rows))), strings.Repeat("─", inside.width)
	return atom{box: stack(inside.base+1, text("┌"+edge+"┐"), beside(side, inside.box, side), text("└"+edge+"┘"))}
}

// braced is an atom under or over a brace, to which a script then attaches.
func braced(inside atom, over bool, s style) atom {
	span := strings.Repeat("─", max(inside.width-2, 0))
	switch {
	case s.flat:
		return atom{box: bracket("{", inside.box, "}")}
	case over:
		return atom{box: stack(inside.base+1, text("╭"+span+"╮"), inside.box), class: large}
	}
	return atom{box: stack(inside.base, inside.box, text("╰"+span+"╯")), class: large}
}

// table sets rows of cells. On one line, commas part the cells and semicolons the rows.
func table(rows [][]atom, columns string, s style) atom {
	if len(rows) == 1 && len(rows[0]) == 1 {
		return rows[0][0]
	}
	gap := func(column int) box {
		switch {
		case column == 0 || columns == "rl" && column%2 == 1:
			return text("")
		case s.flat:
			return text(", ")
		}
		return text("  ")
	}
	var widths []int
	tall := false
	for _, row := range rows {
		widths = append(widths, make([]int, max(len(row)-len(widths), 0))...)
		for i, cell := range row {
			widths[i], tall = max(widths[i], cell.width), tall || len(cell.rows) > 1
		}
	}
	if columns == "rl" && len(widths) == 1 {
		columns = "l"
	}
	var all []box
	for n, row := range rows {
		var cells []box
		for i, cell := range row {
			if !s.flat {
				cell.box = cell.padded(widths[i], columns[i%len(columns)])
			}
			cells = append(cells, gap(i), cell.box)
		}
		if n > 0 && s.flat {
			all = append(all, text("; "))
		} else if n > 0 && tall {
			all = append(all, text(""))
		}
		all = append(all, beside(cells...))
	}
	if s.flat {
		return atom{box: beside(all...), compound: true}
	}
	var flush []string
	for _, b := range all {
		flush = append(flush, b.rows...)
	}
	return atom{box: lines((len(flush)-1)/2, flush), compound: true}
}
