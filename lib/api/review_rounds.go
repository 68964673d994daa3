package api

// PartKind says how a part of a change was picked.
type PartKind string

// The kinds of part.
const (
	PartSince  PartKind = "since"  // what the author has done since a review; its head is the subject's
	PartCommit PartKind = "commit" // one commit
)

// A Part is two commits that show some of a change. The review stays that of the whole change, but the store takes and
// gives anchors and viewed marks as they are in the part.
type Part struct {
	Kind PartKind `json:"kind"`
	Base Revision `json:"base"`
	Head Revision `json:"head"`
}

// Shown returns the subject's part as a subject of its own, or the subject if it has none.
func (s Subject) Shown() Subject {
	if s.Part.Kind == "" {
		return s
	}
	return Subject{Repo: s.Repo, Base: s.Part.Base, Head: s.Part.Head}
}

// Whole returns the subject without its part.
func (s Subject) Whole() Subject {
	s.Part = Part{}
	return s
}
