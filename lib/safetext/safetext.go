// Package safetext makes foreign text safe to put on a terminal.
//
// Files, paths, refs, commit messages and logs all pass through Next, which swaps whatever would act on the terminal,
// reorder the text or take no room for a stand-in that can be seen: ^[ for an escape, <U+202E> for a bidi override,
// <E9> for a byte that is not UTF-8.
package safetext

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// maxCluster bounds the bytes drawn in one cell. The combining marks past it get stand-ins.
const maxCluster = 32

const emojiStyle = '\uFE0F'

// A Glyph is what the start of some text looks like on a terminal.
type Glyph struct {
	Text    string // safe to write
	Size    int    // how many bytes of the source it stands for
	Width   int    // in cells; at least 1
	StandIn bool   // Text is printable ASCII that names what the source holds
}

// Next returns the first glyph of s, which must not be empty. Tabs and newlines get stand-ins too, so a caller that
// gives them a meaning looks for them first.
func Next(s string) Glyph {
	if c := s[0]; c >= ' ' && c < 0x7f && (len(s) == 1 || s[1] < utf8.RuneSelf) {
		return Glyph{Text: s[:1], Size: 1, Width: 1}
	}
	first, size := utf8.DecodeRuneInString(s)
	switch {
	case first == utf8.RuneError && size == 1:
		return standIn(fmt.Sprintf("<%02X>", s[0]), 1)
	case first < ' ' || first == 0x7f:
		return standIn("^"+string(first^0x40), 1)
	case !hidden(first):
		if cluster, width := visibleCluster(s, first, size); width > 0 {
			return Glyph{Text: cluster, Size: len(cluster), Width: width}
		}
	}
	return standIn(fmt.Sprintf("<U+%04X>", first), size)
}

func standIn(text string, size int) Glyph {
	return Glyph{Text: text, Size: size, Width: len(text), StandIn: true}
}

// visibleCluster returns the grapheme cluster that starts s, cut short before anything hidden in it.
func visibleCluster(s string, first rune, size int) (cluster string, width int) {
	cluster, _, width, _ = uniseg.FirstGraphemeClusterInString(s[:min(len(s), maxCluster)], -1)
	for i, r := range cluster[size:] {
		// One selector straight after a symbol is how emoji are written. Runs of them can smuggle data.
		emoji := r == emojiStyle && i == 0 && first >= utf8.RuneSelf && !unicode.IsLetter(first)
		if r == utf8.RuneError || hidden(r) && !emoji {
			cluster = cluster[:size+i]
			return cluster, uniseg.StringWidth(cluster)
		}
	}
	return cluster, width
}

// hidden reports whether r is a control, a formatting character, or something else that leaves no mark. Spaces other
// than U+0020 and the full-width one count, because they pass for a plain space and are not one to a compiler.
func hidden(r rune) bool {
	return r != ' ' && r != '\u3000' && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Z, unicode.Variation_Selector,
		unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point)
}

// Line returns s as one line that is safe to write to a terminal.
func Line(s string) string {
	var safe strings.Builder
	safe.Grow(len(s))
	for s != "" {
		glyph := Next(s)
		safe.WriteString(glyph.Text)
		s = s[glyph.Size:]
	}
	return safe.String()
}

// Block is like Line, but keeps newlines and tabs.
func Block(s string) string {
	var safe strings.Builder
	for {
		end := strings.IndexAny(s, "\n\t")
		if end < 0 {
			return safe.String() + Line(s)
		}
		safe.WriteString(Line(s[:end]) + s[end:end+1])
		s = s[end+1:]
	}
}

// Width returns how many cells Line(s) takes.
func Width(s string) (width int) {
	for s != "" {
		glyph := Next(s)
		width += glyph.Width
		s = s[glyph.Size:]
	}
	return width
}
