package record

import (
	"encoding/json"
	"time"

	"code-browser/cb-store/internal/database"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
)

// missesToDelete is how many complete fetches in a row must lack an item. One can, when pages shift under it.
const missesToDelete = 2

// An Attachment ties a change to a destination. With none, it records that the user has untied it.
type Attachment struct {
	Destination string
	// Base is what the change was compared with when it was opened by its address, if it was.
	Base api.Revision
}

// Attachment reports false if there is no row.
func (tx Tx) Attachment(location api.Path, key string) (a Attachment, found bool) {
	for scan := range tx.Rows(`SELECT destination, base_commit, base_label FROM attachments WHERE location = ? AND change_key = ?`, location, key) {
		scan(&a.Destination, &a.Base.Commit, &a.Base.Label)
		found = true
	}
	return a, found
}

// PutAttachment inserts or replaces one.
func (tx Tx) PutAttachment(location api.Path, key string, a Attachment) {
	tx.Exec(`REPLACE INTO attachments VALUES (?, ?, ?, ?, ?)`, location, key, a.Destination, a.Base.Commit, a.Base.Label)
}

// A Destination is a row of destinations.
type Destination struct {
	URL                string
	Attempted, Fetched time.Time
	Problem            string
	NeedsToken         bool
	Front
}

// A Front is what is replaced whole at each fetch.
type Front struct {
	Proposal      *remote.Proposal `json:"proposal"`
	Checks        []api.Check      `json:"checks"`
	ChecksProblem string           `json:"checks_problem"`
}

// Destination returns one with only its URL if there is no row.
func (tx Tx) Destination(url string) Destination {
	d := Destination{URL: url}
	for scan := range tx.Rows(`SELECT attempted, fetched, problem, needs_token, content FROM destinations WHERE url = ?`, url) {
		scan(&d.Attempted, &d.Fetched, &d.Problem, &d.NeedsToken, jsonInto(&d.Front))
	}
	return d
}

// PutDestination inserts or replaces one.
func (tx Tx) PutDestination(d Destination) {
	tx.Exec(`REPLACE INTO destinations VALUES (?, ?, ?, ?, ?, ?)`, d.URL, d.Attempted, d.Fetched, d.Problem, d.NeedsToken, asJSON(d.Front))
}

// The kinds of remote item.
const (
	kindReview  = "review"
	kindComment = "comment"
	kindThread  = "thread"
	kindMessage = "message" // of a thread
)

// PutSnapshot records a complete fetch. It rewrites only the rows that differ.
func (tx Tx) PutSnapshot(url string, s remote.Snapshot) {
	type row struct {
		position, misses int
		content          string
	}
	old := map[string]row{}
	for scan := range tx.Rows(`SELECT id, position, misses, content FROM remote_items WHERE destination = ?`, url) {
		var id string
		var r row
		scan(&id, &r.position, &r.misses, &r.content)
		old[id] = r
	}
	put := func(ref, kind, thread string, position int, content string) string {
		id := remote.LocalID(url, ref)
		if old[id] != (row{position, 0, content}) {
			tx.Exec(`INSERT INTO remote_items VALUES (?1, ?2, ?3, ?4, ?5, 0, ?6)
				ON CONFLICT (id) DO UPDATE SET (position, misses, content) = (?5, 0, ?6)`, id, url, kind, thread, position, content)
		}
		delete(old, id)
		return id
	}
	for i, review := range s.Reviews {
		put(review.Ref, kindReview, "", i, asJSON(review))
	}
	for i, comment := range s.Conversation {
		put(comment.Ref, kindComment, "", i, asJSON(comment))
	}
	for i, t := range s.Threads {
		thread := put(t.Ref, kindThread, "", i, asJSON(t))
		for i, message := range t.Messages {
			put(message.Ref, kindMessage, thread, i, asJSON(message))
		}
	}
	for id, r := range old {
		if r.misses < missesToDelete {
			tx.Exec(`UPDATE remote_items SET misses = misses + 1 WHERE id = ?`, id)
		}
	}
}

// Fetched returns a destination's lists, with their IDs. Of what has been deleted, only threads with answers are there.
func (tx Tx) Fetched(url string) (s remote.Snapshot) {
	messages := map[string][]remote.Comment{}
	for scan := range tx.Rows(`SELECT id, kind, thread, content FROM remote_items
		WHERE destination = ? AND kind <> ? AND misses < ? ORDER BY position, rowid`, url, kindThread, missesToDelete) {
		var id, kind, thread string
		var c remote.Comment
		scan(&id, &kind, &thread, jsonInto(&c))
		switch c.ID = id; kind {
		case kindReview:
			s.Reviews = append(s.Reviews, c)
		case kindComment:
			s.Conversation = append(s.Conversation, c)
		case kindMessage:
			messages[thread] = append(messages[thread], c)
		}
	}
	s.Threads = tx.remoteThreads(`destination = ?2 AND (misses < ?1 OR id IN (SELECT thread FROM answers))`, url)
	for i, t := range s.Threads {
		s.Threads[i].Messages = messages[t.ID]
	}
	return s
}

func (tx Tx) remoteThreads(where, arg string) (threads []remote.Thread) {
	for scan := range tx.Rows(`SELECT id, misses >= ?1, content FROM remote_items WHERE kind = '`+kindThread+`' AND `+where+
		` ORDER BY position, rowid`, missesToDelete, arg) {
		var t remote.Thread
		var id string
		var deleted bool
		scan(&id, &deleted, jsonInto(&t))
		t.ID, t.Deleted = id, deleted
		threads = append(threads, t)
	}
	return threads
}

// RemoteThread returns a thread without its messages, and its destination. That is "" if there is none with the id.
func (tx Tx) RemoteThread(id string) (t remote.Thread, url string) {
	return first(tx.remoteThreads(`id = ?2`, id)),
		database.Value[string](tx.Tx, `SELECT destination FROM remote_items WHERE id = ? AND kind = ?`, id, kindThread)
}

// Pause returns when a host's last rate limit ends, or ended.
func (tx Tx) Pause(origin string) time.Time {
	return database.Value[time.Time](tx.Tx, `SELECT until FROM pauses WHERE origin = ?`, origin)
}

// PutPause records a rate limit.
func (tx Tx) PutPause(origin string, until time.Time) {
	tx.Exec(`REPLACE INTO pauses VALUES (?, ?)`, origin, until)
}

func asJSON[T any](value T) string {
	encoded, _ := json.Marshal(value) // plain data always can be
	return string(encoded)
}

// A jsonColumn decodes a column as it is scanned.
type jsonColumn[T any] struct{ into *T }

func jsonInto[T any](into *T) jsonColumn[T] { return jsonColumn[T]{into} }

func (c jsonColumn[T]) Scan(src any) error {
	text, _ := src.(string) // anything else fails as empty
	return json.Unmarshal([]byte(text), c.into)
}
