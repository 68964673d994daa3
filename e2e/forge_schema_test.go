//go:build schema

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/api"
)

// With this tag, the stand-in holds every request of every test to GitHub's schema, which CB_GITHUB_SCHEMA names.
func init() {
	publishedSchema = sync.OnceValue(func() *ast.Schema {
		text, err := os.ReadFile(os.Getenv("CB_GITHUB_SCHEMA"))
		if err != nil {
			panic("set CB_GITHUB_SCHEMA to what .ci/github-schema prints: " + err.Error())
		}
		return gqlparser.MustLoadSchema(&ast.Source{Input: string(text)})
	})
}

func TestEveryOperationConformsToGitHubsSchema(t *testing.T) {
	t.Parallel()
	if _, problems := gqlparser.LoadQueryWithRules(publishedSchema(), "{ viewer { nickname } }", nil); problems == nil {
		t.Fatal("the schema takes a field that GitHub lacks")
	}
	p := reviewForTrials(t)
	sent := p.requests(func() {
		p.trial()
		p.mustExport()
		p.With(func() {
			p.Old = true
			for thread := p.pull.Threads[0]; len(thread.Comments) <= 100; {
				thread.Comments = append(thread.Comments, p.pull.NewComment("other", "More."))
			}
		})
		p.fetch()
		_, _, err := api.StoreSuggest.Collect(t.Context(), p.wire(), p.subject)
		p.check(err)
		_, _, err = api.StoreInbox.Collect(t.Context(), p.wire(), api.RepoParams{})
		p.check(err)
	})

	files, _ := filepath.Glob(filepath.Join(harness.Root(), "cb-store", "internal", "github", "queries", "*"))
	declared := 0
	for _, file := range files {
		text, err := os.ReadFile(file)
		p.check(err)
		for _, name := range regexp.MustCompile(`(?m)^(?:query|mutation) (\w+)`).FindAllStringSubmatch(string(text), -1) {
			if declared++; !slices.ContainsFunc(sent, func(r standin.Request) bool { return r.Operation == name[1] }) {
				t.Errorf("%s was never sent, so it has not been checked", name[1])
			}
		}
	}
	if declared == 0 {
		t.Error("no operation was found")
	}
}
