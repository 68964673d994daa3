package supervisor

import (
	"log/slog"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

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

// closeStrays closes what the starter's own parent left open, such as the end of a pipe that somebody waits on.
// Every descriptor that is meant to be here is marked close-on-exec by now.
func closeStrays() {
	entries, _ := os.ReadDir("/dev/fd") // without the directory, strays stay open until the supervisor leaves
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > unix.Stderr {
			if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
				unix.Close(fd)
			}
		}
	}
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
