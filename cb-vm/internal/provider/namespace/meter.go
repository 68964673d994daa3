//go:build linux

package namespace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A meter knows whether a directory has outgrown a limit. Adding up its files is slow, so that is done when the disk
// has lost enough free space for the limit to have been passed, and now and then in case others have freed as much.
type meter struct {
	dir    string
	volume string // counts towards the same limit, if there is one
	limit  int64

	mu            sync.Mutex
	first, latest int64 // the disk's free space
	room          int64 // what the disk may yet lose before the files are added up
	due           time.Time
	excess        int64 // what is overlooked of a volume that was over the limit from the start
}

func newMeter(dir string, limit, free int64) *meter {
	return &meter{dir: dir, limit: limit, first: free, latest: free, room: limit}
}

func freeSpace(dir string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(dir, &disk)
	return int64(disk.Bfree) * disk.Bsize, err
}

// addVolume counts a volume too. If that is over the limit already, it may stay so but not grow, or its owner could never
// get in to delete anything.
func (m *meter) addVolume(dir string) {
	const slack = 16 << 20 // for a shell's history and the like
	m.volume = dir
	if used, _ := m.count(); used > m.limit {
		m.excess = used - m.limit + slack
	}
}

func (m *meter) count() (bytes int64, whole bool) {
	if bytes, whole = usage(m.dir); m.volume != "" {
		more, all := usage(m.volume)
		bytes, whole = bytes+more, whole && all
	}
	return bytes, whole
}

// over takes the disk's free space.
func (m *meter) over(free int64) bool {
	const rest = 50 // times as long as a count took
	m.mu.Lock()
	defer m.mu.Unlock()
	m.room, m.latest = m.room-max(0, m.latest-free), free
	began := time.Now()
	if m.room >= 0 && began.Before(m.due) {
		return false
	}
	used, whole := m.count()
	if used <= m.limit {
		m.excess = 0
	}
	if used -= m.excess; !whole {
		used = max(used, m.first-free)
	}
	m.room, m.due = m.limit-used, time.Now().Add(rest*time.Since(began))
	return used > m.limit
}

// usage is not whole if the sandbox has made a folder that is closed to its owner, or too deep to name.
func usage(dir string) (bytes int64, whole bool) {
	whole = true
	// The kernel closes these, and no command can write them.
	overlays := []string{filepath.Join(dir, "workspace", "work"), filepath.Join(dir, "home.work")}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if slices.Contains(overlays, path) {
			return fs.SkipDir
		}
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			stat := info.Sys().(*syscall.Stat_t)
			bytes += stat.Blocks * 512 / max(1, int64(stat.Nlink))
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.ENOTDIR) { // files come and go meanwhile
			whole = false
		}
		return nil
	})
	return bytes, whole
}
