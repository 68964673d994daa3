package settings

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// set returns the source with a value at path, in the style that the table is already written in.
func (d document) set(path []string, literal string) string {
	if s, ok := d.last(func(s statement) bool { return s.kind <= inlineTable && slices.Equal(s.path, path) }); ok {
		return d.replace(s.value, s.end, literal)
	}
	table := path[:len(path)-1]
	assign := func(depth int) string { return joinKey(path[depth:]) + " = " + literal }
	if s, ok := d.last(func(s statement) bool { return s.kind == inlineTable && hasPrefix(table, s.path) }); ok {
		if member, ok := d.last(func(m statement) bool { return m.member && m.depth == len(s.path) && hasPrefix(m.path, s.path) }); ok {
			return d.replace(member.end, member.end, ", "+assign(len(s.path)))
		}
		return d.replace(s.value+1, s.value+1, " "+assign(len(s.path))+" ")
	}
	sibling := func(s statement) bool {
		return s.kind <= inlineTable && !s.member && s.depth <= len(table) && hasPrefix(s.path, table)
	}
	if s, ok := d.last(sibling); ok {
		return d.addLine(s, assign(s.depth))
	}
	if s, ok := d.last(func(s statement) bool { return s.kind == header && slices.Equal(s.path, table) }); ok {
		return d.addLine(s, assign(len(table)))
	}
	source, eol := d.source, d.eol()
	for source != "" && !strings.HasSuffix(source, eol+eol) {
		source += eol
	}
	return source + "[" + joinKey(table) + "]" + eol + assign(len(table)) + eol
}

// unset returns the source without the value at path. A comment beside it stays.
func (d document) unset(path []string) string {
	s, ok := d.last(func(s statement) bool { return s.kind <= inlineTable && slices.Equal(s.path, path) })
	if !ok {
		return d.source
	}
	before, after := d.source[:s.start], strings.TrimLeft(d.source[s.end:], " \t")
	if s.member {
		if rest, ok := strings.CutPrefix(after, ","); ok {
			after = strings.TrimLeft(rest, " \t")
		} else if rest, ok := strings.CutSuffix(strings.TrimRight(before, " \t"), ","); ok {
			return rest + d.source[s.end:]
		}
	}
	margin := strings.TrimRight(before, " \t")
	if line, rest, _ := strings.Cut(after, "\n"); strings.TrimSpace(line) == "" && (margin == "" || strings.HasSuffix(margin, "\n")) {
		return margin + rest
	}
	return before + after
}

func (d document) last(matches func(statement) bool) (statement, bool) {
	for _, s := range slices.Backward(d.statements) {
		if matches(s) {
			return s, true
		}
	}
	return statement{}, false
}

func (d document) replace(start, end int, text string) string {
	return d.source[:start] + text + d.source[end:]
}

// addLine puts a line below a statement, with the same indent.
func (d document) addLine(above statement, line string) string {
	indent := d.source[strings.LastIndexByte(d.source[:above.start], '\n')+1 : above.start]
	end := len(d.source)
	if i := strings.IndexAny(d.source[above.end:], "\r\n"); i >= 0 {
		end = above.end + i
	}
	return d.replace(end, end, d.eol()+indent+line)
}

func (d document) eol() string {
	if strings.Contains(d.source, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// joinKey writes a path as a dotted key.
func joinKey(path []string) string {
	const bare = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	parts := slices.Clone(path)
	for i, part := range parts {
		if part == "" || strings.Trim(part, bare) != "" {
			parts[i] = quote(part)
		}
	}
	return strings.Join(parts, ".")
}

// quote writes a TOML string. Go's own quoting has escapes that TOML lacks.
func quote(s string) string {
	var quoted strings.Builder
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			quoted.WriteString(`\` + string(r))
		case unicode.IsControl(r):
			fmt.Fprintf(&quoted, `\u%04X`, r)
		default:
			quoted.WriteRune(r)
		}
	}
	return `"` + quoted.String() + `"`
}
