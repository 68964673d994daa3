package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob(filepath.Join(harness.Root(), "*.md"))
	docs, _ := filepath.Glob(filepath.Join(harness.Root(), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range slices.Concat(top, docs) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	var (
		code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
		link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
		heading = regexp.MustCompile(`(?m)^#+ (.*)`)
		dropped = regexp.MustCompile(`[^\w -]`)
	)
	pages, readme := manual(t), filepath.Join(harness.Root(), "README.md")
	for path, text := range pages {
		if path != readme && !strings.Contains(pages[readme], filepath.Base(path)+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, match := range link.FindAllStringSubmatch(code.ReplaceAllString(text, "code"), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			named := func(h []string) bool {
				return strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == match[2]
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), named) {
				t.Errorf("%s has a dead link: %s", filepath.Base(path), match[0][1:])
			}
		}
	}
}
