package analyse

import (
	"testing"

	sitter "github.com/smacker/go-tree-sitter"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/parser"
)

// Tree-sitter's own compiler knows which patterns can never match, and package query does not.
func TestQueriesSuitTheirGrammars(t *testing.T) {
	for _, language := range grammar.Languages {
		t.Run(language.Name, func(t *testing.T) {
			t.Parallel()
			if _, err := new(Analyser).load(language.Name); err != nil {
				t.Error(err)
			}
			source, _ := language.Queries()
			if _, err := sitter.NewQuery([]byte(source), parser.Grammar(language.Name)); err != nil {
				t.Error(err)
			}
		})
	}
}
