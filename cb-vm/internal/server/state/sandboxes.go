package state

import (
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"code-browser/lib/rest"
)

// A Record is all that is kept of a sandbox. It is stored as JSON, so a new field needs no migration.
type Record struct {
	rest.Sandbox
	Owner Owner `json:"owner"`
	// Roots are the certificate authorities that its creator added, as PEM.
	Roots string `json:"roots,omitempty"`
	// HostSeed gives a box its ssh host key, and Cloned is set once its repository is in its workspace.
	HostSeed []byte `json:"hostSeed,omitempty"`
	Cloned   bool   `json:"cloned,omitempty"`
}

// Save adds a record, or replaces the one with its id.
func (s *Store) Save(r Record) error {
	text, err := json.Marshal(r)
	if err != nil {
		return err
	}
	destroyed := sql.Null[int64]{V: r.Changed.Unix(), Valid: r.State == rest.Destroyed}
	db := s.db
	if r.Mode == rest.ModeSandbox { // which a power cut ends anyway
		db = s.hasty
	}
	_, err = db.Exec(`INSERT INTO sandboxes (id, owner, record, destroyed) VALUES (?1, ?2, ?3, ?4)
		ON CONFLICT (id) DO UPDATE SET record = ?3, destroyed = ?4`, r.ID, r.Owner, string(text), destroyed)
	return err
}

// Living lists the records of all that are not destroyed.
func (s *Store) Living() ([]Record, error) {
	rows, err := s.db.Query("SELECT record FROM sandboxes WHERE destroyed IS NULL")
	if err != nil {
		return nil, err
	}
	return collect(rows, func(r *Record) error { return r.scan(rows.Scan) })
}

// Destroyed returns the record of one that is, or false.
func (s *Store) Destroyed(owner Owner, id string) (r Record, ok bool, err error) {
	err = r.scan(s.db.QueryRow("SELECT record FROM sandboxes WHERE id = ? AND owner = ? AND destroyed IS NOT NULL", id, owner).Scan)
	if errors.Is(err, sql.ErrNoRows) {
		return r, false, nil
	}
	return r, err == nil, err
}

// Forget deletes the records of those that were destroyed before a time.
func (s *Store) Forget(before time.Time) error {
	_, err := s.hasty.Exec("DELETE FROM sandboxes WHERE destroyed < ?", before.Unix())
	return err
}

func (r *Record) scan(scan func(...any) error) error {
	var text []byte
	if err := scan(&text); err != nil {
		return err
	}
	return json.Unmarshal(text, r)
}
