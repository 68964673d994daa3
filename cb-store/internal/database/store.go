// Package database keeps the file reviews.sqlite safe: it opens, checks, migrates, backs up and restores it.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// quitBudget bounds the backups at Close, so that the store is closed before the supervisor loses patience.
const quitBudget = 1500 * time.Millisecond

// A Store is one directory's reviews. It is opened on first use and created by the first write that changes something.
// It is safe for concurrent use.
type Store struct {
	dir    string
	format format
	now    func() time.Time

	// mu is held shared by a transaction, and alone to open, close or replace the file.
	mu     sync.RWMutex
	opened bool
	found  finding
	lock   *os.File
	reader *sql.DB // nil unless there is a file worth reading
	writer *sql.DB // nil unless the file exists and is in order
	blank  *sql.DB // stands in for a file that is missing or unreadable

	backups backups
}

// In returns the store in a directory, which need not exist. It touches nothing yet.
func In(dir string) *Store {
	s := &Store{dir: dir, format: currentFormat(), now: time.Now}
	s.backups.ctx, s.backups.cancel = context.WithCancel(context.Background())
	return s
}

// Read runs f on a snapshot. A store that is missing or unreadable looks empty, and Health says why. If the store
// fails under f, then f is run again, so it must start afresh.
func (s *Store) Read(f func(*Tx)) error {
	read := func(db *sql.DB) error {
		_, err := transact(db, false, func(tx *Tx) error { f(tx); return nil })
		return err
	}
	err := s.using(func() error {
		if s.reader != nil {
			// A file that is not in order gives what it can.
			if err := read(s.reader); err == nil || s.found.condition == api.StoreOK {
				return err
			}
		}
		return read(s.blank)
	})
	if isCorrupt(err) && s.condemn(err) {
		return s.Read(f)
	}
	return s.explain("read", err)
}

// Write runs f, and returns once its changes are on disk. If f fails, nothing changes. It may run f twice.
func (s *Store) Write(f func(*Tx) error) error {
	var missing bool
	write := func() (err error) {
		switch {
		case s.found.condition != api.StoreOK:
			return s.refusal()
		case s.writer == nil:
			missing, err = transact(s.blank, false, f) // a rehearsal, so that an idle or mistaken write leaves no file
			return err
		}
		changed, err := transact(s.writer, true, f)
		if changed && err == nil {
			s.wrote()
		}
		return err
	}
	err := s.using(write)
	if missing && err == nil {
		if err = s.create(); err == nil {
			err = s.using(write)
		}
	}
	if isCorrupt(err) {
		s.condemn(err)
		return s.using(s.refusal)
	}
	return s.explain("save to", err)
}

// Health describes the store.
func (s *Store) Health() (health api.StoreHealth, err error) {
	err = s.using(func() error {
		health = api.StoreHealth{Path: api.Path(s.path()), Condition: s.found.condition}
		if s.found.condition == api.StoreDamaged {
			health.Backup = s.newestGood()
		}
		if s.found.condition != api.StoreOK {
			health.Problem = s.refusal().Error()
		}
		return nil
	})
	return health, s.explain("open", err)
}

func (s *Store) refusal() error {
	remedy := "run cb review restore, which sets it aside"
	switch {
	case s.found.condition == api.StoreNewer:
		remedy = "upgrade cb, or " + remedy
	case s.found.condition == api.StoreForeign || s.newestGood() == nil:
		remedy = "run cb review restore --empty to set it aside and start afresh"
	}
	return wire.Errorf(wire.Denied, "the review store %s %s, so nothing is saved to it; %s", s.path(), s.found.reason, remedy)
}

// explain gives a failure of the file its cause and its next step.
func (s *Store) explain(verb string, err error) error {
	switch code, _ := resultCode(err); {
	case err == nil || wire.CodeOf(err) != wire.Internal:
		return err
	case code == codeRule:
		return fmt.Errorf("nothing was saved, because of a bug in cb: %w", err)
	case isFull(err):
		return wire.Errorf(wire.Unavailable, "cannot %s %s: the disk is full; free some space and try again", verb, s.path())
	}
	return wire.Errorf(wire.Unavailable, "cannot %s %s: %v; check the disk's space and the file's permissions", verb, s.path(), err)
}

