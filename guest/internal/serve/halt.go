//go:build linux

package serve

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func (s *server) halt(ctx context.Context, params agent.HaltParams) (none wire.None, err error) {
	s.spares.mu.Lock() // for good, so that no keeper starts
	// A process that has been killed can still be in the middle of a write.
	for _ = unix.Kill(-1, unix.SIGKILL); othersRun(); _ = unix.Kill(-1, unix.SIGKILL) {
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
	return none, s.root.Halt(params)
}

// othersRun goes by memory, which neither the dead nor the kernel's threads have.
func othersRun() bool {
	files, _ := filepath.Glob("/proc/[0-9]*/statm")
	for _, file := range files {
		if sizes, _ := os.ReadFile(file); file != "/proc/1/statm" && len(sizes) > 0 && sizes[0] != '0' {
			return true
		}
	}
	return false
}
