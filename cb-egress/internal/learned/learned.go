// Package learned keeps the hosts that package managers were seen to reach, as part of the packages preset.
package learned

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"code-browser/lib/egress"
)

// maxFile bounds what is read, in bytes.
const maxFile = 1 << 20

// A Host is one line of the file: a manager's name and a rule.
type Host struct {
	Manager string
	Rule    egress.Rule
}

// A File is named by its path.
type File string

// In returns the file of a profile's data directory.
func In(data string) File { return File(filepath.Join(data, "egress", "learned")) }

// IsManager reports whether a name can stand in the file.
func IsManager(name string) bool {
	return name != "" && len(name) <= 64 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789._-") == ""
}

// Read returns the hosts. A line or a file that cannot be read allows nothing.
func (f File) Read() (hosts []Host) {
	file, err := os.Open(string(f))
	if err != nil {
		return nil
	}
	defer file.Close()
	content, _ := io.ReadAll(io.LimitReader(file, maxFile))
	for line := range strings.Lines(string(content)) {
		// A line that was cut short could name another host.
		if words := strings.Fields(line); len(words) == 2 && strings.HasSuffix(line, "\n") && IsManager(words[0]) {
			if rule, err := egress.ParseRule(words[1]); err == nil {
				hosts = append(hosts, Host{words[0], rule})
			}
		}
	}
	return hosts
}

// Add appends a host.
func (f File) Add(host Host) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(f), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, host.Manager, host.Rule)
	return cmp.Or(err, file.Close())
}
