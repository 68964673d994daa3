package api

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A Path holds a file name's exact bytes.
//
// JSON cannot carry invalid UTF-8, so a path that is invalid UTF-8, or that starts with a double quote, is written
// with git's C-style quoting. Every other path is written as it is.
type Path string

// The escapes that have a letter of their own.
const (
	escapedBytes   = "\a\b\t\n\v\f\r\"\\"
	escapedLetters = `abtnvfr"\`
)

// Quoted returns p as it is written in JSON and accepted on command lines.
func (p Path) Quoted() string {
	if utf8.ValidString(string(p)) && !strings.HasPrefix(string(p), `"`) {
		return string(p)
	}
	quoted := []byte{'"'}
	for _, c := range []byte(p) {
		if i := strings.IndexByte(escapedBytes, c); i >= 0 {
			quoted = append(quoted, '\\', escapedLetters[i])
		} else if c < ' ' || c > '~' {
			quoted = fmt.Appendf(quoted, `\%03o`, c)
		} else {
			quoted = append(quoted, c)
		}
	}
	return string(append(quoted, '"'))
}

// ParsePath undoes Quoted. Text that does not start with a double quote is the path itself.
func ParsePath(s string) (Path, error) {
	rest, quoted := strings.CutPrefix(s, `"`)
	if !quoted {
		return Path(s), nil
	}
	var path []byte
	for rest != `"` {
		c, size := unquoteByte(rest)
		if size == 0 {
			return "", fmt.Errorf(`the path %s is badly quoted; a name that starts with a quote is written "\"name"`, s)
		}
		path, rest = append(path, c), rest[size:]
	}
	return Path(path), nil
}

// unquoteByte reads one byte from inside a quoted path. Its size is 0 if s does not start with one.
func unquoteByte(s string) (c byte, size int) {
	switch {
	case len(s) < 2 || s[0] == '"':
		return 0, 0
	case s[0] != '\\':
		return s[0], 1
	case strings.IndexByte(escapedLetters, s[1]) >= 0:
		return escapedBytes[strings.IndexByte(escapedLetters, s[1])], 2
	case len(s) >= 4 && s[1] <= '3' && strings.Trim(s[1:4], "01234567") == "":
		return (s[1]-'0')<<6 | (s[2]-'0')<<3 | (s[3] - '0'), 4
	}
	return 0, 0
}

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.Quoted()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePath(string(text))
	return err
}
