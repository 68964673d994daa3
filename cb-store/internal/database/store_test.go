package database

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// add writes a row that takes about a page.
func add(s *Store) error {
	return s.Write(func(tx *Tx) error {
		tx.Exec(`INSERT INTO writes VALUES (NULL, ?, x'00', '', '', '', ?)`, api.NewID(), strings.Repeat("x", 3000))
		return nil
	})
}

func rows(t *testing.T, s *Store) (n int) {
	t.Helper()
	must(t, s.Read(func(tx *Tx) { n = Value[int](tx, `SELECT count(*) FROM writes WHERE answer <> ''`) }))
	return n
}

// filled returns the path of a closed store with 20 rows.
func filled(t *testing.T) string {
	s := In(filepath.Join(t.TempDir(), "a ?#% dir"))
	defer s.Close()
	for range 20 {
		must(t, add(s))
	}
	return s.path()
}

func open(t *testing.T, path string) *Store {
	s := In(filepath.Dir(path))
	t.Cleanup(s.Close)
	return s
}

func meddle(t *testing.T, path, statements string) {
	db := connect(path, readWrite)
	_, err := db.Exec(statements)
	must(t, errors.Join(err, db.Close()))
}

func overwrite(t *testing.T, path string, at int64) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(bytes.Repeat([]byte{0xff}, 4096), at)
	must(t, errors.Join(err, file.Close()))
}

func kinds(s *Store) map[string]int {
	count := map[string]int{}
	for _, b := range s.Backups() {
		count[b.Kind]++
	}
	return count
}

func TestNothingIsCreatedUntilSomethingIsSaved(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	s := In(dir)
	must(t, s.Write(func(tx *Tx) error { tx.Exec(`DELETE FROM writes`); return nil }))
	refusal := wire.Errorf(wire.Invalid, "no")
	err := s.Write(func(tx *Tx) error { tx.Exec(`DELETE FROM migrations`); return refusal })
	if !errors.Is(err, refusal) || rows(t, s) != 0 {
		t.Errorf("got %v", err)
	}
	s.Close()
	if _, err := os.Stat(dir); err == nil {
		t.Error("the directory was created")
	}
}

func TestWritesAreDurableAndPrivate(t *testing.T) {
	path := filled(t)
	s := open(t, path)
	must(t, s.Write(func(tx *Tx) error {
		for pragma, want := range map[string]string{"synchronous": "2", "fullfsync": "1", "journal_mode": "wal", "foreign_keys": "1"} {
			if got := Value[string](tx, "PRAGMA "+pragma); got != want {
				t.Errorf("%s is %s", pragma, got)
			}
		}
		return nil
	}))
	for _, file := range []string{path, path + "-wal", string(s.Backups()[0].Path)} {
		if info, err := os.Stat(file); err != nil || info.Mode() != 0o600 {
			t.Errorf("%s: %v, %v", file, info, err)
		}
	}
}

func TestAStoreOutOfOrderIsNeverWritten(t *testing.T) {
	cut := func(keep func(size int64) int64) func(*testing.T, string) {
		return func(t *testing.T, path string) { must(t, os.Truncate(path, keep(size(path)))) }
	}
	sql := func(statements string) func(*testing.T, string) {
		return func(t *testing.T, path string) { meddle(t, path, statements) }
	}
	for _, c := range []struct {
		name     string
		harm     func(*testing.T, string)
		want     api.StoreCondition
		readable bool
	}{
		{"cut to nothing", cut(func(int64) int64 { return 0 }), api.StoreDamaged, false},
		{"cut by a byte", cut(func(n int64) int64 { return n - 1 }), api.StoreDamaged, false},
		{"cut by a page", cut(func(n int64) int64 { return n - 4096 }), api.StoreDamaged, false},
		{"its header overwritten", func(t *testing.T, path string) { overwrite(t, path, 0) }, api.StoreDamaged, false},
		{"a page overwritten", func(t *testing.T, path string) { overwrite(t, path, size(path)-4096) }, api.StoreDamaged, false},
		{"newer", sql(`INSERT INTO migrations VALUES (999, '', 0); CREATE TABLE later (x)`), api.StoreNewer, true},
		{"from another branch", sql(`UPDATE migrations SET sha256 = 'other'`), api.StoreForeign, true},
		{"another program's", sql(`PRAGMA application_id = 1; DROP TABLE writes`), api.StoreForeign, false},
		{"altered", sql(`DROP INDEX one_draft_per_subject`), api.StoreForeign, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			path := filled(t)
			c.harm(t, path)
			before, _ := os.ReadFile(path)
			s := In(filepath.Dir(path))
			health, err := s.Health()
			if err != nil || health.Condition != c.want || (health.Backup != nil) != (c.want == api.StoreDamaged) {
				t.Fatalf("got %+v, %v", health, err)
			}
			if err := add(s); wire.CodeOf(err) != wire.Denied || !strings.Contains(err.Error(), "cb review restore") {
				t.Errorf("a write got %v", err)
			}
			if n := rows(t, s); (n == 20) != c.readable {
				t.Errorf("%d rows were read", n)
			}
			s.Close()

			s = open(t, path)
			done, err := s.Restore(t.Context(), api.RestoreParams{})
			must(t, errors.Join(err, add(s)))
			if aside, err := os.ReadFile(string(done.SetAside)); err != nil || !bytes.Equal(aside, before) {
				t.Errorf("what was set aside is not the file as it was found: %v", err)
			}
			if n := rows(t, s); n != 21 {
				t.Errorf("%d rows after the restore", n)
			}
		})
	}
}

