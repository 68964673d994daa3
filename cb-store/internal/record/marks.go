package record

import (
	"code-browser/cb-store/internal/fold"
	"code-browser/lib/api"
)

// Marks returns the marks of some reviews, newest first.
func (tx Tx) Marks(reviews ...string) (marks []fold.Mark) {
	for scan := range tx.Rows(`SELECT path, viewed, old_mode, old_blob, new_mode, new_blob, base_commit, head_commit
		FROM marks WHERE review IN (SELECT value FROM json_each(?)) ORDER BY rev DESC`, list(reviews)) {
		var m fold.Mark
		scan(&m.Path, &m.Viewed, &m.OldMode, &m.OldBlob, &m.NewMode, &m.NewBlob, &m.Base, &m.Head)
		marks = append(marks, m)
	}
	return marks
}

// PutMark replaces a draft's mark on a file.
func (tx Tx) PutMark(draft string, m fold.Mark, rev int64) {
	tx.Exec(`REPLACE INTO marks (review, path, viewed, old_mode, old_blob, new_mode, new_blob, base_commit, head_commit, rev)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`, draft, m.Path, m.Viewed, m.OldMode, m.OldBlob, m.NewMode, m.NewBlob, m.Base, m.Head, rev)
}

// DeleteMark deletes a draft's mark on a file.
func (tx Tx) DeleteMark(draft string, path api.Path) {
	tx.Exec(`DELETE FROM marks WHERE review = ? AND path = ?`, draft, path)
}

// Unsent is a row of unsent. Its anchor, placement and origin are those of the row of threads that Place names.
type Unsent struct {
	api.Unsent
	Review, Place string
}

func (tx Tx) unsent(where string, args ...any) (rows []Unsent) {
	for scan := range tx.Rows(`SELECT key, review, purpose, coalesce(place, ''), target, flag, rev, updated, body, suggestion
		FROM unsent WHERE `+where, args...) {
		var u Unsent
		scan(&u.Key, &u.Review, &u.Purpose, &u.Place, &u.Target, &u.Flag, &u.Rev, &u.Updated, &u.Body, &u.Suggestion)
		rows = append(rows, u)
	}
	return rows
}

// Unsent returns the zero Unsent if there is none with that key.
func (tx Tx) Unsent(key string) Unsent { return first(tx.unsent(`key = ?`, key)) }

// UnsentOf returns a draft's unsent text, oldest first.
func (tx Tx) UnsentOf(draft string) []Unsent { return tx.unsent(`review = ? ORDER BY rowid`, draft) }

// PutUnsent inserts unsent text, or replaces its row.
func (tx Tx) PutUnsent(u Unsent) {
	tx.Exec(`INSERT INTO unsent (key, review, purpose, place, target, flag, rev, updated, body, suggestion)
		VALUES (?1, ?2, ?3, nullif(?4, ''), ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT (key) DO UPDATE
		SET (review, purpose, place, target, flag, rev, updated, body, suggestion) = (?2, ?3, nullif(?4, ''), ?5, ?6, ?7, ?8, ?9, ?10)`,
		u.Key, u.Review, u.Purpose, u.Place, u.Target, u.Flag, u.Rev, u.Updated, u.Body, u.Suggestion)
}

// DeleteUnsent deletes unsent text and its place.
func (tx Tx) DeleteUnsent(u Unsent) {
	tx.Exec(`DELETE FROM unsent WHERE key = ?`, u.Key)
	tx.DeleteThread(u.Place)
}

// PassUnsent hands one review's unsent text, and its places, to another.
func (tx Tx) PassUnsent(from, to string) {
	tx.Exec(`UPDATE threads SET review = ? WHERE id IN (SELECT place FROM unsent WHERE review = ?)`, to, from)
	tx.Exec(`UPDATE unsent SET review = ? WHERE review = ?`, to, from)
}

// Resume returns a review's tabs.
func (tx Tx) Resume(review string) (r api.Resume) {
	for scan := range tx.Rows(`SELECT is_current, path, side, line, col FROM tabs WHERE review = ? ORDER BY position`, review) {
		var tab api.Tab
		var current bool
		if scan(&current, &tab.Path, &tab.Side, &tab.Line, &tab.Column); current {
			r.Current = len(r.Tabs)
		}
		r.Tabs = append(r.Tabs, tab)
	}
	return r
}

// PutResume replaces a review's tabs.
func (tx Tx) PutResume(review string, r api.Resume) {
	tx.Exec(`DELETE FROM tabs WHERE review = ?`, review)
	for i, tab := range r.Tabs {
		tx.Exec(`INSERT INTO tabs (review, position, is_current, path, side, line, col) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			review, i, i == r.Current, tab.Path, tab.Side, tab.Line, tab.Column)
	}
}
