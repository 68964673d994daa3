// Package record reads and writes the store's rows. It holds the SQL, and makes no decisions.
package record

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"code-browser/cb-store/internal/database"
	"code-browser/lib/api"
)

// A Tx is a transaction on the store's tables.
type Tx struct{ *database.Tx }

// A Review is a row of reviews. Its Counts are not stored.
type Review struct {
	api.Review
	Home
	Key string
}

// A Home says which repository a review was written in.
type Home struct {
	Root string
	// Shallow is set if Root is only where a shallow clone's history was cut off.
	Shallow  bool
	Location api.Path
}

// Exists reports whether the review was found.
func (r Review) Exists() bool { return r.ID != "" }

// At reports whether the review is of a subject.
func (r Review) At(s api.Subject) bool {
	return r.Base.Commit == s.Base.Commit && r.Head.Commit == s.Head.Commit
}

func (tx Tx) reviews(where string, args ...any) (reviews []Review) {
	const columns = `SELECT id, status, rev, root, shallow, location, change_key, coalesce(supersedes, ''), base_commit, base_label,
		head_commit, head_label, author, verdict, created, updated, submitted, generated_by, summary FROM reviews WHERE `
	for scan := range tx.Rows(columns+where, args...) {
		var r Review
		scan(&r.ID, &r.Status, &r.Rev, &r.Root, &r.Shallow, &r.Location, &r.Key, &r.Supersedes, &r.Base.Commit, &r.Base.Label,
			&r.Head.Commit, &r.Head.Label, &r.Author, &r.Verdict, &r.Created, &r.Updated, &r.Submitted, &r.GeneratedBy, &r.Summary)
		reviews = append(reviews, r)
	}
	return reviews
}

// Review returns the zero Review if there is none with that id.
func (tx Tx) Review(id string) Review { return first(tx.reviews(`id = ?`, id)) }

// Draft returns the zero Review if the subject has no draft.
func (tx Tx) Draft(s api.Subject) Review {
	return first(tx.reviews(`head_commit = ? AND base_commit = ? AND status = 'draft'`, s.Head.Commit, s.Base.Commit))
}

// ReviewsOf returns a subject's submitted reviews, oldest first, and then its draft.
func (tx Tx) ReviewsOf(s api.Subject) []Review {
	return tx.reviews(`head_commit = ? AND base_commit = ? AND status <> 'discarded' ORDER BY submitted NULLS LAST, rev`,
		s.Head.Commit, s.Base.Commit)
}

// ReviewsIn returns all the reviews that have one of some roots.
func (tx Tx) ReviewsIn(roots []string) []Review {
	return tx.reviews(`root IN (SELECT value FROM json_each(?))`, list(roots))
}

// Drafts returns the drafts of every repository.
func (tx Tx) Drafts() []Review { return tx.reviews(`status = 'draft'`) }

// Rounds returns the newest reviews of a change that have one of some roots, drafts first and no discarded ones.
func (tx Tx) Rounds(key string, roots []string, limit int) []Review {
	return tx.reviews(`change_key = ? AND change_key <> '' AND root IN (SELECT value FROM json_each(?)) AND status <> 'discarded'
		ORDER BY status <> 'draft', rev DESC LIMIT ?`, key, list(roots), limit)
}

// Homes returns the distinct homes of all reviews.
func (tx Tx) Homes() []Home { return tx.homes(`true`) }

// HomesOf returns the distinct homes of the reviews that have a change key.
func (tx Tx) HomesOf(key string) []Home { return tx.homes(`change_key = ?`, key) }

func (tx Tx) homes(where string, args ...any) (homes []Home) {
	for scan := range tx.Rows(`SELECT DISTINCT root, shallow, location FROM reviews WHERE `+where, args...) {
		var h Home
		scan(&h.Root, &h.Shallow, &h.Location)
		homes = append(homes, h)
	}
	return homes
}

// Newest returns the reviews with a root that were written last.
func (tx Tx) Newest(root string, limit int) []Review {
	return tx.reviews(`root = ? ORDER BY rev DESC LIMIT ?`, root, limit)
}

// PutReview inserts a review, or replaces its row.
func (tx Tx) PutReview(r Review) {
	tx.Exec(`INSERT INTO reviews (id, status, rev, root, shallow, location, change_key, supersedes, base_commit, base_label,
			head_commit, head_label, author, verdict, created, updated, submitted, generated_by, summary)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, ''), ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19)
		ON CONFLICT (id) DO UPDATE SET (status, rev, root, shallow, location, change_key, supersedes, base_commit, base_label,
			head_commit, head_label, author, verdict, updated, submitted, generated_by, summary)
		= (?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, ''), ?9, ?10, ?11, ?12, ?13, ?14, ?16, ?17, ?18, ?19)`,
		r.ID, r.Status, r.Rev, r.Root, r.Shallow, r.Location, r.Key, r.Supersedes, r.Base.Commit, r.Base.Label,
		r.Head.Commit, r.Head.Label, r.Author, r.Verdict, r.Created, r.Updated, r.Submitted, r.GeneratedBy, r.Summary)
}

