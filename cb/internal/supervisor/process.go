package supervisor

import (
	"log/slog"
	"os"
	"time"

	"code-browser/lib/profile"
)

// defaultLinger is how long the supervisor stays after its last lease, so that the next window opens warm.
const defaultLinger = 30 * time.Second

// linger returns CB_LINGER, or the default.
func linger() time.Duration {
	setting := os.Getenv("CB_LINGER")
	if d, err := time.ParseDuration(setting); err == nil && d > 0 {
		return d
	}
	if setting != "" {
		slog.Warn("CB_LINGER is ignored; write a duration such as 10m", "value", setting)
	}
	return defaultLinger
}

// claim notes which files the sockets are, and returns the function that unlinks them. That spares the sockets of a
// successor, which can exist if somebody deleted the data directory and the lock with it.
func claim(p profile.Profile, names []string) (unlink func()) {
	bound := make([]os.FileInfo, len(names))
	for i, name := range names {
		bound[i], _ = os.Lstat(p.Socket(name)) // nil is the same as no file
	}
	return func() {
		for i, name := range names {
			if now, err := os.Lstat(p.Socket(name)); err == nil && os.SameFile(now, bound[i]) {
				os.Remove(p.Socket(name))
			}
		}
		os.Remove(p.Run)
	}
}
