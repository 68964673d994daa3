package language

import (
	"strings"

	"github.com/alecthomas/chroma/v2"

	"code-browser/lib/api"
)

type classes map[chroma.TokenType]api.Class

// common holds the classes for all languages. A type that is missing takes that of its subcategory or category, and
// failing that is plain, as are punctuation, ordinary names and whatever the lexer could not read.
var common = classes{
	chroma.Keyword:         api.ClassKeyword,
	chroma.KeywordConstant: api.ClassConstant,
	chroma.KeywordType:     api.ClassType,
	chroma.OperatorWord:    api.ClassKeyword,
	chroma.Operator:        api.ClassOperator,

	chroma.NameAttribute: api.ClassAttribute,
	chroma.NameBuiltin:   api.ClassBuiltin,
	chroma.NameClass:     api.ClassType,
	chroma.NameConstant:  api.ClassConstant,
	chroma.NameDecorator: api.ClassAttribute,
	chroma.NameEntity:    api.ClassEscape,
	chroma.NameException: api.ClassType,
	chroma.NameFunction:  api.ClassFunction,
	chroma.NameKeyword:   api.ClassKeyword,
	chroma.NameTag:       api.ClassTag,

	chroma.LiteralDate:           api.ClassNumber,
	chroma.LiteralNumber:         api.ClassNumber,
	chroma.LiteralString:         api.ClassString,
	chroma.LiteralStringBoolean:  api.ClassConstant,
	chroma.LiteralStringEscape:   api.ClassEscape,
	chroma.LiteralStringInterpol: api.ClassEscape,
	chroma.LiteralStringSymbol:   api.ClassConstant,

	chroma.Comment:            api.ClassComment,
	chroma.CommentPreproc:     api.ClassAttribute,
	chroma.CommentPreprocFile: api.ClassString,

	chroma.GenericDeleted:    api.ClassDeleted,
	chroma.GenericEmph:       api.ClassEmphasis,
	chroma.GenericHeading:    api.ClassHeading,
	chroma.GenericInserted:   api.ClassInserted,
	chroma.GenericStrong:     api.ClassStrong,
	chroma.GenericSubheading: api.ClassHeading,
}

// A dialect is how one lexer differs from the rest.
type dialect struct {
	// Primer is lexed before a passage from the middle of a file, to reach the state that most lines are in.
	// It is whole lines.
	Primer  string
	classes classes
}

var dialects = map[string]dialect{
	"Bash":     {classes: classes{chroma.NameVariable: api.ClassTag}},
	"CSS":      {classes: classes{chroma.Keyword: api.ClassTag, chroma.KeywordType: api.ClassNumber}}, // properties, units
	"Java":     {classes: classes{chroma.NameAttribute: api.ClassPlain}},
	"JSON":     {Primer: "{\n"},
	"Makefile": {classes: classes{chroma.NameVariable: api.ClassTag}},
	"PHP":      {Primer: "<?php\n", classes: classes{chroma.NameAttribute: api.ClassPlain, chroma.LiteralStringDoc: api.ClassComment}},
	"Rust":     {classes: classes{chroma.KeywordPseudo: api.ClassOperator, chroma.LiteralStringDoc: api.ClassComment}},
	"TOML":     {classes: classes{chroma.NameOther: api.ClassTag}},
	// Struck-out text is no removed line, and a mention is no escape.
	"markdown": {classes: classes{chroma.GenericDeleted: api.ClassComment, chroma.NameEntity: api.ClassPlain}},
}

// Class returns the class of one of the language's tokens.
func (l *Language) Class(token chroma.Token) api.Class {
	switch {
	case token.Type == chroma.Operator && strings.Trim(token.Value, ".,:;()[]{}") == "":
		return api.ClassPlain // several lexers call punctuation an operator
	case token.Type == chroma.CommentPreproc && strings.HasPrefix(token.Value, "//"):
		return api.ClassComment // Go's lexer takes any comment without a space for a directive
	}
	for _, kind := range [...]chroma.TokenType{token.Type, token.Type.SubCategory(), token.Type.Category()} {
		if class, ok := l.classes[kind]; ok {
			return class
		}
		if class, ok := common[kind]; ok {
			return class
		}
	}
	return api.ClassPlain
}
