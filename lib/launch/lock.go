package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"code-browser/lib/profile"
)

// lockPath is locked for a supervisor's whole life. Only its holder binds or unlinks sockets.
func lockPath(p profile.Profile) string { return filepath.Join(p.Data, "supervisor.lock") }

// gatePath is locked while a supervisor is being started or stopped. To whoever holds it, a lock without sockets can
// only be a supervisor on its way out, so it is safe to block on that lock.
func gatePath(p profile.Profile) string { return filepath.Join(p.Data, "launch.lock") }

// acquire waits for an exclusive lock on a file. Closing the file releases it.
func acquire(ctx context.Context, path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if flock(file, syscall.LOCK_EX|syscall.LOCK_NB) == nil {
		return file, nil
	}
	locked := make(chan error, 1)
	go func() { locked <- flock(file, syscall.LOCK_EX) }()
	select {
	case err := <-locked:
		if err != nil {
			file.Close()
			return nil, fmt.Errorf("cannot lock %s: %w", path, err)
		}
		return file, nil
	case <-ctx.Done():
		// The system call cannot be cancelled, so the lock is dropped whenever it comes.
		go func() {
			<-locked
			file.Close()
		}()
		return nil, fmt.Errorf("%s stayed locked", path)
	}
}

func flock(file *os.File, how int) error {
	for {
		if err := syscall.Flock(int(file.Fd()), how); !errors.Is(err, syscall.EINTR) {
			return err
		}
	}
}

// An owner is what the lock file says of its holder. It lets a client compare builds without a round trip, and lets
// cb stop end a supervisor that does not answer. All builds read it, so its format can never change.
type owner struct {
	pid   int // 0 until the supervisor has loaded
	build string
}

// readOwner returns the zero owner if the file is missing or garbled.
func readOwner(p profile.Profile) (o owner) {
	if content, err := os.ReadFile(lockPath(p)); err == nil {
		_, _ = fmt.Sscan(string(content), &o.pid, &o.build)
	}
	return o
}

// write replaces the record in one write of a fixed size, so that a reader never finds it empty.
func (o owner) write(lock *os.File) error {
	_, err := lock.WriteAt(fmt.Appendf(nil, "%-10d %-64s\n", o.pid, o.build), 0)
	return err
}
