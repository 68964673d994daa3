package served

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Spool is where the server's machines keep their files.
func (s *Server) Spool() string { return filepath.Join(s.Home.Dir, "cache", "server", "spool") }

// Machines lists the running server's children, zombies too, without its supervisor. It needs Linux's /proc.
func (s *Server) Machines() (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		pid, rest, _ := strings.Cut(string(text), " (")
		name, rest, _ := strings.Cut(rest, ") ")
		if fields := strings.Fields(rest); len(fields) > 1 && fields[1] == fmt.Sprint(s.PID()) && name != "cb" {
			n, _ := strconv.Atoi(pid)
			pids = append(pids, n)
		}
	}
	return pids
}
