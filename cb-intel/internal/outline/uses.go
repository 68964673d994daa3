package outline

import (
	"code-browser/lib/api"
	"code-browser/lib/codec"
)

// Uses is how a file uses one word as a name, which leaves out comments and strings.
type Uses struct {
	Uses    []Use
	Imports []Import
}

// A Use is one occurrence of the word.
type Use struct {
	Line, Column int
	// Binding is the index of the use that declares the local variable that this one is, or NotLocal.
	Binding int
	// Member is set if the word is selected from something, as in a.word, and Qualifier is the last name in that.
	Member    bool
	Qualifier string
	// QualifierType is the text that gives a local qualifier its type, such as "*http.Client" or "NewStore".
	QualifierType string
	// Scope is the qualified name of the innermost definition around the use.
	Scope string
	// Kind is set if the use is the name in a definition or member, whose qualified name is Name.
	Kind api.SymbolKind
	Name string
}

// UnknownType is the QualifierType of a local variable that shows none.
const UnknownType = "?"

// NotLocal is the Binding of a word that no parameter or local variable declares.
const NotLocal = -1

// An Import is a module that a file draws on.
type Import struct {
	Module string // as written, without quotes
	// Name is what is taken from the module, if not the module itself. Alias is what the file calls it, if not that.
	Name, Alias string
}

// Code implements codec.Value.
func (u *Uses) Code(c *codec.Codec) {
	codec.Slice(c, &u.Uses, func(use *Use, c *codec.Codec) {
		codec.Int(c, &use.Line, &use.Column, &use.Binding)
		codec.Bool(c, &use.Member)
		codec.String(c, &use.Qualifier, &use.QualifierType, &use.Scope, &use.Name)
		codec.String(c, &use.Kind)
	})
	for _, use := range u.Uses {
		c.Require(use.Binding >= NotLocal && use.Binding < len(u.Uses))
	}
	codec.Slice(c, &u.Imports, func(i *Import, c *codec.Codec) { codec.String(c, &i.Module, &i.Name, &i.Alias) })
}

// Colours holds the spans of each line of a file.
type Colours [][]api.Span

// Code implements codec.Value. Whether the spans fit their lines is for the reader, who has the text, to check.
func (rows *Colours) Code(c *codec.Codec) {
	codec.Slice(c, (*[][]api.Span)(rows), func(row *[]api.Span, c *codec.Codec) {
		end := 0
		codec.Slice(c, row, func(span *api.Span, c *codec.Codec) {
			codec.Int(c, &span[0], &span[1], &span[2])
			c.Require(end <= span.Start() && span.Start() < span.End() && span.Class() > api.ClassPlain && span.Class() <= api.ClassDeleted)
			end = span.End()
		})
	})
}
