package workspace

import (
	"slices"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/api"
)

// The shelf drops its oldest documents when it has more than this many, or this many bytes.
const (
	maxShelved      = 16
	maxShelvedBytes = 32 << 20
)

// A shelf keeps the documents read lately, and what the user did with every file. The zero value is empty.
type shelf struct {
	books    []*book // the latest last
	left     map[api.Path]intent.Place
	insisted map[api.Path]bool
}

// A book is a document and what has been fetched about it.
type book struct {
	*doc.Doc
	how      source.Reading
	coloured map[block]bool
	blames   [2][]api.Blame
	// blameErr stops further tries at this document.
	blameErr error
}

func (s *shelf) find(path api.Path, how source.Reading) *book {
	i := slices.IndexFunc(s.books, func(b *book) bool { return b.Path == path && b.how == how })
	if i < 0 {
		return nil
	}
	return s.books[i]
}

func (s *shelf) put(d *doc.Doc, how source.Reading) *book {
	b := &book{Doc: d, how: how, coloured: map[block]bool{}}
	s.forget(d.Path)
	s.books = append(s.books, b)
	size := 0
	for i, other := range slices.Backward(s.books) {
		if size += other.Size(); other != b && (size > maxShelvedBytes || len(s.books)-i > maxShelved) {
			s.books = slices.Delete(s.books, 0, i+1)
			break
		}
	}
	return b
}

func (s *shelf) forget(path api.Path) {
	s.books = slices.DeleteFunc(s.books, func(b *book) bool { return b.Path == path })
}

// leave remembers where the user was in a file.
func (s *shelf) leave(place intent.Place) {
	if s.left == nil {
		s.left = map[api.Path]intent.Place{}
	}
	s.left[place.Path] = place
}

func (s *shelf) insist(path api.Path) {
	if s.insisted == nil {
		s.insisted = map[api.Path]bool{}
	}
	s.insisted[path] = true
}
