//go:build linux

package serve

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func (s *server) halt(ctx context.Context, params agent.HaltParams) (none wire.None, err error) {
	s.spares.mu.Lock() // for good, so that no keeper starts
	for {
		_ = unix.Kill(-1, unix.SIGKILL) // fails only if there is nobody to kill
		// A process that has been killed can still be in the middle of a write.
		if !othersRun() {
			return none, s.root.Halt(params)
		}
		select {
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
}

// othersRun reports whether any thread is left but the agent's, the kernel's and the dead.
func othersRun() bool {
	const kernelThread = 0x200000 // PF_KTHREAD
	files, _ := filepath.Glob("/proc/[0-9]*/task/*/stat")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		// After the name come the state, five other fields and the flags.
		fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
		if len(fields) < 7 || fields[0] == "Z" || strings.HasPrefix(file, "/proc/1/") {
			continue
		}
		if flags, _ := strconv.ParseUint(fields[6], 10, 64); flags&kernelThread == 0 {
			return true
		}
	}
	return false
}