func TestDamageThatComesToLightLater(t *testing.T) {
	path := filled(t)
	info, err := os.Stat(path)
	must(t, err)
	overwrite(t, path, size(path)-4096*3)
	must(t, os.Chtimes(path, info.ModTime(), info.ModTime())) // as when the disk rots
	before, _ := os.ReadFile(path)

	s := In(filepath.Dir(path))
	s.backups.day = localDay(time.Now())
	must(t, s.Write(func(tx *Tx) error { tx.Exec(`UPDATE migrations SET applied = 0`); return nil }))
	rows(t, s)
	if err := add(s); wire.CodeOf(err) != wire.Denied {
		t.Errorf("a write got %v", err)
	}
	s.Close()
	if after, _ := os.ReadFile(path); !bytes.Equal(before, after) || size(path+"-wal") == 0 {
		t.Error("the log was copied into the damaged file")
	}
	if health, _ := open(t, path).Health(); health.Condition != api.StoreDamaged {
		t.Errorf("the next start found %+v", health)
	}
}

func TestMigration(t *testing.T) {
	path := filled(t)
	later := func(script string) *Store {
		s := In(filepath.Dir(path))
		s.format = append(s.format, script)
		return s
	}
	broken := later(`CREATE TABLE runs (x); INSERT INTO nowhere VALUES (1)`)
	if err := add(broken); err == nil {
		t.Error("a broken migration passed")
	}
	broken.Close()

	s := later(`CREATE TABLE runs (x)`)
	must(t, add(s))
	i := slices.IndexFunc(s.Backups(), func(b api.Backup) bool { return b.Kind == fmt.Sprint("before-", len(s.format)) })
	if i < 0 || rows(t, s) != 21 {
		t.Fatalf("backups: %v", s.Backups())
	}
	before := s.Backups()[i].Path
	s.Close()

	old := open(t, path)
	if health, _ := old.Health(); health.Condition != api.StoreNewer || rows(t, old) != 21 {
		t.Errorf("the build before found %+v", health)
	}
	if done, err := old.Restore(t.Context(), api.RestoreParams{}); err != nil || done.From != before || rows(t, old) != 20 {
		t.Errorf("going back: %+v, %v", done, err)
	}
}

func TestQuittingCannotRotateTheDailyBackupsAway(t *testing.T) {
	dir := t.TempDir()
	start := time.Date(2030, 1, 1, 12, 0, 0, 0, time.Local)
	session := func(at time.Time) *Store {
		s := In(dir)
		defer s.Close()
		s.now = func() time.Time { return at }
		must(t, add(s))
		if at.Equal(start) {
			_, err := s.Backup(t.Context())
			must(t, err)
		}
		return s
	}
	var s *Store
	for day := range 9 {
		s = session(start.AddDate(0, 0, day))
	}
	for minute := range 9 {
		s = session(start.AddDate(0, 0, 8).Add(time.Duration(minute+1) * time.Minute))
	}
	if got := fmt.Sprint(kinds(s)); got != "map[daily:7 manual:1 quit:3]" {
		t.Errorf("got %s", got)
	}
	if list := s.Backups(); !list[len(list)-2].Time.Equal(start.AddDate(0, 0, 2)) {
		t.Errorf("got %v", list)
	}
}

func TestRestore(t *testing.T) {
	path := filled(t)
	s := open(t, path)
	good, err := s.Backup(t.Context())
	must(t, errors.Join(err, add(s)))
	s.now = func() time.Time { return time.Now().Add(time.Second) }
	bad, err := s.Backup(t.Context())
	must(t, errors.Join(err, os.Truncate(string(bad.Path), 8192)))
	for backup, want := range map[api.Path]string{bad.Path: "is damaged", api.Path(path): "the store itself", "/missing": "does not exist"} {
		if _, err := s.Restore(t.Context(), api.RestoreParams{Backup: backup}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", backup, err)
		}
	}
	done, err := s.Restore(t.Context(), api.RestoreParams{})
	if err != nil || done.From != good.Path || rows(t, s) != 20 {
		t.Fatalf("got %+v, %v", done, err)
	}
	if _, err := s.Restore(t.Context(), api.RestoreParams{Backup: done.SetAside}); err != nil || rows(t, s) != 21 {
		t.Errorf("undoing it: %v", err)
	}
	if _, err := s.Restore(t.Context(), api.RestoreParams{Empty: true}); err != nil || rows(t, s) != 0 {
		t.Errorf("starting afresh: %v", err)
	}
}

func TestAFullDatabaseLosesNothing(t *testing.T) {
	s := open(t, filled(t))
	limit := func(pages int) {
		must(t, s.Write(func(tx *Tx) error { Value[int](tx, fmt.Sprint("PRAGMA max_page_count = ", pages)); return nil }))
	}
	limit(1)
	if err := add(s); wire.CodeOf(err) != wire.Unavailable || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("got %v", err)
	}
	limit(1 << 20)
	if must(t, add(s)); rows(t, s) != 21 {
		t.Error("rows were lost")
	}
}
