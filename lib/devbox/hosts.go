package devbox

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"code-browser/lib/atomicfile"
	"code-browser/lib/profile"
)

// KnownHosts returns the file in which a profile keeps its boxes' host keys.
func KnownHosts(p profile.Profile) string { return filepath.Join(Dir(p), "known_hosts") }

// Trust makes key the only one for a host in a known_hosts file. The server has vouched for it, and TLS for the server.
func Trust(file, host, key string) error {
	if ok, _ := regexp.MatchString(`^ssh-ed25519 [A-Za-z0-9+/]{68}$`, key); !ok {
		return errors.New("the server gave a host key that is not an Ed25519 key")
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	// An editor opens several connections at once.
	lock, err := os.Open(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	text, _ := os.ReadFile(file) // every line can be had again
	lines, line := slices.Collect(strings.Lines(string(text))), host+" "+key+"\n"
	if slices.Contains(lines, line) {
		return nil
	}
	lines = slices.DeleteFunc(lines, func(old string) bool { return strings.HasPrefix(old, host+" ") })
	return atomicfile.Write(file, []byte(line+strings.Join(lines, "")))
}
