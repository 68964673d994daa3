// Package language picks the lexer for a file, and says which class each of its tokens has.
package language

import (
	"cmp"
	"path"
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"code-browser/cb-intel/internal/grammar"
)

// A Language is a lexer with the corrections that it needs.
type Language struct {
	Name  string
	Lexer chroma.Lexer
	// Eager is set if the lexer reads all of its input before the first token, so that it cannot be paused.
	Eager bool
	dialect
}

// plain marks the names that chroma would colour wrongly, and that no lexer suits.
const plain = "plaintext"

// byName and byExtension settle the names that chroma does not know, or that several of its lexers claim.
var (
	byName = map[string]string{
		"go.mod": "go.mod", "go.work": "go.mod", "go.sum": plain,
		"Cargo.lock": "TOML", "poetry.lock": "TOML", "uv.lock": "TOML", "Pipfile": "TOML",
		"composer.lock": "JSON", "flake.lock": "JSON", "Pipfile.lock": "JSON", ".babelrc": "JSON", ".eslintrc": "JSON",
		".prettierrc": "JSON", ".clang-format": "YAML", ".clang-tidy": "YAML", "CITATION.cff": "YAML",
		"Jenkinsfile": "Groovy", "Podfile": "Ruby", "Brewfile": "Ruby", "Fastfile": "Ruby",
		"justfile": "Makefile", "Justfile": "Makefile", ".profile": "Bash", ".envrc": "Bash",
		".gitconfig": "INI", ".gitmodules": "INI", ".npmrc": "INI",
	}
	byExtension = map[string]string{
		".h": "C++", ".cu": "C++", ".cuh": "C++", ".inl": "C++", ".ipp": "C++", ".m": "Objective-C", ".mm": "Objective-C",
		".js": "JavaScript", ".mjs": "JavaScript", ".cjs": "JavaScript", ".ts": "TypeScript", ".tsx": "TSX",
		".php": "PHP", ".phtml": "PHP", ".pl": "Perl", ".pm": "Perl", ".r": "R", ".fs": "FSharp", ".s": "GAS",
		".sql": "SQL", ".html": "HTML", ".xml": "XML", ".yaml": "YAML", ".yml": "YAML", ".less": "SCSS",
		".mdx": "markdown", ".jsonc": "JSON", ".json5": "JSON", ".ipynb": "JSON", ".tfvars": "Terraform",
		".bats": "Bash", ".mod": plain,
	}
	// interpreters holds the programs in a shebang whose names, less any version, are not a lexer's.
	interpreters = map[string]string{
		"dash": "Bash", "ash": "Bash", "bats": "Bash", "node": "JavaScript", "nodejs": "JavaScript", "bun": "TypeScript",
		"deno": "TypeScript", "ts-node": "TypeScript", "tsx": "TypeScript", "pypy": "Python", "uv": "Python",
		"Rscript": "R", "tclsh": "Tcl", "luajit": "Lua", "runghc": "Haskell", "escript": "Erlang",
	}
)

// ForName returns the language that a file's name implies, or nil.
func ForName(file string) *Language {
	base := path.Base(file)
	if name, ok := byName[base]; ok {
		return named(name)
	}
	if name, ok := byExtension[strings.ToLower(path.Ext(base))]; ok {
		return named(name)
	}
	lexer := lexers.Match(base)
	if lower := strings.ToLower(base); lexer == nil && lower != base {
		lexer = lexers.Match(lower)
	}
	return adopt(lexer)
}

// ForShebang returns the language of the interpreter that a text starts by naming, or nil.
func ForShebang(text string) *Language {
	program := grammar.Interpreter(text)
	if program == "" {
		return nil
	}
	return named(cmp.Or(interpreters[program], program))
}

func named(name string) *Language { return adopt(lexers.Get(name)) }

func adopt(lexer chroma.Lexer) *Language {
	if lexer == nil || lexer.Config().Name == plain {
		return nil
	}
	if own, ok := replacements[lexer.Config().Name]; ok {
		lexer = own
	}
	name := lexer.Config().Name
	_, lazy := lexer.(*chroma.RegexLexer)
	return &Language{Name: name, Lexer: lexer, Eager: !lazy && lexer != lexers.Markdown, dialect: dialects[name]}
}
