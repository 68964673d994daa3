// Package state is the server's SQLite file: its tokens, and the record of each sandbox.
package state

import (
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	_ "github.com/mattn/go-sqlite3" // the driver
)

// Each migration is one version of the schema, in order of name. One that has been released never changes.
//
//go:embed migrations/*.sql
var migrations embed.FS

// A Store may be open in several processes at once.
type Store struct {
	db *sql.DB
	// hasty does not wait for the disk. What it writes outlasts this process, but perhaps not a power cut.
	hasty *sql.DB
}

// Open returns the store in dir, which it makes or brings up to date.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the server's directory: %w", err)
	}
	file := filepath.Join(dir, "state.sqlite")
	s := &Store{db: connect(file, "FULL"), hasty: connect(file, "NORMAL")}
	if err := migrate(s.db); err != nil {
		s.Close()
		return nil, fmt.Errorf("cannot open %s: %w", file, err)
	}
	return s, nil
}

func connect(file, synchronous string) *sql.DB {
	const connections = 4
	options := "_journal_mode=WAL&_foreign_keys=on&_busy_timeout=10000&_txlock=immediate&_synchronous=" + synchronous
	db, _ := sql.Open("sqlite3", (&url.URL{Scheme: "file", Path: file, RawQuery: options}).String()) // fails only for an unknown driver
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db
}

func migrate(db *sql.DB) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit
	var version int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&version); err != nil || version == len(files) {
		return err
	}
	if version > len(files) {
		return fmt.Errorf("a later cb wrote it, as version %d, and this one knows up to %d; upgrade cb", version, len(files))
	}
	for _, file := range files[version:] {
		script, err := migrations.ReadFile(file)
		if err == nil {
			_, err = tx.Exec(string(script))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
	}
	if _, err := tx.Exec(fmt.Sprint("PRAGMA user_version = ", len(files))); err != nil {
		return err
	}
	return tx.Commit()
}

// Check fails if the store cannot be read.
func (s *Store) Check() error {
	var tokens int
	return s.db.QueryRow("SELECT count(*) FROM tokens").Scan(&tokens)
}

// Close closes the file.
func (s *Store) Close() error { return errors.Join(s.hasty.Close(), s.db.Close()) }

// collect scans each row that a query gave.
func collect[T any](rows *sql.Rows, scan func(*T) error) (all []T, err error) {
	defer rows.Close()
	for rows.Next() {
		var item T
		if err := scan(&item); err != nil {
			return nil, err
		}
		all = append(all, item)
	}
	return all, rows.Err()
}
