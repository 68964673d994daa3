package review

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// What a write can touch, besides a comment, which goes by its id.
const (
	touchedContent = ":content" // anything that submitting would publish
	touchedSummary = ":summary"
	touchedVerdict = ":verdict"
)

// errNeedsIdentity asks for a transaction to be run again once git has said which repository and change it is about.
var errNeedsIdentity = wire.Errorf(wire.Conflict, "the subject has not been identified")

// An edit is a transaction on one subject.
type edit struct {
	record.Tx
	api.Write
	now  time.Time
	rev  int64
	self *identity // nil until a draft has to be started

	review  string   // the one that was changed
	touched []string // what was changed in it
	emptied []string // drafts that may have nothing left
}

// edit runs f in a transaction. Only the write that starts a draft pays for a walk through the history.
func (s *Service) edit(ctx context.Context, w api.Write, self *identity, f func(*edit) error) error {
	w.Author = s.author(w.Author)
	err := s.update(func(tx record.Tx) error {
		e := &edit{Tx: tx, Write: w, now: s.now(), rev: tx.Rev() + 1, self: self}
		err := f(e)
		for _, draft := range e.emptied {
			tx.Prune(draft)
		}
		return err
	})
	if errors.Is(err, errNeedsIdentity) {
		if self, err = s.identify(ctx, w.Subject); err == nil {
			return s.edit(ctx, w, self, f)
		}
	} else if err == nil {
		s.git.Keep(w.Subject)
	}
	return err
}

// once makes a write safe to repeat. It gives the answer of an earlier write with the same id and parameters, and
// otherwise runs f and records its answer.
func once[P, R any](e *edit, params P, answer *R, f func() (R, error)) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return err
	}
	digest := sha256.Sum256(encoded)
	switch earlier := e.Tx.Write(e.ID); {
	case bytes.Equal(earlier.Digest, digest[:]):
		return json.Unmarshal([]byte(earlier.Answer), answer)
	case earlier.Digest != nil:
		return wire.Errorf(wire.Conflict, "the id %s was used for a different write; send this one with a new id", e.ID)
	}
	if *answer, err = f(); err != nil {
		return err
	}
	if encoded, err = json.Marshal(answer); err != nil {
		return err
	}
	e.Touch(e.review, e.rev, e.now)
	e.AddWrite(record.Write{
		Rev: e.rev, ID: e.ID, Digest: digest[:], Writer: e.Writer, Review: e.review, Touched: e.touched, Answer: string(encoded),
	})
	return nil
}

// write runs f as the write w, of which what is the substance. A repeat may come from another writer, at another rev.
func write[P any](ctx context.Context, s *Service, w api.Write, verb string, what P, f func(*edit) error) (done api.Written, err error) {
	if err := checkWrite(w); err != nil {
		return done, err
	}
	err = s.edit(ctx, w, nil, func(e *edit) error {
		return once(e, substance(w, verb, what), &done, func() (api.Written, error) {
			e.forget(w.Unsent)
			err := f(e)
			return e.written(), err
		})
	})
	return done, err
}

type essentials[P any] struct {
	Verb, Base, Head string
	What             P
}

func substance[P any](w api.Write, verb string, what P) essentials[P] {
	return essentials[P]{verb, w.Subject.Base.Commit, w.Subject.Head.Commit, what}
}

func (e *edit) written() api.Written { return api.Written{ID: e.ID, Review: e.review, Rev: e.rev} }

func (e *edit) touch(review string, what ...string) {
	e.review, e.touched = review, append(e.touched, what...)
}

// draft returns the subject's draft, which it starts if there is none.
func (e *edit) draft() (record.Review, error) {
	if draft := e.Draft(e.Subject); draft.Exists() {
		return draft, nil
	}
	if e.self == nil {
		return record.Review{}, errNeedsIdentity
	}
	draft := record.Review{Review: api.Review{ID: api.NewID(), Author: e.Author, Created: e.now}}
	e.settle(&draft)
	e.PutReview(draft)
	return draft, nil
}

// settle makes a review the draft of the subject.
func (e *edit) settle(r *record.Review) {
	r.Status, r.Rev, r.Updated = api.ReviewDraft, e.rev, e.now
	r.Base, r.Head, r.Home, r.Key = e.Subject.Base, e.Subject.Head, e.self.home, cmp.Or(e.self.key, r.Key)
	if r.Supersedes != "" {
		return
	}
	before := e.ReviewsOf(e.Subject)
	slices.Reverse(before)
	for _, other := range append(before, e.Rounds(r.Key, e.self.roots, maxRounds)...) {
		if other.Status == api.ReviewSubmitted && other.Audit() == r.Audit() {
			r.Supersedes = other.ID
			return
		}
	}
}

// forget deletes unsent text, if there is any with that key.
func (e *edit) forget(key string) {
	if key == "" {
		return
	}
	if u := e.Tx.Unsent(key); u.Key != "" {
		e.DeleteUnsent(u)
		e.emptied = append(e.emptied, u.Review)
	}
}

// fresh refuses a write if another writer has touched something in the subject's reviews since the write's rev. The
// draft that it meant may have been submitted or moved away by now.
func (e *edit) fresh(touched, what string) error {
	var reviews []string
	for _, r := range append(e.ReviewsOf(e.Subject), e.MovedFrom(e.Subject)...) {
		reviews = append(reviews, r.ID)
	}
	if len(reviews) > 0 && e.Overtaken(e.Write.Rev, e.Writer, touched, reviews...) {
		return stale(what)
	}
	return nil
}

func stale(what string) error {
	return wire.Errorf(wire.Conflict, "%s was changed by another window or command; look at it again, then repeat this", what)
}
