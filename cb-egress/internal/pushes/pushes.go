// Package pushes reads which refs a git push would move.
package pushes

import (
	"io"
	"strconv"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

const (
	// maxCommands bounds what comes before the pack, in bytes. That is room for about 8,000 refs.
	maxCommands = 1 << 20
	// sizeDigits is the length of a packet's size, which counts itself.
	sizeDigits = 4
)

// Read takes the commands from the start of a request to git-receive-pack, and nothing after them. It reports whether
// the updates are all that the push asks for. Whatever it does not know makes that false.
func Read(body io.Reader) (updates []api.PushUpdate, whole bool) {
	for body = io.LimitReader(body, maxCommands); ; {
		var digits [sizeDigits]byte
		if _, err := io.ReadFull(body, digits[:]); err != nil {
			return nil, false
		}
		size, err := strconv.ParseUint(string(digits[:]), 16, 16)
		if err == nil && size == 0 {
			return updates, true
		} else if err != nil || size <= sizeDigits {
			return nil, false
		}
		packet := make([]byte, size-sizeDigits)
		if _, err := io.ReadFull(body, packet); err != nil {
			return nil, false
		}
		command, capabilities, _ := strings.Cut(strings.TrimSuffix(string(packet), "\n"), "\x00")
		switch words := strings.Split(command, " "); {
		case strings.Contains(capabilities, "push-options"):
			return nil, false
		case len(words) == 2 && words[0] == "shallow" && gitid.Valid(words[1]):
		case len(words) == 3 && gitid.Valid(words[0]) && gitid.Valid(words[1]):
			updates = append(updates, api.PushUpdate{Old: words[0], New: words[1], Ref: words[2]})
		default:
			return nil, false
		}
	}
}
