// Package words finds what changed inside changed lines: which old line a new one replaces, and which words differ.
package words

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

const (
	// maxTokens bounds the comparison, which is quadratic at worst. Between a first and a last difference that are
	// further apart, everything is emphasised.
	maxTokens = 1000
	// reach is how many bytes a token may run in each direction, so that a megabyte of base64 is not one word.
	reach = 256
	// minCommon is the share of their text that two lines must have in common to read as an edit. Below it the line
	// was rewritten, and emphasis would be noise.
	minCommon = 0.4
)

// A Range is the bytes from Start up to End.
type Range struct{ Start, End int }

// A Kind is a class of characters that run together into a token.
type Kind int

// The kinds. Each character of kind Other is a token by itself.
const (
	Other Kind = iota
	Word
	Space
)

// KindOf classifies r. Scripts that are written without spaces are taken a character at a time.
func KindOf(r rune) Kind {
	switch {
	case r == ' ' || r == '\t':
		return Space
	case r >= 0x2e80 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana):
		return Other
	case r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return Word
	}
	return Other
}

// Around returns the token of s that holds the byte at offset, and its kind.
func Around(s string, offset int) (Range, Kind) {
	for back := 0; back < utf8.UTFMax-1 && offset > 0 && offset < len(s) && !utf8.RuneStart(s[offset]); back++ {
		offset--
	}
	r, size := utf8.DecodeRuneInString(s[offset:])
	kind := KindOf(r)
	if kind == Other {
		return Range{offset, offset + size}, kind
	}
	same := func(r rune) bool { return KindOf(r) == kind }
	from, to := max(offset-reach, 0), min(offset+reach, len(s))
	return Range{from + len(strings.TrimRightFunc(s[from:offset], same)), to - len(strings.TrimLeftFunc(s[offset:to], same))}, kind
}

func tokens(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for s != "" {
			token, _ := Around(s, 0)
			if !yield(s[:token.End]) {
				return
			}
			s = s[token.End:]
		}
	}
}

// Diff returns the parts of before and after that differ, or nothing if they have too little in common.
func Diff(before, after string) (removed, added []Range) {
	start, tail := commonEnds(before, after)
	oldPart, newPart := Range{start, len(before) - tail}, Range{start, len(after) - tail}
	removed, added, ok := diffTokens(before, after, oldPart, newPart)
	if !ok {
		return extend(nil, before, oldPart), extend(nil, after, newPart)
	}
	changed := 0
	for _, r := range removed {
		changed += ink(before[r.Start:r.End])
	}
	for _, r := range added {
		changed += ink(after[r.Start:r.End])
	}
	// A line that only gained or only lost words is an edit however much it grew, unless it was or is blank.
	total := ink(before) + ink(after)
	if changed > 0 && changed == total || len(removed) > 0 && len(added) > 0 && float64(changed) > (1-minCommon)*float64(total) {
		return nil, nil
	}
	return removed, added
}

// ink counts the bytes that are not blank.
func ink(s string) int { return len(s) - strings.Count(s, " ") - strings.Count(s, "\t") }

// commonEnds returns how many bytes a and b share at the start and, after that, at the end. It splits no word, but
// does split blanks, so that of a deeper indent only the new part stands out.
func commonEnds(a, b string) (head, tail int) {
	shortest := min(len(a), len(b))
	for head < shortest && a[head] == b[head] {
		head++
	}
	for _, s := range [...]string{a, b} {
		if token, kind := Around(s, head); head < len(s) && kind != Space {
			head = token.Start
		}
	}
	for tail < shortest-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for _, s := range [...]string{a, b} {
		if end := len(s) - tail; end > head {
			if token, kind := Around(s, end-1); token.End > end && kind != Space {
				tail = len(s) - token.End
			}
		}
	}
	return head, tail
}

// diffTokens compares a part of each line. It fails if either has too many tokens.
func diffTokens(before, after string, oldPart, newPart Range) (removed, added []Range, ok bool) {
	// The library compares runes, so each distinct token is given one.
	ids, names := map[string]rune{}, []string{}
	encode := func(s string) (encoded []rune) {
		for token := range tokens(s) {
			if len(encoded) > maxTokens {
				break
			}
			if _, known := ids[token]; !known {
				ids[token], names = rune(len(names)), append(names, token)
			}
			encoded = append(encoded, ids[token])
		}
		return encoded
	}
	a, b := encode(before[oldPart.Start:oldPart.End]), encode(after[newPart.Start:newPart.End])
	if len(a) > maxTokens || len(b) > maxTokens {
		return nil, nil, false
	}
	differ := diffmatchpatch.New()
	differ.DiffTimeout = 0
	oldAt, newAt := oldPart.Start, newPart.Start
	for _, edit := range differ.DiffMainRunes(a, b, false) {
		size := 0
		for _, id := range edit.Text {
			size += len(names[id])
		}
		switch edit.Type {
		case diffmatchpatch.DiffDelete:
			removed, oldAt = extend(removed, before, Range{oldAt, oldAt + size}), oldAt+size
		case diffmatchpatch.DiffInsert:
			added, newAt = extend(added, after, Range{newAt, newAt + size}), newAt+size
		default:
			oldAt, newAt = oldAt+size, newAt+size
		}
	}
	return removed, added, true
}

// extend adds r to ranges. A single space between two changes joins them, which reads better than confetti.
func extend(ranges []Range, s string, r Range) []Range {
	last := len(ranges) - 1
	switch {
	case r.Start == r.End:
	case last >= 0 && (ranges[last].End == r.Start || s[ranges[last].End:r.Start] == " "):
		ranges[last].End = r.End
	default:
		ranges = append(ranges, r)
	}
	return ranges
}
