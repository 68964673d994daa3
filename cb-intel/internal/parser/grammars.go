//go:build cgo

package parser

import (
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/bash"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/csharp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/php"
	"github.com/smacker/go-tree-sitter/python"
	"github.com/smacker/go-tree-sitter/ruby"
	"github.com/smacker/go-tree-sitter/rust"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"
)

// grammars is apart from package grammar's table so that the service, which reads that table, links no C.
var grammars = map[string]func() *sitter.Language{
	"Go":         golang.GetLanguage,
	"Python":     python.GetLanguage,
	"Rust":       rust.GetLanguage,
	"JavaScript": javascript.GetLanguage,
	"TypeScript": typescript.GetLanguage,
	"TSX":        tsx.GetLanguage,
	"Java":       java.GetLanguage,
	"C":          c.GetLanguage,
	"C++":        cpp.GetLanguage,
	"C#":         csharp.GetLanguage,
	"Ruby":       ruby.GetLanguage,
	"PHP":        php.GetLanguage,
	"Bash":       bash.GetLanguage,
}

// generated lists the grammars that have no hand-written scanner. Only their trees are reused, since a scanner that
// keeps its state badly makes the parser reuse too much, and a change would then look like none.
var generated = []string{"Go", "Java", "C"}

// Grammar returns tree-sitter's grammar for a language, or nil.
func Grammar(language string) *sitter.Language {
	if load, ok := grammars[language]; ok {
		return load()
	}
	return nil
}
