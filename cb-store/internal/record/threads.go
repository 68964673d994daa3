package record

import (
	"time"

	"code-browser/cb-store/internal/fold"
	"code-browser/lib/api"
)

// A Thread is a row of threads: a place in the code. One that has no entries holds the place of unsent text.
type Thread struct {
	ID, Review         string
	Kind               api.AnchorKind
	Side               api.Side
	Symbol, SymbolKind string
	Origin             Spot
	Excerpt            string
	Whereabouts
}

// Whereabouts is the part of a thread that a move changes.
type Whereabouts struct {
	// Path is the file's name in the review's change.
	Path      api.Path
	Placement api.Placement
	// Seen is where the lines were last found, and Context is what surrounded them there.
	Seen         Spot
	Context      []byte
	ContextAbove int
}

// A Spot is some lines of a file at a commit. The lines are 0 for the whole file.
type Spot struct {
	Commit        string
	Path          api.Path
	Blob          string
	Line, EndLine int
}

// Anchor returns where the thread is shown.
func (t Thread) Anchor() api.Anchor {
	a := api.Anchor{Kind: t.Kind, Path: t.Path, Side: t.Side, Symbol: t.Symbol, SymbolKind: t.SymbolKind}
	if t.Placement != api.Outdated {
		a.Line, a.EndLine = t.Seen.Line, t.Seen.EndLine
	}
	return a
}

// Original returns where the thread was written.
func (t Thread) Original() api.Origin {
	return api.Origin{Commit: t.Origin.Commit, Path: t.Origin.Path, Line: t.Origin.Line, EndLine: t.Origin.EndLine, Excerpt: t.Excerpt}
}

const threadColumns = `id, review, kind, side, path, placement, symbol, symbol_kind,
	origin_commit, origin_path, origin_blob, origin_line, origin_end_line,
	seen_commit, seen_path, seen_blob, seen_line, seen_end_line, context_above, excerpt, context`

func (tx Tx) threads(where string, args ...any) (threads []Thread) {
	for scan := range tx.Rows(`SELECT `+threadColumns+` FROM threads WHERE `+where, args...) {
		var t Thread
		scan(&t.ID, &t.Review, &t.Kind, &t.Side, &t.Path, &t.Placement, &t.Symbol, &t.SymbolKind,
			&t.Origin.Commit, &t.Origin.Path, &t.Origin.Blob, &t.Origin.Line, &t.Origin.EndLine,
			&t.Seen.Commit, &t.Seen.Path, &t.Seen.Blob, &t.Seen.Line, &t.Seen.EndLine, &t.ContextAbove, &t.Excerpt, &t.Context)
		threads = append(threads, t)
	}
	return threads
}

// Thread returns the zero Thread if there is none with that id.
func (tx Tx) Thread(id string) Thread { return first(tx.threads(`id = ?`, id)) }

// Threads returns a review's threads in the order they were started, with the places of its unsent text.
func (tx Tx) Threads(review string) []Thread { return tx.threads(`review = ? ORDER BY rowid`, review) }

// Answered returns the threads of other reviews that a draft has entries or unsent text for.
func (tx Tx) Answered(draft string) []Thread {
	return tx.threads(`review <> ?1 AND id IN (SELECT thread FROM entries WHERE review = ?1
		UNION SELECT entries.thread FROM unsent JOIN entries ON entries.id = unsent.target WHERE unsent.review = ?1)`, draft)
}

