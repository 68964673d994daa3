package record

import (
	"time"

	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/plan"
	"code-browser/cb-store/internal/remote"
)

// An Answer is a reply to a remote thread, or a wish to resolve or reopen it. A reply stays once it has been sent.
type Answer struct {
	fold.Entry
	Destination string
}

func (tx Tx) answers(where, arg string) (answers []Answer) {
	for scan := range tx.Rows(`SELECT id, destination, thread, kind, author, created, content FROM answers WHERE `+where+` ORDER BY seq`, arg) {
		var a Answer
		scan(&a.ID, &a.Destination, &a.Thread, &a.Kind, &a.Author, &a.Created, jsonInto(&a.Content))
		answers = append(answers, a)
	}
	return answers
}

// Answer returns the zero Answer if there is none with that id.
func (tx Tx) Answer(id string) Answer { return first(tx.answers(`id = ?`, id)) }

// Answers returns a destination's, in the order they were written.
func (tx Tx) Answers(url string) []Answer { return tx.answers(`destination = ?`, url) }

// PutAnswer inserts an answer, or replaces its content.
func (tx Tx) PutAnswer(a Answer) {
	tx.Exec(`INSERT INTO answers (id, destination, thread, kind, author, created, content) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
		ON CONFLICT (id) DO UPDATE SET content = ?7`, a.ID, a.Destination, a.Thread, a.Kind, a.Author, a.Created, asJSON(a.Content))
}

// DeleteAnswer deletes one, if it exists.
func (tx Tx) DeleteAnswer(id string) { tx.Exec(`DELETE FROM answers WHERE id = ?`, id) }

// DeleteWish deletes what asks for a thread to be resolved or reopened.
func (tx Tx) DeleteWish(thread string) {
	tx.Exec(`DELETE FROM answers WHERE thread = ? AND kind <> ?`, thread, fold.Comment)
}

// Links returns the digest of each item that has been seen published at a destination, by its key.
func (tx Tx) Links(url string) map[string]string {
	links := map[string]string{}
	for scan := range tx.Rows(`SELECT key, digest FROM links WHERE destination = ?`, url) {
		var key, digest string
		scan(&key, &digest)
		links[key] = digest
	}
	return links
}

// Link records that an item has been published. It is written once, so what is deleted there is not sent again.
func (tx Tx) Link(url string, mark remote.Mark, at string, sent time.Time) {
	tx.Exec(`INSERT OR IGNORE INTO links VALUES (?, ?, ?, ?, ?)`, url, mark.Key, mark.Digest, at, sent)
}

// Attempts returns the recorded steps of a destination's unfinished export, by key.
func (tx Tx) Attempts(url string) map[string]plan.Attempt {
	attempts := map[string]plan.Attempt{}
	for scan := range tx.Rows(`SELECT key, head_commit, route, state, batch, ref, reason FROM export_steps WHERE destination = ?`, url) {
		var a plan.Attempt
		scan(&a.Key, &a.Head, &a.Route, &a.State, &a.Batch, &a.Ref, &a.Reason)
		attempts[a.Key] = a
	}
	return attempts
}

// PutAttempt records a step, in place of the item's last.
func (tx Tx) PutAttempt(url string, a plan.Attempt) {
	tx.Exec(`REPLACE INTO export_steps VALUES (?, ?, ?, ?, ?, ?, ?, ?)`, url, a.Key, a.Head, a.Route, a.State, a.Batch, a.Ref, a.Reason)
}

// Unfinished reports whether a destination has an export that has not finished, and why that stopped. It gives no
// reason while it runs, or after a crash.
func (tx Tx) Unfinished(url string) (problem string, unfinished bool) {
	problems := database.Column[string](tx.Tx, `SELECT problem FROM exports WHERE destination = ?`, url)
	return first(problems), len(problems) > 0
}

// StartExport records that a plan has been confirmed.
func (tx Tx) StartExport(url, planID string, now time.Time) {
	tx.Exec(`REPLACE INTO exports VALUES (?, ?, ?, '')`, url, planID, now)
}

// StopExport records why an export stopped, and forgets the steps that it had not begun.
func (tx Tx) StopExport(url, problem string) {
	tx.Exec(`UPDATE exports SET problem = ? WHERE destination = ?`, problem, url)
	tx.Exec(`DELETE FROM export_steps WHERE destination = ? AND state = ?`, url, plan.Planned)
}

// FinishExport leaves only the links.
func (tx Tx) FinishExport(url string) {
	tx.Exec(`DELETE FROM exports WHERE destination = ?`, url)
	tx.Exec(`DELETE FROM export_steps WHERE destination = ?`, url)
}
