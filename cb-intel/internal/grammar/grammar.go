// Package grammar is the table of the languages whose structure cb knows, with their query files.
package grammar

import (
	"embed"
	"path"
	"slices"
	"strings"
)

// A Layout says how much a language's white space can mean beyond what its syntax tree shows.
type Layout int

// The layouts.
const (
	// Free white space means nothing, except for the line breaks that the queries mark.
	Free Layout = iota
	// Offside ends a statement at a line break outside brackets, and aligns the statements of a block.
	Offside
	// Spaced gives a meaning to whether two tokens touch, and to whether they share a line.
	Spaced
)

// A Language is one grammar.
type Language struct {
	Name string
	// Family is shared by languages whose files can refer to each other's definitions.
	Family string
	Layout Layout
	// BareLF is set if a carriage return is code, even at the end of a line.
	BareLF bool
	// Packaged is set if the files of a directory see each other's definitions without importing them.
	Packaged bool
	// ImplicitSelf is set if a method can name the members of its class with no qualifier.
	ImplicitSelf bool

	// files holds extensions and whole names, interpreters the programs of a #! line, and queries the query files.
	files, interpreters, queries string
}

// Languages lists every language. Package parser has a grammar for each name.
var Languages = []*Language{
	{Name: "Go", Family: "go", Packaged: true, files: ".go", queries: "go"},
	{Name: "Python", Family: "python", Layout: Offside, files: ".py .pyi .pyw", interpreters: "python pypy", queries: "python"},
	{Name: "Rust", Family: "rust", files: ".rs", queries: "rust"},
	{Name: "JavaScript", Family: "js", files: ".js .jsx .mjs .cjs", interpreters: "node nodejs", queries: "ecma javascript jsx"},
	{Name: "TypeScript", Family: "js", files: ".ts .mts .cts", interpreters: "bun deno ts-node tsx", queries: "ecma typescript"},
	{Name: "TSX", Family: "js", files: ".tsx", queries: "ecma typescript jsx"},
	{Name: "Java", Family: "java", Packaged: true, ImplicitSelf: true, files: ".java", queries: "java"},
	{Name: "C", Family: "c", Packaged: true, files: ".c", queries: "c"},
	{Name: "C++", Family: "c", Packaged: true, ImplicitSelf: true, files: ".h .cc .cpp .cxx .hh .hpp .hxx .inl .ipp", queries: "c cpp"},
	{Name: "C#", Family: "csharp", Packaged: true, ImplicitSelf: true, files: ".cs", queries: "csharp"},
	{Name: "Ruby", Family: "ruby", Layout: Spaced, ImplicitSelf: true, files: ".rb .rake .gemspec Rakefile Gemfile", interpreters: "ruby", queries: "ruby"},
	{Name: "PHP", Family: "php", Packaged: true, files: ".php", interpreters: "php", queries: "php"},
	{Name: "Bash", Family: "shell", Layout: Spaced, BareLF: true, files: ".sh .bash", interpreters: "sh bash dash ash", queries: "bash"},
}

//go:embed queries
var queries embed.FS

// Queries returns the text of the language's query files.
func (l *Language) Queries() (string, error) {
	var all strings.Builder
	for name := range strings.FieldsSeq(l.queries) {
		source, err := queries.ReadFile("queries/" + name + ".scm")
		if err != nil {
			return "", err
		}
		all.Write(source)
	}
	return all.String(), nil
}

func find(matches func(*Language) bool) *Language {
	if i := slices.IndexFunc(Languages, matches); i >= 0 {
		return Languages[i]
	}
	return nil
}

func listed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// Named returns the language with a name, or nil.
func Named(name string) *Language { return find(func(l *Language) bool { return l.Name == name }) }

// ForName returns the language that a file's name implies, or nil.
func ForName(file string) *Language {
	key := path.Ext(file)
	if key == "" {
		key = path.Base(file)
	}
	return find(func(l *Language) bool { return listed(l.files, key) })
}

// MayBeScript reports whether a file's name leaves its language to its #! line.
func MayBeScript(file string) bool { return path.Ext(file) == "" }

// For returns the language of a file, going by its name or else by its #! line. It may be nil.
func For(file, text string) *Language {
	if l := ForName(file); l != nil || !MayBeScript(file) {
		return l
	}
	program := Interpreter(text)
	return find(func(l *Language) bool { return listed(l.interpreters, program) })
}

// MaxShebang is how much of a first line is read. Linux reads as much.
const MaxShebang = 256

// Interpreter returns the program that a text's #! line names, less any version, or "".
func Interpreter(text string) string {
	line, _, _ := strings.Cut(text[:min(len(text), MaxShebang)], "\n")
	command, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		program := strings.TrimRight(path.Base(word), "0123456789.")
		if program != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return program
		}
	}
	return ""
}
