// Package address reads what is typed into the omnibar as somewhere to go.
package address

import (
	"path/filepath"
	"strconv"
	"strings"

	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
	"code-browser/lib/giturl"
)

// Place reads PATH, PATH:LINE, PATH:LINE:COLUMN or PATH:LINE-LINE, as compilers and cb itself write them. Without the
// path, which may be only part of one, the numbers are in the current file.
func Place(text string) intent.Place {
	rest, numbers := ":"+strings.TrimSuffix(text, ":"), []int{}
	for len(numbers) < 2 && rest != "" {
		cut := strings.LastIndexByte(rest, ':')
		first, _, _ := strings.Cut(rest[cut+1:], "-")
		n, err := strconv.ParseUint(first, 10, 31)
		if err != nil || strings.Trim(rest[cut+1:], "0123456789-") != "" {
			break
		}
		rest, numbers = rest[:cut], append([]int{max(int(n), 1)}, numbers...)
	}
	rest, numbers = strings.TrimPrefix(rest, ":"), append(numbers, 0, 0)
	path, err := api.ParsePath(rest)
	if err != nil {
		path = api.Path(rest)
	}
	return intent.Place{Path: path, Line: numbers[0], Column: numbers[1]}
}

// Repository reads a URL or a directory that starts with /, ~, ./ or ../, and the range of commits that may follow it.
func Repository(text, home, workingDir string) (intent.Subject, bool) {
	var params intent.Subject
	if cut := strings.LastIndexByte(text, ' '); cut >= 0 && IsRange(text[cut+1:]) {
		text, params.Range = strings.TrimSpace(text[:cut]), text[cut+1:]
	}
	switch first, rest, _ := strings.Cut(text, "/"); {
	case text == "":
		return params, false
	case giturl.Is(text) && (strings.Contains(text, "://") || Place(text).Line == 0):
		params.URL = text
		return params, true
	case first == "~":
		text = filepath.Join(home, rest)
	case first == "." || first == "..":
		text = filepath.Join(workingDir, text)
	case first != "":
		return intent.Subject{}, false
	}
	params.Repo = api.Path(filepath.Clean(text))
	return params, true
}

// IsRange reports whether text has the form A..B or A...B.
func IsRange(text string) bool {
	return strings.Contains(text, "..") && strings.Trim(text, ".") != "" && !strings.ContainsAny(text, " [") &&
		!strings.Contains(text, "../")
}
