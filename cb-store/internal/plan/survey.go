package plan

import (
	"maps"
	"slices"
	"strings"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/wire"
)

// batchNote is the body of a batch until it is submitted, and batchMark tells it from a review begun in a browser.
const batchNote = "cb is still sending this review."

var batchMark = remote.Mark{Digest: "sending"}

// A survey is what a snapshot says about earlier exports.
type survey struct {
	// published holds the digest of each item that is there, or has been.
	published map[string]string
	// batch is cb's own review that is not submitted yet, if it has one, and staged holds its comments by their keys.
	batch  *remote.Comment
	staged map[string]remote.Comment
	// copies holds the Refs of the batch's comments that repeat another, or something that is published.
	copies []string
	// homes holds the thread that each item is in, and threads holds each thread by its Ref.
	homes, threads map[string]*remote.Thread
	reviews        map[string]bool
	// foreign is set if the user has written in an unsubmitted review on the forge itself.
	foreign bool
}

func (in Input) survey() survey {
	s := survey{
		published: map[string]string{}, staged: map[string]remote.Comment{},
		homes: map[string]*remote.Thread{}, threads: map[string]*remote.Thread{}, reviews: map[string]bool{},
	}
	maps.Copy(s.published, in.Links)
	public := map[string]bool{}
	for c := range in.Snapshot.Published {
		public[c.Ref] = true
		for _, mark := range c.Marker {
			s.published[mark.Key] = mark.Digest
		}
	}
	for i, review := range in.Snapshot.Reviews {
		if s.reviews[review.Ref] = true; review.Pending && review.Mine {
			s.batch = &in.Snapshot.Reviews[i]
			s.foreign = !slices.Equal(review.Marker, remote.Marker{batchMark}) || strings.TrimSpace(review.Body) != batchNote
		}
	}
	for i := range in.Snapshot.Threads {
		t := &in.Snapshot.Threads[i]
		s.threads[t.Ref] = t
		for _, c := range t.Messages {
			// The threads of a batch that was discarded linger for a while, and count for nothing.
			inBatch := s.batch != nil && c.Review == s.batch.Ref && !public[c.Ref]
			switch marker := c.Vouched(); {
			case inBatch && len(marker) != 1:
				s.foreign = true
			case inBatch && (s.isPublished(marker[0].Key) || s.isStaged(marker[0].Key)):
				s.copies = append(s.copies, c.Ref)
			case inBatch:
				s.staged[marker[0].Key], s.homes[marker[0].Key] = c, t
			case public[c.Ref] && len(marker) == 1:
				s.homes[marker[0].Key] = t
			}
		}
	}
	return s
}

func (s survey) isPublished(key string) bool { _, ok := s.published[key]; return ok }
func (s survey) isStaged(key string) bool    { _, ok := s.staged[key]; return ok }

// home returns the thread that something belongs in, or nil if there is none yet.
func (s survey) home(t Thread) *remote.Thread {
	if t.Ref != "" {
		return s.threads[t.Ref]
	}
	return s.homes[t.Follows]
}

// stale reports whether the batch is about another head, or holds anything but what would be sent now.
func (s survey) stale(head string, parts []part) bool {
	current := 0
	for _, p := range parts {
		if c, ok := s.staged[p.Mark.Key]; ok && c.Marker[0] == p.Mark {
			current++
		}
	}
	return s.batch != nil && !s.foreign && (s.batch.Commit != head || current < len(s.staged))
}

// forgetBatch makes the survey what it will be once the batch has been discarded.
func (s *survey) forgetBatch() {
	for key := range s.staged {
		delete(s.homes, key)
	}
	delete(s.reviews, s.batch.Ref)
	s.batch, s.staged, s.copies = nil, nil, nil
}

func (in Input) errForeign() error {
	return wire.Errorf(wire.Conflict, "you have begun a review of %s on %s itself, and it allows one at a time; submit or discard that one there, then export again",
		in.At.Destination().Short, in.At.Name)
}
