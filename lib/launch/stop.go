package launch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// answerTime is how long a supervisor gets to answer a call that takes no work.
const answerTime = 2 * time.Second

// Stop ends the profile's supervisor, of whatever build and whoever is using it, and returns when it and its services
// have gone. One that does not answer is killed. The result says whether there was one.
func Stop(ctx context.Context, p profile.Profile) (stopped bool, err error) {
	if _, err := os.Stat(lockPath(p)); errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	// With the gate shut, no window can slip a new supervisor in before the old one's lock is seen to be free.
	// A gate that is stuck is no reason to leave the supervisor running.
	if gate, err := acquireWithin(ctx, gatePath(p), answerTime); err == nil {
		defer gate.Close()
	}
	if released(ctx, p, 0) {
		return false, nil
	}
	ask, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	if _, err := api.Stop.Call(ask, &wire.Client{Dial: p.Dial}, api.StopParams{}); err != nil {
		// It may have lost its sockets, or be suspended.
		signalOwner(ctx, p, syscall.SIGTERM, syscall.SIGCONT)
	}
	if released(ctx, p, patience) {
		return true, nil
	}
	signalOwner(ctx, p, syscall.SIGKILL)
	if released(ctx, p, patience) {
		return true, nil
	}
	return false, fmt.Errorf("some process keeps %s locked; find it with lsof and end it", lockPath(p))
}

// signalOwner signals the supervisor only while the lock shows that the recorded pid is still its own.
func signalOwner(ctx context.Context, p profile.Profile, signals ...syscall.Signal) {
	if pid := readOwner(p).pid; pid > 1 && !released(ctx, p, 0) {
		for _, signal := range signals {
			_ = syscall.Kill(pid, signal) // the lock tells whether it worked
		}
	}
}

// released reports whether the supervisor's lock is free, or comes free in time.
func released(ctx context.Context, p profile.Profile, limit time.Duration) bool {
	lock, err := acquireWithin(ctx, lockPath(p), limit)
	if err == nil {
		lock.Close()
	}
	return err == nil
}

func acquireWithin(ctx context.Context, path string, limit time.Duration) (*os.File, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return acquire(ctx, path)
}
