// Package listeners finds the TCP ports that can be reached on loopback, and the programs behind them, in /proc.
package listeners

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"io"
	"net/netip"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"code-browser/lib/agent"
)

// maxName bounds what is read of a command line.
const maxName = 256

// A Finder remembers whose each socket is, since finding that out means reading every process's descriptors.
type Finder struct {
	mu     sync.Mutex
	owners map[string]string // by inode
}

type socket struct {
	port  uint16
	inode string
}

// Find lists the ports in the network namespaces of some processes, each named by its folder under /proc.
func (f *Finder) Find(processes ...string) []agent.Port {
	var sockets []socket
	for _, process := range processes {
		for _, table := range []string{"tcp", "tcp6"} {
			// There is no table without IPv6, or once the process has gone.
			if file, err := os.Open(path.Join("/proc", process, "net", table)); err == nil {
				sockets = append(sockets, parse(file)...)
				file.Close()
			}
		}
	}
	slices.SortStableFunc(sockets, func(a, b socket) int { return cmp.Compare(a.port, b.port) })
	sockets = slices.CompactFunc(sockets, func(a, b socket) bool { return a.port == b.port })

	f.mu.Lock()
	defer f.mu.Unlock()
	if slices.ContainsFunc(sockets, func(s socket) bool { _, known := f.owners[s.inode]; return !known }) {
		f.owners = owners(sockets)
	}
	ports := []agent.Port{}
	for _, s := range sockets {
		ports = append(ports, agent.Port{Port: s.port, Process: f.owners[s.inode]})
	}
	return ports
}

// parse reads a table of sockets as far as its listeners go, which the kernel puts first.
func parse(table io.Reader) (sockets []socket) {
	const listening = "0A"
	lines := bufio.NewScanner(table)
	for lines.Scan(); lines.Scan(); { // the first is a heading
		fields := strings.Fields(lines.Text())
		if len(fields) < 10 || fields[3] != listening {
			break
		}
		address, port, _ := strings.Cut(fields[1], ":")
		if number, err := strconv.ParseUint(port, 16, 16); err == nil && takesLoopback(address) {
			sockets = append(sockets, socket{uint16(number), fields[9]})
		}
	}
	return sockets
}

// takesLoopback takes an address as the kernel prints it: 32-bit words, each in the machine's byte order.
func takesLoopback(text string) bool {
	raw, err := hex.DecodeString(text)
	if err != nil || len(raw)%4 != 0 {
		return false
	}
	for word := range slices.Chunk(raw, 4) {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	address = address.Unmap()
	return address.IsUnspecified() || address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// owners has an entry for every socket, which is empty if no process is seen to hold it.
func owners(sockets []socket) map[string]string {
	names := map[string]string{}
	for _, s := range sockets {
		names[s.inode] = ""
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // fails only for a bad pattern
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor) // it may have been closed
		inode, isSocket := strings.CutPrefix(strings.TrimSuffix(target, "]"), "socket:[")
		if name, wanted := names[inode]; isSocket && wanted && name == "" {
			names[inode] = program(path.Dir(path.Dir(descriptor)))
		}
	}
	return names
}

// program goes by the command line, since runtimes give their first thread names such as MainThread.
func program(process string) string {
	file, err := os.Open(path.Join(process, "cmdline"))
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := io.ReadAll(io.LimitReader(file, maxName))
	words := strings.FieldsFunc(string(line), func(r rune) bool { return r == 0 || r == ' ' })
	if len(words) == 0 {
		return ""
	}
	return strings.TrimSuffix(path.Base(words[0]), ":")
}
