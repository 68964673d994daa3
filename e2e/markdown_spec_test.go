package e2e

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

type example struct{ Markdown, HTML string }

// specExamples returns CommonMark's examples and those of GitHub's extensions, from goldmark's module. With CB_GFM_SPEC
// set to the spec.txt of GitHub's specification, it adds all of that file's.
func specExamples(t *testing.T) (examples []example) {
	goAlone(t, "cb-intel", "0", "mod", "download", "github.com/yuin/goldmark")
	dir := strings.TrimSpace(goAlone(t, "cb-intel", "0", "list", "-m", "-f", "{{.Dir}}", "github.com/yuin/goldmark"))
	read := func(path ...string) string {
		content, err := os.ReadFile(filepath.Join(path...))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	if err := json.Unmarshal([]byte(read(dir, "_test", "spec.json")), &examples); err != nil || len(examples) < 650 {
		t.Fatalf("%d examples, %v", len(examples), err)
	}
	add := func(pattern, text string) {
		matches := regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1)
		if len(matches) == 0 {
			t.Fatalf("no examples in %.40q", text)
		}
		for _, m := range matches {
			examples = append(examples, example{m[1], m[2]})
		}
	}
	for _, name := range []string{"table", "tasklist", "strikethrough", "linkify"} {
		add(`(?s)//[- ]+//\n(.*?)//[- ]+//\n(.*?)//[= ]+//`, read(dir, "extension", "_test", name+".txt"))
	}
	if spec := os.Getenv("CB_GFM_SPEC"); spec != "" {
		add("(?ms)^`{32} example[^\n]*\n(.*?)^\\.\n(.*?)^`{32}$", strings.ReplaceAll(read(spec), "→", "\t"))
	}
	return examples
}

func showsInOrder(page, text string) bool {
	for _, r := range strings.Join(strings.Fields(text), "") {
		var found bool
		if _, page, found = strings.Cut(page, string(r)); !found {
			return false
		}
	}
	return true
}

func TestEverySpecExampleRendersWithAllItsText(t *testing.T) {
	t.Parallel()
	home, repo, examples := harness.NewHome(t), harness.NewRepo(t), specExamples(t)
	var paths strings.Builder
	for i, e := range examples {
		repo.Write(fmt.Sprint(i), e.Markdown)
		fmt.Fprintln(&paths, i)
	}
	blobs := strings.Fields(repo.GitInput(strings.NewReader(paths.String()), "hash-object", "-w", "--no-filters", "--stdin-paths"))
	typeset := home.Typesetter(repo.Dir)
	pages := strings.Split(typeset(append([]string{"-width=300"}, blobs...)...), "\f")
	added := strings.Split(typeset(append([]string{"-width=300", "-added"}, blobs...)...), "\f")

	tags := regexp.MustCompile(`(?s)<!--.*?-->|</?[A-Za-z](?:"[^"]*"|'[^']*'|[^>])*>`)
	for i, e := range examples {
		text := html.UnescapeString(tags.ReplaceAllString(e.HTML, ""))
		// Versions of the specification differ on what is a comment, and a comment shows only in a change.
		if !showsInOrder(pages[i], text) && !strings.Contains(text, "<!--") || !showsInOrder(added[i], text) {
			t.Errorf("%q loses some of %q:\n%s\nand when added:\n%s", e.Markdown, text, pages[i], added[i])
		}
	}
	t.Logf("%d examples", len(examples))
}
