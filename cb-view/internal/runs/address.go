package runs

import (
	"strconv"
	"strings"
)

// An Address is where a server says that it can be reached, on the sandbox's own loopback.
type Address struct {
	// Start and End are offsets in the line.
	Start, End int
	Port       uint16
	// Path is what follows the first slash, in characters that need no quoting.
	Path string
}

const (
	scheme    = "http://"
	digits    = "0123456789"
	pathBytes = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_./?=&%#~+:@-"
)

// ownNames are what servers call themselves.
var ownNames = []string{"localhost:", "127.0.0.1:", "0.0.0.0:", "[::1]:", "[::]:"}

// Addresses finds those in a line of output.
func Addresses(line string) (found []Address) {
	for at := 0; ; {
		i := strings.Index(line[at:], scheme)
		if i < 0 {
			return found
		}
		start := at + i
		at = start + len(scheme)
		if a, ok := addressAt(line, start); ok {
			found, at = append(found, a), a.End
		}
	}
}

func addressAt(line string, start int) (Address, bool) {
	for _, name := range ownNames {
		rest, ok := strings.CutPrefix(line[start+len(scheme):], name)
		if !ok {
			continue
		}
		number := leading(rest, digits)
		port, err := strconv.ParseUint(number, 10, 16)
		a := Address{Start: start, End: len(line) - len(rest) + len(number), Port: uint16(port)}
		if path, ok := strings.CutPrefix(line[a.End:], "/"); ok {
			a.Path = strings.TrimRight(leading(path, pathBytes), ".:") // those are the sentence's
			a.End += 1 + len(a.Path)
		}
		return a, err == nil && port > 0
	}
	return Address{}, false
}

func leading(text, set string) string { return text[:len(text)-len(strings.TrimLeft(text, set))] }
