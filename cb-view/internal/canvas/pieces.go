package canvas

import (
	"cmp"
	"iter"

	"code-browser/lib/safetext"
)

// Pieces cuts s into pieces of at most width cells, or of one glyph, that together are all of it. It cuts after a space
// if there is one in the second half of a piece, and yields at least one.
func Pieces(s string, width int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s; ; {
			end := firstPiece(rest, width)
			if !yield(rest[:end]) || end == len(rest) {
				return
			}
			rest = rest[end:]
		}
	}
}

func firstPiece(s string, width int) (end int) {
	for used, spaced := 0, 0; end < len(s); {
		g := safetext.Next(s[end:])
		if used += g.Width; used > width && end > 0 {
			return cmp.Or(spaced, end)
		}
		if end += g.Size; g.Text == " " && used > width/2 {
			spaced = end
		}
	}
	return end
}
