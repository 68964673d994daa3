package database

import (
	"context"
	"database/sql"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// The kinds of backup. Each is rotated on its own, so that no number of one kind pushes out another.
const (
	kindDaily  = "daily"
	kindQuit   = "quit"
	kindManual = "manual"
	kindBefore = "before-"

	keepDaily = 7
	keepQuit  = 3
)

const (
	stampLayout = "20060102T150405.000Z"
	extension   = ".sqlite"
)

// backups is the state of a store's backing up.
type backups struct {
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	dirty   atomic.Bool // something was written since the store was opened

	copying sync.Mutex

	mu   sync.Mutex
	day  string              // the last day whose backup was seen to
	good map[api.Backup]bool // what has been checked
}

func (s *Store) backupDir() string { return filepath.Join(s.dir, "backups") }

// Backups lists the backups, newest first.
func (s *Store) Backups() (list []api.Backup) {
	entries, _ := os.ReadDir(s.backupDir()) // there may be none yet
	for _, entry := range entries {
		name, whole := strings.CutSuffix(entry.Name(), extension)
		stamp, kind, _ := strings.Cut(name, "-")
		if at, err := time.Parse(stampLayout, stamp); whole && err == nil {
			path := filepath.Join(s.backupDir(), entry.Name())
			list = append(list, api.Backup{Path: api.Path(path), Kind: kind, Time: at, Size: size(path)})
		}
	}
	slices.Reverse(list)
	return list
}

// Backup makes a backup that is never rotated away.
func (s *Store) Backup(ctx context.Context) (backup api.Backup, err error) {
	err = s.using(func() error {
		switch {
		case s.found.condition != api.StoreOK:
			return s.refusal()
		case s.writer == nil:
			return wire.Errorf(wire.NotFound, "there is nothing to back up, as no review has been started")
		}
		backup, err = s.copyAs(ctx, kindManual)
		return err
	})
	if isCorrupt(err) {
		s.condemn(err)
		return backup, s.using(s.refusal)
	}
	return backup, s.explain("back up", err)
}

// wrote starts the day's backup after the day's first write, which does not wait for it.
func (s *Store) wrote() {
	b := &s.backups
	b.dirty.Store(true)
	b.mu.Lock()
	defer b.mu.Unlock()
	today := localDay(s.now())
	if b.day == today {
		return
	}
	b.day = today
	b.running.Go(func() {
		isToday := func(b api.Backup) bool { return b.Kind == kindDaily && localDay(b.Time) == today }
		if !slices.ContainsFunc(s.Backups(), isToday) {
			s.routine(kindDaily)
		}
	})
}

func localDay(t time.Time) string { return t.Local().Format(time.DateOnly) }

// routine makes a backup that nobody is waiting for, and rotates only if it succeeds.
func (s *Store) routine(kind string) {
	err := s.using(func() error {
		if s.writer == nil {
			return nil
		}
		_, err := s.copyAs(s.backups.ctx, kind)
		if err == nil {
			for _, old := range expired(s.Backups()) {
				discard(string(old.Path))
			}
		}
		return err
	})
	if isCorrupt(err) {
		s.condemn(err)
	} else if err != nil {
		slog.Warn("no backup was made", "kind", kind, "cause", err)
	}
}

// expired picks what rotation removes from a list that is newest first.
func expired(list []api.Backup) (old []api.Backup) {
	room := map[string]int{kindDaily: keepDaily, kindQuit: keepQuit}
	for _, b := range list {
		if left, rotates := room[b.Kind]; left > 0 {
			room[b.Kind]--
		} else if rotates {
			old = append(old, b)
		}
	}
	return old
}

// copyAs reads every row through a connection of its own, so writes go on meanwhile and damage is never copied.
func (s *Store) copyAs(ctx context.Context, kind string) (api.Backup, error) {
	s.backups.copying.Lock()
	defer s.backups.copying.Unlock()
	entries, _ := os.ReadDir(s.backupDir()) // there may be none yet
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), partial) {
			discard(filepath.Join(s.backupDir(), entry.Name()))
		}
	}
	at := s.now().UTC().Truncate(time.Millisecond)
	path := filepath.Join(s.backupDir(), at.Format(stampLayout)+"-"+kind+extension)
	err := publish(path, func(temp string) error { return vacuum(ctx, connect(s.path(), readOnly), temp) })
	return api.Backup{Path: api.Path(path), Kind: kind, Time: at, Size: size(path)}, err
}

// vacuum copies a database to a file, and closes it.
func vacuum(ctx context.Context, db *sql.DB, to string) error {
	defer db.Close()
	_, err := db.ExecContext(ctx, `VACUUM INTO ?`, to)
	return err
}

// connectCopy opens a file that is not in use. A store that was set aside may have a log, which must be read too.
func connectCopy(path string) *sql.DB {
	if size(path+"-wal") > 0 {
		return connect(path, readOnly)
	}
	return connect(path, atRest)
}

// inspect judges the whole of a file that is not in use.
func (s *Store) inspect(path string) (finding, error) {
	switch exists, cut, err := glance(path); {
	case err != nil || cut.condition != "":
		return cut, err
	case !exists:
		return finding{}, wire.Errorf(wire.NotFound, "%s does not exist; cb review backup --list shows the backups", path)
	}
	db := connectCopy(path)
	defer db.Close()
	return s.format.examine(db, true)
}

// newestGood returns nil if no backup passes the checks.
func (s *Store) newestGood() *api.Backup {
	b := &s.backups
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.good == nil {
		b.good = map[api.Backup]bool{}
	}
	for _, backup := range s.Backups() {
		if _, checked := b.good[backup]; !checked {
			if found, err := s.inspect(string(backup.Path)); err == nil {
				b.good[backup] = found.condition == api.StoreOK
			}
		}
		if b.good[backup] {
			return &backup
		}
	}
	return nil
}
