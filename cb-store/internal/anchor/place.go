package anchor

import "slices"

// reach is how near a landmark must have been to vouch for lines that no longer adjoin it.
const reach = 4

// A pair is where a line that is a landmark in both versions was, and where it is.
type pair struct{ was, is int }

// Place returns the line of f at which the span's lines now start. It reports false if any of them has changed, or if
// they cannot be told from a copy.
//
// Lines are mapped by landmarks and not by a diff. A diff must choose among equal lines and does not say when it has
// guessed, and it needs the whole of the old file.
func (f *File) Place(s Span) (line int, ok bool) {
	above, hasAbove := f.shared(s, s.first-1, -1)
	below, hasBelow := f.shared(s, s.end, +1)
	// A side ties the lines to its landmark when nothing from the one to the other has changed.
	fromAbove, fromBelow := above.project(s.first), below.project(s.first)
	tiedAbove := hasAbove && f.holds(above.is, s.prints[above.was:s.end])
	tiedBelow := hasBelow && f.holds(fromBelow, s.prints[s.first:below.was+1])

	if own := f.sharedWithin(s); len(own) > 0 {
		line = own[0].project(s.first)
		// One line that turns up among strangers may have been deleted here and written anew there.
		vouched := len(own) > 1 || tiedAbove || tiedBelow ||
			hasAbove && hasBelow && above.is < line && line < below.is && min(s.first-above.was, below.was-s.end+1) <= reach
		return line, vouched && f.holds(line, s.lines())
	}
	switch {
	case tiedAbove && tiedBelow:
		return fromAbove, fromAbove == fromBelow
	case !hasAbove || !hasBelow || !tiedAbove && !tiedBelow:
		return 0, false
	// Lines that were unique have been copied, and the one landmark may have gone with the copy.
	case slices.ContainsFunc(s.lines(), fingerprint.isLandmark):
		return 0, false
	case tiedAbove:
		line = fromAbove
	default:
		line = fromBelow
	}
	// One tie could lead to a copy that was slipped in beside the landmark, but then there would be more copies.
	was, is := s.prints[above.was:below.was], f.prints[above.is:max(above.is, below.is)]
	return line, above.is < line && line < below.is && copies(was, s.lines()) == copies(is, s.lines())
}

func (s Span) lines() []fingerprint { return s.prints[s.first:s.end] }

// project returns where an old line would be if it had kept its distance from the landmark.
func (p pair) project(was int) int { return p.is + was - p.was }

// shared walks from a place in the span's surroundings to the first landmark that f has too.
func (f *File) shared(s Span, from, step int) (pair, bool) {
	for i := from; i >= 0 && i < len(s.prints); i += step {
		if is, ok := f.landmarks[s.prints[i]]; ok {
			return pair{i, is}, true
		}
	}
	return pair{}, false
}

// sharedWithin returns the landmarks among the span's own lines that f has too.
func (f *File) sharedWithin(s Span) (own []pair) {
	for i, p := range s.lines() {
		if is, ok := f.landmarks[p]; ok {
			own = append(own, pair{s.first + i, is})
		}
	}
	return own
}

func (f *File) holds(line int, lines []fingerprint) bool {
	return line >= 0 && line+len(lines) <= len(f.prints) && sameText(f.prints[line:line+len(lines)], lines)
}

func copies(in, lines []fingerprint) (n int) {
	for i := 0; i+len(lines) <= len(in); i++ {
		if sameText(in[i:i+len(lines)], lines) {
			n++
		}
	}
	return n
}