// Touch records a write to a review.
func (tx Tx) Touch(review string, rev int64, now time.Time) {
	tx.Exec(`UPDATE reviews SET rev = ?, updated = ? WHERE id = ?`, rev, now, review)
}

// Prune deletes a draft that holds nothing.
func (tx Tx) Prune(review string) {
	tx.Exec(`DELETE FROM reviews WHERE id = ?1 AND status = 'draft' AND summary = '' AND verdict = ''
		AND NOT EXISTS (SELECT 1 FROM entries WHERE review = ?1) AND NOT EXISTS (SELECT 1 FROM threads WHERE review = ?1)
		AND NOT EXISTS (SELECT 1 FROM citations WHERE review = ?1)
		AND NOT EXISTS (SELECT 1 FROM unsent WHERE review = ?1) AND NOT EXISTS (SELECT 1 FROM marks WHERE review = ?1)
		AND NOT EXISTS (SELECT 1 FROM part_marks WHERE review = ?1)`, review)
}

// Absorb hands everything that hangs from one draft to another, and deletes the first. Where both have marked a file,
// the first's mark is kept; where both have tabs, the second's are.
func (tx Tx) Absorb(from, into string) {
	for _, table := range []string{"threads", "entries", "unsent", "moves"} {
		tx.Exec(`UPDATE `+table+` SET review = ? WHERE review = ?`, into, from)
	}
	for _, table := range []string{"marks", "part_marks"} {
		tx.Exec(`UPDATE OR REPLACE `+table+` SET review = ? WHERE review = ?`, into, from)
	}
	tx.Exec(`UPDATE OR IGNORE citations SET review = ? WHERE review = ?`, into, from) // a run that both cite is kept once
	if len(tx.Resume(into).Tabs) == 0 {
		tx.PutResume(into, tx.Resume(from))
	}
	tx.Exec(`DELETE FROM reviews WHERE id = ?`, from)
}

// NoteMove records that a draft is leaving the subject that it is at.
func (tx Tx) NoteMove(r Review, now time.Time) {
	tx.Exec(`INSERT INTO moves (review, base_commit, head_commit, moved) VALUES (?, ?, ?, ?)`, r.ID, r.Base.Commit, r.Head.Commit, now)
}

// MovedFrom returns the reviews that were once drafts of a subject.
func (tx Tx) MovedFrom(s api.Subject) []Review {
	return tx.reviews(`id IN (SELECT review FROM moves WHERE head_commit = ? AND base_commit = ?)`, s.Head.Commit, s.Base.Commit)
}

// Counts returns the counts that need no folding, with every thread taken to be open.
func (tx Tx) Counts(review string) (c api.ReviewCounts) {
	for scan := range tx.Rows(`SELECT
		(SELECT count(*) FROM threads WHERE review = ?1) - (SELECT count(place) FROM unsent WHERE review = ?1),
		(SELECT count(*) FROM marks WHERE review = ?1 AND viewed), (SELECT count(*) FROM unsent WHERE review = ?1),
		(SELECT count(*) FROM citations WHERE review = ?1)`, review) {
		scan(&c.Threads, &c.Viewed, &c.Unsent, &c.Runs)
	}
	c.Open = c.Threads
	return c
}

// A Write is a row of writes: the record that makes a write safe to repeat, and a stale one possible to refuse.
type Write struct {
	Rev    int64
	ID     string
	Digest []byte
	Writer string
	Review string
	// Touched names what was changed, in words without spaces.
	Touched []string
	// Answer is the result that was sent, as JSON.
	Answer string
}

// Rev returns that of the last write.
func (tx Tx) Rev() int64 {
	return database.Value[int64](tx.Tx, `SELECT coalesce(max(rev), 0) FROM writes`)
}

// Write returns the digest and the answer of an earlier write. They are empty if there was none.
func (tx Tx) Write(id string) (w Write) {
	for scan := range tx.Rows(`SELECT digest, answer FROM writes WHERE id = ?`, id) {
		scan(&w.Digest, &w.Answer)
	}
	return w
}

// AddWrite records a write.
func (tx Tx) AddWrite(w Write) {
	tx.Exec(`INSERT INTO writes (rev, id, digest, writer, review, touched, answer) VALUES (?, ?, ?, ?, ?, ?, ?)`,
		w.Rev, w.ID, w.Digest, cmp.Or(w.Writer, w.ID), w.Review, strings.Join(w.Touched, " "), w.Answer)
}

// Overtaken reports whether a writer other than the given one has touched something after a rev. With reviews, only
// writes to those count.
func (tx Tx) Overtaken(rev int64, writer, touched string, reviews ...string) bool {
	return database.Value[bool](tx.Tx, `SELECT 1 FROM writes WHERE rev > ?1 AND writer <> ?2 AND instr(' ' || touched || ' ', ?3)
		AND (?4 = 'null' OR review IN (SELECT value FROM json_each(?4))) LIMIT 1`, rev, writer, " "+touched+" ", list(reviews))
}

func first[T any](rows []T) (row T) {
	if len(rows) > 0 {
		return rows[0]
	}
	return row
}

// list makes one parameter of many values, for json_each.
func list(values []string) string {
	encoded, _ := json.Marshal(values) // strings always can be
	return string(encoded)
}
