package canvas

import (
	"iter"

	"code-browser/lib/safetext"
)

// Pieces cuts s between glyphs into pieces of at most width cells, or of one glyph. It yields at least one.
func Pieces(s string, width int) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, used := 0, 0
		for at := 0; at < len(s); {
			g := safetext.Next(s[at:])
			if used += g.Width; used > width && at > start {
				if !yield(s[start:at]) {
					return
				}
				start, used = at, g.Width
			}
			at += g.Size
		}
		yield(s[start:])
	}
}
