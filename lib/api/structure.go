package api

import "code-browser/lib/wire"

// MaxParsed is the size in bytes of the largest file that has a structure.
const MaxParsed = 2 << 20

// cb-intel's methods for the structure of code. Columns count characters, in the line as package text decodes it.
var (
	// IntelOutline lists the definitions in a blob.
	IntelOutline = wire.Unary[OutlineParams, Outline]{Name: "intel.outline", Retry: true}
	// IntelSymbols describes a change by symbol, with an item for every changed file, in no particular order.
	//
	// Moves between files are known only once every file has been read. The files that they touch are then sent
	// again: a later item replaces the earlier one with the same Path.
	IntelSymbols = wire.Stream[SymbolsParams, FileSymbols, wire.None]{Name: "intel.symbols", Retry: true}
	// IntelFollow finds where a definition of one commit is in another, through renames and moves of the definition
	// and of its file. It fails as wire.NotFound if the definition is gone.
	IntelFollow = wire.Unary[FollowParams, Followed]{Name: "intel.follow", Retry: true}

	// IntelDefinition lists where the word at a position is defined, likeliest first.
	IntelDefinition = wire.Stream[PositionParams, Location, Lookup]{Name: "intel.definition", Retry: true}
	// IntelReferences lists where the word at a position is used or defined. A file's items are consecutive and in
	// order of line, and the likeliest files come first.
	IntelReferences = wire.Stream[PositionParams, Location, Lookup]{Name: "intel.references", Retry: true}
	// IntelFindSymbol lists the definitions of a revision whose qualified names hold a query's characters in order,
	// best first. The first call for a commit reads all of its files; that work outlives the call, and is shared.
	IntelFindSymbol = wire.Stream[FindSymbolParams, Tag, FindSymbolResult]{Name: "intel.find-symbol", Retry: true}
)

// A SymbolKind says what a definition defines. More may be added.
type SymbolKind string

// The kinds of definition.
const (
	KindFunction  SymbolKind = "function"
	KindMethod    SymbolKind = "method"
	KindClass     SymbolKind = "class"
	KindStruct    SymbolKind = "struct"
	KindInterface SymbolKind = "interface"
	KindTrait     SymbolKind = "trait"
	KindImpl      SymbolKind = "impl"
	KindEnum      SymbolKind = "enum"
	KindType      SymbolKind = "type"
	KindModule    SymbolKind = "module"
	KindMacro     SymbolKind = "macro"
	KindConstant  SymbolKind = "constant"
	KindVariable  SymbolKind = "variable"
	KindProperty  SymbolKind = "property"
	KindTest      SymbolKind = "test" // a call such as it("works", …)
	// KindField is a field or the case of an enum. It can be looked up, but is in no outline.
	KindField SymbolKind = "field"
	// KindTopLevel stands for all that lies outside any definition. Only a SymbolChange has it, with no name.
	KindTopLevel SymbolKind = "top-level"
)

// A Definition is a named part of a file.
type Definition struct {
	Kind SymbolKind `json:"kind"`
	// Name is qualified by what contains the definition, or by a method's receiver: "Store.get". ShortName is "get".
	Name      string `json:"name"`
	ShortName string `json:"short_name"`
	// Depth is how many definitions enclose this one.
	Depth int `json:"depth"`
	// Line and EndLine are the first and the last line, counting doc comments, decorators and attributes.
	Line    int `json:"line"`
	EndLine int `json:"end_line"`
	// NameLine and NameColumn are where ShortName is written.
	NameLine   int `json:"name_line"`
	NameColumn int `json:"name_column"`
}

// OutlineParams are the parameters of IntelOutline.
type OutlineParams struct {
	BlobParams
	// Path picks the language.
	Path Path `json:"path"`
}

// An Outline is the structure of one file.
type Outline struct {
	// Language is empty if cb has no grammar for the file.
	Language string `json:"language,omitempty"`
	// Notice says why a file in a known language has no structure: it is too large, or the parser failed on it.
	Notice string `json:"notice,omitempty"`
	// Definitions are in the order in which they start, so each follows those that enclose it.
	Definitions []Definition `json:"definitions"`
}

// SymbolsParams are the parameters of IntelSymbols.
type SymbolsParams struct {
	RangeParams
	// First is a file to answer for before the others.
	First Path `json:"first,omitempty"`
}

// FileSymbols is the change to one file, by symbol.
type FileSymbols struct {
	Path    Path         `json:"path"`
	OldPath Path         `json:"old_path,omitempty"`
	Status  ChangeStatus `json:"status"`
	// Language and Notice are as in Outline. Without the one or with the other, there are no Symbols.
	Language string `json:"language,omitempty"`
	Notice   string `json:"notice,omitempty"`
	// FormattingOnly is set when the content changed in nothing but its layout.
	FormattingOnly bool `json:"formatting_only,omitempty"`
	// Symbols are in the order of the head, with removed ones where they used to be. Those inside a moved one are left
	// out unless they changed too. So are those inside an added or removed one, except in an added or deleted file.
	Symbols []SymbolChange `json:"symbols"`
}

// A ChangeKind says what happened to a symbol.
type ChangeKind string

