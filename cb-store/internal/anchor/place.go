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
	if tiedAbove && tiedBelow {
		return fromAbove, fromAbove == fromBelow
	}
	// If the lines were unique they have been copied, and a lone landmark may have gone with the copy.
	if !hasAbove || !hasBelow || above.is >= below.is || slices.ContainsFunc(s.lines(), fingerprint.isLandmark) {
		return 0, false
	}
	return f.placeBetween(s, above, below, tiedAbove, tiedBelow)
}

// placeBetween tells equal lines apart in the gap between two landmarks, of which at most one is tied to them.
func (f *File) placeBetween(s Span, above, below pair, tiedAbove, tiedBelow bool) (line int, ok bool) {
	was, is := s.prints[above.was:below.was+1], f.prints[above.is:below.is+1]
	balanced := func(run []fingerprint) bool { return len(copies(was, run)) == len(copies(is, run)) }
	switch {
	case tiedAbove:
		line = above.project(s.first)
	case tiedBelow:
		line = below.project(s.first)
	case balanced(s.lines()):
		line = above.is + copies(is, s.lines())[slices.Index(copies(was, s.lines()), s.first-above.was)]
	}
	if line <= above.is || line+len(s.lines()) > below.is {
		return 0, false
	}
	// A tie could lead to a copy that was slipped in beside the landmark, but then there would be more copies, even of
	// the lines together with what lies on their far side.
	up, down := f.agreement(s, s.first-1, line-1, -1), f.agreement(s, s.end, line+len(s.lines()), +1)
	switch {
	case tiedAbove:
		return line, balanced(s.lines()) || balanced(s.prints[s.first:s.end+down])
	case tiedBelow:
		return line, balanced(s.lines()) || balanced(s.prints[s.first-up:s.end])
	}
	return line, up+down >= 2
}

// agreement counts the lines, up to reach, that are equal in both versions on a walk from a place in each.
func (f *File) agreement(s Span, was, is, step int) (n int) {
	for n < reach && was >= 0 && was < len(s.prints) && f.holds(is, s.prints[was:was+1]) {
		was, is, n = was+step, is+step, n+1
	}
	return n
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

// copies returns where a run of lines occurs.
func copies(in, run []fingerprint) (at []int) {
	for i := 0; i+len(run) <= len(in); i++ {
		if sameText(in[i:i+len(run)], run) {
			at = append(at, i)
		}
	}
	return at
}