// using runs f while the store is open. A failure to open it is not remembered, since a full disk can be mended.
func (s *Store) using(f func() error) error {
	s.mu.RLock()
	for !s.opened {
		s.mu.RUnlock()
		if err := s.alone(s.open); err != nil {
			return err
		}
		s.mu.RLock()
	}
	defer s.mu.RUnlock()
	return f()
}

func (s *Store) alone(f func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return f()
}

func (s *Store) open() (err error) {
	if s.opened {
		return nil
	}
	if s.blank == nil {
		if s.blank, err = s.format.blank(); err != nil {
			return err
		}
	}
	if err = s.attach(); err != nil {
		s.detach()
	}
	s.opened = err == nil
	return err
}

// attach writes nothing to the file until it has been judged through a connection that cannot.
func (s *Store) attach() error {
	s.found = finding{condition: api.StoreOK}
	exists, cut, err := glance(s.path())
	if err != nil || !exists {
		return err
	}
	if err := s.takeLock(); err != nil {
		return err
	}
	if cut.condition != "" {
		s.found = cut
		return nil
	}
	s.reader = connect(s.path(), readOnly)
	if s.found, err = s.format.examine(s.reader, !s.sealed()); err != nil || s.found.condition != api.StoreOK {
		return err
	}
	s.writer = connect(s.path(), readWrite)
	if level := s.found.level; level < len(s.format) {
		if _, err := s.copyAs(context.Background(), fmt.Sprint(kindBefore, level+1)); err != nil {
			return err
		}
		return s.format.migrate(s.writer, level)
	}
	return s.writer.Ping()
}

// detach closes the file. The last connection to close copies the log into the file if it is able to write, so the
// writer goes last only when the file is in order.
func (s *Store) detach() {
	order := []*sql.DB{s.writer, s.reader}
	if s.found.condition == api.StoreOK {
		order = []*sql.DB{s.reader, s.writer}
	}
	for _, db := range order {
		if db != nil {
			db.Close()
		}
	}
	s.reader, s.writer, s.opened = nil, nil, false
}

// create builds the file under another name, so that an empty or half-made one can only mean damage.
func (s *Store) create() error {
	return s.alone(func() error {
		if err := s.takeLock(); err != nil {
			return err
		}
		s.detach()
		if exists, _, err := glance(s.path()); exists || err != nil {
			return err
		}
		return publish(s.path(), func(temp string) error { return s.build(context.Background(), "", temp) })
	})
}

// build writes a store that is ready for use: a copy of a backup, or else an empty one.
func (s *Store) build(ctx context.Context, backup api.Path, path string) (err error) {
	var from *sql.DB
	if backup != "" {
		from = connectCopy(string(backup))
	} else if from, err = s.format.blank(); err != nil {
		return err
	}
	if err := vacuum(ctx, from, path); err != nil {
		return err
	}
	// Turning the log on takes a rollback journal. After a crash, a read-only connection could not get past that.
	db := connect(path, readWrite)
	return errors.Join(db.Ping(), db.Close())
}

// condemn stops all writing to a file that has turned out to be damaged. It reports whether that is news.
func (s *Store) condemn(cause error) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.writer == nil {
		return false
	}
	slog.Error("the store is damaged", "cause", cause)
	s.found = damaged(cause.Error())
	_ = s.reader.Ping() // connects, so that the writer is not the last to close
	s.writer.Close()
	s.writer = nil
	_ = os.Remove(s.sealPath()) // the next start then checks the whole file
	return true
}

// Close makes the backup that is due and closes the store. No other call may be in progress.
func (s *Store) Close() {
	defer time.AfterFunc(quitBudget, s.backups.cancel).Stop()
	s.backups.running.Wait()
	if s.backups.dirty.Load() {
		s.routine(kindQuit)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	sound := s.writer != nil
	s.detach()
	var err error
	if sound {
		err = os.WriteFile(s.sealPath(), []byte(s.fingerprint()), 0o600)
	}
	if s.blank != nil {
		err = errors.Join(err, s.blank.Close())
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	if err != nil {
		slog.Warn("the store did not close in good order", "cause", err)
	}
}
