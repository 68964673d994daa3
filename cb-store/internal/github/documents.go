package github

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Blank lines separate the definitions in these files. A line that ends in newer is left out for a server that rejects it.
//
//go:embed queries/*.graphql
var queryFiles embed.FS

const newer = "# newer"

// definitions holds each operation and fragment by its name.
var definitions = sync.OnceValue(func() map[string]string {
	all := map[string]string{}
	files, _ := fs.Glob(queryFiles, "queries/*") // the pattern is valid
	for _, file := range files {
		text, _ := queryFiles.ReadFile(file) // it is embedded
		for definition := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			name, _, _ := strings.Cut(strings.Fields(definition)[1], "(")
			all[name] = definition
		}
	}
	return all
})

// document returns an operation with the fragments that it uses. A server refuses one that it does not use.
func document(operation string, old bool) string {
	var parts []string
	for names := []string{operation}; len(parts) < len(names); {
		definition := definitions()[names[len(parts)]]
		parts = append(parts, definition)
		for word := range strings.FieldsSeq(definition) {
			if name, ok := strings.CutPrefix(word, "..."); ok && name != "" && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	lines := strings.Split(strings.Join(parts, "\n"), "\n")
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return old && strings.HasSuffix(line, newer) }), "\n")
}