// What can happen to a symbol. A definition changes with its own text, and not with that of the definitions in it.
const (
	SymbolAdded   ChangeKind = "added"
	SymbolRemoved ChangeKind = "removed"
	// SymbolRenamed is the same code under another name.
	SymbolRenamed ChangeKind = "renamed"
	// SymbolMoved is the same code at another place in its file, or in another file. It is listed where it arrived.
	SymbolMoved    ChangeKind = "moved"
	SymbolModified ChangeKind = "modified"
	// SymbolReformatted and SymbolComments are given only when the code is sure to mean what it did.
	SymbolReformatted ChangeKind = "reformatted"
	SymbolComments    ChangeKind = "comments"
)

// A SymbolChange is what happened to one definition.
type SymbolChange struct {
	Kind SymbolKind `json:"kind"`
	// Name is the qualified name at the head, or at the base if the symbol was removed.
	Name string `json:"name"`
	// OldName is the qualified name at the base, if that differs.
	OldName string     `json:"old_name"`
	Change  ChangeKind `json:"change"`
	// OldPath is the file at the base that the symbol came from, if that is another file. A symbol that was edited on
	// the way has it too, and is SymbolModified.
	OldPath Path `json:"old_path,omitempty"`
	// Signature marks a modified symbol that changed outside its body: in its parameters, results or modifiers.
	Signature bool `json:"signature,omitempty"`
	// Depth is as in Definition.
	Depth int `json:"depth,omitempty"`
	// Line and EndLine are the lines at the head, and OldLine and OldEndLine those at the base; 0 on a side that lacks
	// the symbol. For KindTopLevel they run from the first difference to the last.
	Line       int `json:"line,omitempty"`
	EndLine    int `json:"end_line,omitempty"`
	OldLine    int `json:"old_line,omitempty"`
	OldEndLine int `json:"old_end_line,omitempty"`
}

// FollowParams name a definition at Base, to be found at Head. The two commits need not be related.
type FollowParams struct {
	FileParams
	// Name is the qualified name. Line, a line inside the definition, tells apart those that share a name; with no Name
	// it picks the innermost definition there.
	Name string `json:"name,omitempty"`
	Line int    `json:"line,omitempty"`
}

// Followed is one definition in two commits.
type Followed struct {
	// Path and Blob are the file that holds it at the head.
	Path Path       `json:"path"`
	Blob string     `json:"blob"`
	Old  Definition `json:"old"`
	New  Definition `json:"new"`
}

// PositionParams name a character in a file. A position just after a word stands for that word.
type PositionParams struct {
	ShowParams
	Line   int `json:"line"`
	Column int `json:"column"`
	// Limit is the most items to list; 0 stands for 50 definitions, or MaxLocations references.
	Limit int `json:"limit,omitempty"`
	// Lease, a token of cb-vm, lets a language server in that lease's sandbox answer when no index does.
	Lease string `json:"lease,omitempty"`
	// Patient waits for that server's tools and dependencies, and counts as the user's own request for the sandbox.
	Patient bool `json:"patient,omitempty"`
	// Only, if set, is the one source to ask.
	Only Source `json:"only,omitempty"`
}

// MaxLocations is the most items that one lookup lists.
const MaxLocations = 5000

// A Source says how an answer was found, and so how far to trust it.
type Source string

// SourceSearch matches names, and knows nothing of types. Show any other source by its name, too.
const SourceSearch Source = "search"

// A Location is a word in a file of the revision that was asked about, or of one of its dependencies.
type Location struct {
	Path   Path   `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Source Source `json:"source"`
	// Text is the line. Of a long line it is the part around the word, and Cut is set.
	Text string `json:"text"`
	Cut  bool   `json:"cut,omitempty"`
	// Kind and Name are set where the word is being defined.
	Kind SymbolKind `json:"kind,omitempty"`
	Name string     `json:"name,omitempty"`
	// Package is set for a file of a dependency, as in "example.com/uuid@v1.6.0/uuid.go". Path is then absolute, in the
	// sandbox.
	Package string `json:"package,omitempty"`
}

// A Lookup ends a list of locations.
type Lookup struct {
	// Word is what was looked up. It is empty, and there are no items, if the position is on no word.
	Word   string `json:"word"`
	Source Source `json:"source"`
	// Sure is set when the first definition is so much likelier than the rest that a window should go straight there.
	Sure bool `json:"sure,omitempty"`
	// Truncated is set when a limit left items out.
	Truncated bool `json:"truncated,omitempty"`
	// Notice says why the answer may be poorer than it could be.
	Notice string `json:"notice,omitempty"`
}

// FindSymbolParams are the parameters of IntelFindSymbol.
type FindSymbolParams struct {
	RevParams
	// Query ignores case unless it has a capital. An empty one matches everything.
	Query string `json:"query"`
	// Limit is the most items to list; 0 stands for 100, and MaxLocations is the most.
	Limit int `json:"limit,omitempty"`
}

// A Tag is a definition and its file.
type Tag struct {
	Path Path `json:"path"`
	Definition
}

// FindSymbolResult ends IntelFindSymbol.
type FindSymbolResult struct {
	// Matches is how many definitions matched, listed or not.
	Matches int `json:"matches"`
	// Notice says what was left out of the search.
	Notice string `json:"notice,omitempty"`
}
