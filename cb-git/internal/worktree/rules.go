package worktree

import (
	"io"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"code-browser/cb-git/internal/attributes"
	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/glob"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// rules are the ignore patterns and the attributes of one directory, and through outer those that rank below them.
type rules struct {
	outer      *rules
	prefix     string
	depth      int
	ignore     []exclusion
	attributes attributes.File
}

// An exclusion is a line of a .gitignore.
type exclusion struct {
	glob.Pattern
	negated, onlyDirectories bool
}

func (s *scan) parseRules(ignore, attrs string) *rules {
	r := &rules{attributes: attributes.Parse(attrs, "text", "eol", "crlf", "filter")}
	for line := range strings.Lines(s.fold(strings.TrimPrefix(ignore, "\uFEFF"))) {
		line = trimSpaces(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		if line == "" || line[0] == '#' {
			continue
		}
		var e exclusion
		line, e.negated = strings.CutPrefix(line, "!")
		line, e.onlyDirectories = strings.CutSuffix(line, "/")
		e.Pattern = glob.Compile(line)
		r.ignore = append(r.ignore, e)
	}
	return r
}

// trimSpaces drops the spaces at the end of a pattern, but for one that a backslash protects.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	if backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`)); backslashes%2 == 1 && trimmed != line {
		return trimmed + " "
	}
	return trimmed
}

func (s *scan) fold(text string) string {
	if s.IgnoreCase {
		return strings.ToLower(text)
	}
	return text
}

// outerRules reads the files that are no part of the tree.
func (s *scan) outerRules() (*rules, error) {
	var content [4]string
	for i, path := range [...]string{s.Excludes[0], s.Excludes[1], s.Attributes[0], s.Attributes[1]} {
		var err error
		// Git too does without the user's files when it cannot reach them, as in another user's home.
		if content[i], err = gitdir.ReadOptional(path, maxRules); err != nil && (i%2 == 1 || wire.CodeOf(err) != wire.Denied) {
			return nil, err
		}
	}
	s.overrides = s.parseRules("", content[3])
	own := s.parseRules(content[1], "")
	own.outer = s.parseRules(content[0], content[2])
	return own, nil
}

// addRules reads a directory's own files. Like git, it passes over one that is a symlink.
func (s *scan) addRules(d *directory) error {
	var content [2]string
	for i, name := range [...]string{".gitignore", ".gitattributes"} {
		if !d.unclaimed[name] {
			continue
		}
		file, size, err := s.openFile(d, name)
		if file == nil && err == nil {
			continue
		} else if err != nil {
			return err
		}
		text, err := io.ReadAll(io.LimitReader(file, maxRules))
		if _ = file.Close(); err != nil {
			return s.unreadable(d.prefix+name, err)
		} else if size > maxRules {
			return wire.Errorf(wire.Limit, "%s is over the limit of %d MiB; shorten it", api.Path(d.prefix+name).Quoted(), maxRules>>20)
		}
		content[i] = string(text)
	}
	if content != [2]string{} {
		own := s.parseRules(content[0], content[1])
		own.outer, own.prefix, own.depth = d.rules, d.prefix, d.depth
		d.rules = own
	}
	return nil
}

// openFile returns nil unless the name is that of a regular file. It never waits, as opening a FIFO would.
func (s *scan) openFile(d *directory, name string) (io.ReadCloser, int64, error) {
	file, err := s.open(d, name, unix.O_NONBLOCK)
	if file == nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, file.Close()
	}
	return file, info.Size(), nil
}

func (s *scan) ignores(d *directory, name string, isDirectory bool) bool {
	names := strings.Split(s.fold(d.prefix+name), "/")
	for r := d.rules; r != nil; r = r.outer {
		for _, e := range slices.Backward(r.ignore) {
			if (isDirectory || !e.onlyDirectories) && e.Match(names[r.depth:]) {
				return !e.negated
			}
		}
	}
	return false
}

func (s *scan) attribute(d *directory, path, name string) string {
	value, mentioned := s.overrides.attributes.Value(name, path)
	for r := d.rules; r != nil && !mentioned; r = r.outer {
		value, mentioned = r.attributes.Value(name, path[len(r.prefix):])
	}
	return value
}
