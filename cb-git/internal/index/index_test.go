package index_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/cb-git/internal/index"
)

// FuzzParse starts from each form of index that git writes, and lets it stand in for the shared index too.
func FuzzParse(f *testing.F) {
	r := gittest.Init(f)
	r.Write("dir/a", "a")
	r.Write("dir/b", "b")
	r.Git("add", ".")
	for _, flag := range []string{"--index-version=2", "--index-version=4", "--split-index"} {
		r.Git("update-index", flag)
		content, err := os.ReadFile(r.Join(".git/index"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(content))
	}
	f.Fuzz(func(t *testing.T, content string) {
		entries, _ := index.Parse(content, 20, func(string) (string, error) { return content, nil })
		if !slices.IsSortedFunc(entries, func(a, b index.Entry) int { return strings.Compare(a.Path, b.Path) }) {
			t.Errorf("the entries are out of order: %v", entries)
		}
	})
}
