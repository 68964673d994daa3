// Package author finds the user's name in their global git settings. A repository's settings are never read.
package author

import (
	"cmp"
	"os"
	"os/user"
	"path/filepath"
	"strings"
)

const (
	// maxDepth bounds a chain of includes, as git does.
	maxDepth = 10
	// maxSize bounds one settings file.
	maxSize = 1 << 20
)

// Name returns the global user.name, or else the login name. An includeIf is passed over, since its condition is about
// a repository.
func Name() string {
	home := os.Getenv("HOME")
	files := []string{
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		filepath.Join(home, ".gitconfig"),
	}
	if only, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		files = []string{only}
	}
	var name string
	for _, file := range files {
		name = cmp.Or(nameIn(file, home, maxDepth), name)
	}
	if name != "" {
		return name
	}
	if u, err := user.Current(); err == nil {
		name = u.Username
	}
	return cmp.Or(name, os.Getenv("USER"), "anonymous")
}

func nameIn(file, home string, depth int) (name string) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSize || depth == 0 {
		return ""
	}
	content, _ := os.ReadFile(file) // what cannot be read names nobody
	for _, s := range parse(string(content)) {
		switch s.key {
		case "user.name":
			name = s.value
		case "include.path":
			path := s.value
			if rest, ok := strings.CutPrefix(path, "~/"); ok {
				path = filepath.Join(home, rest)
			} else if !filepath.IsAbs(path) {
				path = filepath.Join(filepath.Dir(file), path)
			}
			name = cmp.Or(nameIn(path, home, depth-1), name)
		}
	}
	return name
}

type setting struct{ key, value string }

func parse(rest string) (settings []setting) {
	rest = strings.ReplaceAll(strings.TrimPrefix(rest, "\ufeff"), "\r\n", "\n")
	var section string
	for rest = strings.TrimSpace(rest); rest != ""; rest = strings.TrimSpace(rest) {
		if rest[0] == '[' {
			section, rest, _ = strings.Cut(rest[1:], "]")
			continue
		}
		end := strings.IndexAny(rest, "=#;\n")
		if end < 0 || rest[end] != '=' {
			_, rest, _ = strings.Cut(rest, "\n")
			continue
		}
		s := setting{key: strings.ToLower(section + "." + strings.TrimSpace(rest[:end]))}
		s.value, rest = value(rest[end+1:])
		settings = append(settings, s)
	}
	return settings
}

// value reads up to the end of a line or the start of a comment.
func value(s string) (value, rest string) {
	var out []byte
	quoted := false
	for ; s != "" && s[0] != '\n' && (quoted || s[0] != '#' && s[0] != ';'); s = s[1:] {
		switch {
		case s[0] == '"':
			quoted = !quoted
		case s[0] != '\\' || len(s) == 1:
			out = append(out, s[0])
		default:
			if s = s[1:]; s[0] == 'n' || s[0] == 't' {
				out = append(out, ' ')
			} else if s[0] != '\n' {
				out = append(out, s[0])
			}
		}
	}
	return strings.TrimSpace(string(out)), s
}
