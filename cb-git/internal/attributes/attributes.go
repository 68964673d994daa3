// Package attributes reads .gitattributes files. Of the macros it knows only git's own, binary.
package attributes

import (
	"slices"
	"strings"

	"code-browser/cb-git/internal/glob"
	"code-browser/lib/api"
)

// maxLine is the length from which git ignores a line of attributes.
const maxLine = 2048

// The values of an attribute that is given none of its own.
const (
	Unspecified = ""
	Set         = "=set"
	Unset       = "=unset"
)

// A File is the lines of one .gitattributes file.
type File []rule

type rule struct {
	pattern glob.Pattern
	values  map[string]string
}

// Parse reads the lines that mention one of some attributes.
func Parse(content string, wanted ...string) (file File) {
	for line := range strings.Lines(strings.TrimPrefix(content, "\uFEFF")) {
		line = strings.Trim(line, " \t\r\n")
		if line == "" || line[0] == '#' || len(line) >= maxLine || strings.HasPrefix(line, "[attr]") {
			continue
		}
		pattern, attributes := cutPattern(line)
		// Git allows no negated patterns here, and one for a directory says nothing of the files in it.
		if values := valuesOf(attributes, wanted); len(values) > 0 && !strings.HasPrefix(pattern, "!") && !strings.HasSuffix(pattern, "/") {
			file = append(file, rule{glob.Compile(pattern), values})
		}
	}
	return file
}

// Value returns what the last line that mentions an attribute says of a path from the file's directory.
func (f File) Value(attribute, path string) (value string, mentioned bool) {
	if len(f) == 0 {
		return Unspecified, false
	}
	names := strings.Split(path, "/")
	for _, rule := range slices.Backward(f) {
		if value, ok := rule.values[attribute]; ok && rule.pattern.Match(names) {
			return value, true
		}
	}
	return Unspecified, false
}

func cutPattern(line string) (pattern, rest string) {
	for i := 1; line[0] == '"' && i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if line[i] == '"' {
			if unquoted, err := api.ParsePath(line[:i+1]); err == nil {
				return string(unquoted), line[i+1:]
			}
			break
		}
	}
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], line[end:]
	}
	return line, ""
}

func valuesOf(attributes string, wanted []string) map[string]string {
	values := map[string]string{}
	for attribute := range strings.FieldsSeq(attributes) {
		name, value, valued := strings.Cut(attribute, "=")
		switch {
		case attribute == "binary":
			name, value = "text", Unset
		case attribute[0] == '!':
			name, value = name[1:], Unspecified
		case attribute[0] == '-':
			name, value = name[1:], Unset
		case !valued:
			value = Set
		}
		if slices.Contains(wanted, name) {
			values[name] = value
		}
	}
	return values
}