// AddThread inserts a thread.
func (tx Tx) AddThread(t Thread) {
	tx.Exec(`INSERT INTO threads (`+threadColumns+`) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.ID, t.Review, t.Kind, t.Side, t.Path, t.Placement, t.Symbol, t.SymbolKind,
		t.Origin.Commit, t.Origin.Path, t.Origin.Blob, t.Origin.Line, t.Origin.EndLine,
		t.Seen.Commit, t.Seen.Path, t.Seen.Blob, t.Seen.Line, t.Seen.EndLine, t.ContextAbove, t.Excerpt, t.Context)
}

// Relocate changes where a thread is.
func (tx Tx) Relocate(thread string, w Whereabouts) {
	tx.Exec(`UPDATE threads SET (path, placement, seen_commit, seen_path, seen_blob, seen_line, seen_end_line, context_above, context)
		= (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?`,
		w.Path, w.Placement, w.Seen.Commit, w.Seen.Path, w.Seen.Blob, w.Seen.Line, w.Seen.EndLine, w.ContextAbove, w.Context, thread)
}

// DeleteThread deletes a thread and its entries.
func (tx Tx) DeleteThread(id string) { tx.Exec(`DELETE FROM threads WHERE id = ?`, id) }

// entries leaves out what a discarded draft would have added to other reviews.
func (tx Tx) entries(content, where string, args ...any) (entries []fold.Entry) {
	for scan := range tx.Rows(`SELECT e.id, e.thread, coalesce(e.review, ''), e.kind, e.target, e.author, e.created, e.posted, e.flag, `+
		content+` FROM threads t JOIN entries e ON e.thread = t.id WHERE (`+where+`) AND (e.review IS NULL OR e.review = t.review
		OR (SELECT status FROM reviews WHERE id = e.review) <> 'discarded') ORDER BY e.seq`, args...) {
		var e fold.Entry
		scan(&e.ID, &e.Thread, &e.Review, &e.Kind, &e.Target, &e.Author, &e.Created, &e.Posted, &e.Flag,
			&e.GeneratedBy, &e.Body, &e.Suggestion)
		entries = append(entries, e)
	}
	return entries
}

const (
	withContent    = `e.generated_by, e.body, e.suggestion`
	withoutContent = `'', '', NULL`
)

// Entry returns the zero Entry if there is none with that id.
func (tx Tx) Entry(id string) fold.Entry { return first(tx.entries(withContent, `e.id = ?`, id)) }

// Entries returns a thread's entries in the order they were written.
func (tx Tx) Entries(thread string) []fold.Entry { return tx.entries(withContent, `t.id = ?`, thread) }

// EntriesByThread returns the entries of each of a review's threads.
func (tx Tx) EntriesByThread(review string) map[string][]fold.Entry {
	return byThread(tx.entries(withContent, `t.review = ?`, review))
}

// notable picks the threads whose folding can change a count.
const notable = `t.review = ?1 AND EXISTS (SELECT 1 FROM entries n WHERE n.thread = t.id
	AND n.id <> n.thread AND (n.kind = 'resolve' OR n.review IS NULL AND n.posted IS NULL
	OR n.author <> (SELECT author FROM entries WHERE id = t.id)))`

// Notable is like EntriesByThread, but leaves out the entries' content, and every thread that is sure to be open, to
// need no reply and to have nothing to post.
func (tx Tx) Notable(review string) map[string][]fold.Entry {
	return byThread(tx.entries(withoutContent, notable, review))
}

// Lively returns the reviews that may want something from the user: those with a reply by another author, or with an
// entry to post.
func (tx Tx) Lively() []Review {
	return tx.reviews(`status <> 'discarded' AND id IN (SELECT t.review FROM entries n JOIN threads t ON t.id = n.thread
		WHERE n.id <> n.thread AND (n.review IS NULL AND n.posted IS NULL OR n.author <> (SELECT author FROM entries WHERE id = n.thread)))`)
}

func byThread(entries []fold.Entry) map[string][]fold.Entry {
	threads := map[string][]fold.Entry{}
	for _, e := range entries {
		threads[e.Thread] = append(threads[e.Thread], e)
	}
	return threads
}

// AddEntry appends a pending entry.
func (tx Tx) AddEntry(e fold.Entry) {
	tx.Exec(`INSERT INTO entries (id, thread, review, kind, target, author, created, flag, generated_by, body, suggestion)
		VALUES (?, ?, nullif(?, ''), ?, ?, ?, ?, ?, ?, ?, ?)`,
		e.ID, e.Thread, e.Review, e.Kind, e.Target, e.Author, e.Created, e.Flag, e.GeneratedBy, e.Body, e.Suggestion)
}

// Reword replaces the content of a pending entry.
func (tx Tx) Reword(entry string, c api.Content) {
	tx.Exec(`UPDATE entries SET generated_by = ?, body = ?, suggestion = ? WHERE id = ? AND posted IS NULL`,
		c.GeneratedBy, c.Body, c.Suggestion, entry)
}

// DeleteEntry deletes a pending entry.
func (tx Tx) DeleteEntry(id string) {
	tx.Exec(`DELETE FROM entries WHERE id = ? AND posted IS NULL`, id)
}

// PostDraft posts the entries of a draft.
func (tx Tx) PostDraft(draft string, now time.Time) {
	tx.Exec(`UPDATE entries SET posted = ? WHERE review = ? AND posted IS NULL`, now, draft)
}

// PostLoose posts the entries on a review's threads that belong to no draft.
func (tx Tx) PostLoose(review string, now time.Time) {
	tx.Exec(`UPDATE entries SET posted = ? WHERE +review IS NULL AND posted IS NULL
		AND thread IN (SELECT id FROM threads WHERE review = ?)`, now, review)
}
