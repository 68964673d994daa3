package language

import (
	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// replacements holds the lexers that are used in place of chroma's, by the names of those.
var replacements = map[string]chroma.Lexer{"PHP": php, "PHTML": php, "TypeScript": typeScript}

// php is PHP inside HTML. Chroma's own pairing of the two is eager.
var php = chroma.MustNewLexer(
	&chroma.Config{Name: "PHP", DotAll: true, CaseInsensitive: true},
	func() chroma.Rules {
		return rulesOf("PHP").Rename("root", "php").Merge(chroma.Rules{"root": {
			{Pattern: `<\?(php|=)?`, Type: chroma.CommentPreproc, Mutator: chroma.Push("php")},
			{Pattern: `.+?(?=<\?|\z)`, Type: chroma.Using("HTML")},
		}})
	},
).SetRegistry(lexers.GlobalLexerRegistry)

// typeScript lacks JSX, which chroma's lexer sees in every list of type parameters.
var typeScript = withTags("TypeScript", func(chroma.Rule) []chroma.Rule { return nil })

// In TSX, a tag does not open straight after a name or a bracket.
var _ = lexers.Register(withTags("TSX", func(tag chroma.Rule) []chroma.Rule {
	if tag.Mutator != nil {
		tag.Pattern = `(?<![\w)\]])` + tag.Pattern
	}
	return []chroma.Rule{tag}
}))

// withTags returns chroma's TypeScript lexer with each of its rules for JSX tags replaced.
func withTags(name string, replace func(chroma.Rule) []chroma.Rule) chroma.Lexer {
	return chroma.MustNewLexer(&chroma.Config{Name: name, DotAll: true}, func() chroma.Rules {
		rules := rulesOf("TypeScript")
		var tags []chroma.Rule
		for _, tag := range rules["jsx"] {
			tags = append(tags, replace(tag)...)
		}
		return rules.Merge(chroma.Rules{"jsx": tags})
	}).SetRegistry(lexers.GlobalLexerRegistry)
}

func rulesOf(name string) chroma.Rules { return lexers.Get(name).(*chroma.RegexLexer).MustRules() }

var _ = lexers.Register(chroma.MustNewLexer(
	&chroma.Config{Name: "go.mod"},
	func() chroma.Rules {
		return chroma.Rules{"root": {
			{Pattern: `//.*`, Type: chroma.Comment},
			{Pattern: `^(module|go|toolchain|godebug|require|replace|exclude|retract|tool|ignore|use)(?=[\s(])`, Type: chroma.Keyword},
			{Pattern: `(v|go)?\d+\.\d[\w.+-]*(?![^\s,\]])`, Type: chroma.LiteralNumber},
			{Pattern: `"[^"\n]*"`, Type: chroma.LiteralString},
			{Pattern: `=>`, Type: chroma.Operator},
			{Pattern: `\s+|[\[\],]|\S+`, Type: chroma.Text},
		}}
	},
))
