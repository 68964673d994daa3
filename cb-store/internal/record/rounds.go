package record

import (
	"time"

	"code-browser/cb-store/internal/fold"
)

// PartMarks returns the marks that some reviews have on files in parts of their changes, newest first. They go by
// content and name no commit, so that a commit that is rebased keeps them.
func (tx Tx) PartMarks(reviews ...string) (marks []fold.Mark) {
	for scan := range tx.Rows(`SELECT path, viewed, old_mode, old_blob, new_mode, new_blob
		FROM part_marks WHERE review IN (SELECT value FROM json_each(?)) ORDER BY rev DESC`, list(reviews)) {
		var m fold.Mark
		scan(&m.Path, &m.Viewed, &m.OldMode, &m.OldBlob, &m.NewMode, &m.NewBlob)
		marks = append(marks, m)
	}
	return marks
}

// PutPartMark replaces a draft's mark on one change to a file.
func (tx Tx) PutPartMark(draft string, m fold.Mark, rev int64) {
	tx.Exec(`REPLACE INTO part_marks (review, path, old_mode, old_blob, new_mode, new_blob, viewed, rev) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
		draft, m.Path, m.OldMode, m.OldBlob, m.NewMode, m.NewBlob, m.Viewed, rev)
}

// DeletePartMark deletes such a mark.
func (tx Tx) DeletePartMark(draft string, m fold.Mark) {
	tx.Exec(`DELETE FROM part_marks WHERE (review, path, old_mode, old_blob, new_mode, new_blob) = (?, ?, ?, ?, ?, ?)`,
		draft, m.Path, m.OldMode, m.OldBlob, m.NewMode, m.NewBlob)
}

// A Departure is a subject that a draft was moved away from.
type Departure struct {
	Base, Head string
	Moved      time.Time
}

// Departures returns a review's, oldest first.
func (tx Tx) Departures(review string) (all []Departure) {
	for scan := range tx.Rows(`SELECT base_commit, head_commit, moved FROM moves WHERE review = ? ORDER BY rowid`, review) {
		var d Departure
		scan(&d.Base, &d.Head, &d.Moved)
		all = append(all, d)
	}
	return all
}

// AdoptLoose gives a draft the entries on another review's threads that belong to no draft.
func (tx Tx) AdoptLoose(review, draft string) {
	tx.Exec(`UPDATE entries SET review = ? WHERE +review IS NULL AND posted IS NULL
		AND thread IN (SELECT id FROM threads WHERE review = ?)`, draft, review)
}
