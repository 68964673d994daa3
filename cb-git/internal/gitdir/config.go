package gitdir

import (
	"fmt"
	"strings"
)

// A key names a config setting. The section and name are in lower case.
type key struct{ section, subsection, name string }

// repeats reports whether every value of the key counts.
func (k key) repeats() bool {
	return k.section == "remote" && (k.name == "url" || k.name == "fetch") || k.section == "include"
}

const configSpace = " \t\r"

// parseConfig reads git's config syntax. Of a key that is set twice, the last value counts; but those of one
// that repeats are joined by NULs.
func parseConfig(content string) (map[key]string, error) {
	config := map[key]string{}
	content = strings.ReplaceAll(strings.TrimPrefix(content, "\uFEFF"), "\r\n", "\n")
	var k key
	for rest, ok := content, true; ; {
		if rest = strings.TrimLeft(rest, configSpace+"\n"); rest == "" {
			return config, nil
		}
		start := len(content) - len(rest)
		switch rest[0] {
		case '#', ';':
			_, rest, _ = strings.Cut(rest, "\n")
		case '[':
			k, rest, ok = cutSection(rest[1:])
		default:
			var value string
			k.name, value, rest, ok = cutSetting(rest)
			if earlier, set := config[k]; set && k.repeats() {
				value = earlier + "\x00" + value
			}
			config[k] = value
		}
		if !ok {
			return nil, fmt.Errorf("has a syntax error on line %d", 1+strings.Count(content[:start], "\n"))
		}
	}
}

// cutName splits s after the letters, digits, dots and hyphens that start it.
func cutName(s string) (name, rest string) {
	rest = strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-")
	return strings.ToLower(s[:len(s)-len(rest)]), rest
}

// cutSection reads `core]`, `remote "origin"]` or the older `remote.origin]`.
func cutSection(s string) (k key, rest string, ok bool) {
	name, rest := cutName(s)
	k.section, k.subsection, _ = strings.Cut(name, ".")
	if quoted, found := strings.CutPrefix(strings.TrimLeft(rest, configSpace), `"`); found {
		var subsection []byte
		for rest = quoted; rest != "" && rest[0] != '"' && rest[0] != '\n'; rest = rest[1:] {
			if rest[0] == '\\' && len(rest) > 1 {
				rest = rest[1:]
			}
			subsection = append(subsection, rest[0])
		}
		k.subsection, rest = string(subsection), strings.TrimPrefix(rest, `"`)
	}
	rest, ok = strings.CutPrefix(rest, "]")
	return k, rest, ok && name != ""
}

// cutSetting reads `name = value`, or a lone name, which means true.
func cutSetting(s string) (name, value, rest string, ok bool) {
	name, rest = cutName(s)
	rest = strings.TrimLeft(rest, configSpace)
	switch {
	case name == "":
		return "", "", "", false
	case rest == "" || rest[0] == '\n':
		return name, "true", rest, true
	case rest[0] != '=':
		return "", "", "", false
	}
	value, rest, ok = cutValue(rest[1:])
	return name, value, rest, ok
}

// cutValue reads up to the end of the line or a comment, dropping unquoted space at both ends.
func cutValue(s string) (value, rest string, ok bool) {
	var text []byte
	kept, quoted := 0, false // text[kept:] is space that counts only if more follows
	for ; s != "" && s[0] != '\n' && (quoted || s[0] != '#' && s[0] != ';'); s = s[1:] {
		switch c := s[0]; {
		case !quoted && strings.IndexByte(configSpace, c) >= 0:
			if len(text) > 0 {
				text = append(text, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c != '\\':
			text = append(text, c)
		case len(s) > 1:
			s = s[1:]
			if i := strings.IndexByte(`ntb"\`, s[0]); i >= 0 {
				text = append(text, "\n\t\b\"\\"[i])
			} else if s[0] != '\n' {
				return "", "", false
			}
		}
		kept = len(text)
	}
	return string(text[:kept]), s, !quoted
}
