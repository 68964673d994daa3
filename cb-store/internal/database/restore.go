package database

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// Restore implements api.StoreRestore. The replacement is on disk before the store is touched.
func (s *Store) Restore(ctx context.Context, p api.RestoreParams) (done api.Restored, err error) {
	if p.Empty && p.Backup != "" {
		return done, wire.Errorf(wire.Invalid, "either name a backup or start empty, not both")
	} else if !p.Empty {
		if done.From, err = s.chooseBackup(p.Backup); err != nil {
			return done, s.explain("restore", err)
		}
	}
	err = s.alone(func() error {
		if err := s.takeLock(); err != nil {
			return err
		}
		temp, err := prepare(s.path(), func(temp string) error { return s.build(ctx, done.From, temp) })
		if err != nil {
			return err
		}
		s.detach()
		if done.SetAside, err = s.setAside(); err != nil {
			return err
		}
		return rename(temp, s.path())
	})
	return done, s.explain("restore", err)
}

func (s *Store) chooseBackup(path api.Path) (api.Path, error) {
	if path == "" {
		newest := s.newestGood()
		if newest == nil {
			return "", wire.Errorf(wire.NotFound, "there is no good backup in %s; name a file, or start afresh with --empty", s.backupDir())
		}
		path = newest.Path
	}
	if !filepath.IsAbs(string(path)) {
		return "", wire.Errorf(wire.Invalid, "the backup %s needs an absolute path", path)
	}
	named, _ := os.Stat(string(path))
	if own, err := os.Stat(s.path()); err == nil && os.SameFile(own, named) {
		return "", wire.Errorf(wire.Invalid, "%s is the store itself; cb review backup --list shows the backups", path)
	}
	found, err := s.inspect(string(path))
	if err == nil && found.condition != api.StoreOK {
		err = wire.Errorf(wire.Invalid, "%s %s; cb review backup --list shows the other backups", path, found.reason)
	}
	return path, err
}

// setAside moves the store and its log. If it is cut short, the log that is left marks the store as damaged.
func (s *Store) setAside() (aside api.Path, err error) {
	dir := filepath.Join(s.dir, "set-aside")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	to := filepath.Join(dir, s.now().UTC().Format(stampLayout)+extension)
	for _, suffix := range []string{"", "-wal"} {
		if err := rename(s.path()+suffix, to+suffix); err == nil {
			aside = api.Path(to)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return aside, err
		}
	}
	discard(s.path())
	return aside, nil
}
