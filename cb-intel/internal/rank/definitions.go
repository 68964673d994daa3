// Package rank guesses what a name refers to, from names and paths alone.
package rank

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/lib/api"
)

// A Question is a use of a word that is no local variable.
type Question struct {
	Path     api.Path
	Language *grammar.Language // nil if the file has none
	Word     string
	Use      outline.Use
	Imports  []outline.Import
}

// Name returns what the word is called where it is defined, which an import may have changed.
func (q Question) Name() string {
	if i, ok := q.importOf(q.Word); ok && !q.Use.Member && i.Name != "" && i.Name != "default" {
		return i.Name
	}
	return q.Word
}

// Admits reports whether a file could hold a definition or use of the word, going by its language.
func (q Question) Admits(file api.Path) bool {
	if q.Language == nil || file == q.Path {
		return true
	}
	other := grammar.ForName(string(file))
	return other != nil && other.Family == q.Language.Family
}

// What each sign that a definition is the one meant is worth.
const (
	itself      = 2000 // the use is its name
	ownerNamed  = 600  // the qualifier, or the qualifier's type, is what it belongs to
	inScope     = 500  // it is in a definition around the use
	imported    = 400  // the word or its qualifier is imported from its module
	reexported  = 300  // its module is inside the package that the qualifier is imported from
	sameFile    = 200
	samePackage = 100
	reachable   = 60 // something else is imported from its module
	sameFolder  = 20
	wrongShape  = -300 // it is a member and the use is not, or the other way round
	external    = -250 // the word or its qualifier is imported from somewhere else
	minor       = -150 // a block of methods, a prototype or "mod a;", where there may be a definition proper
	testOnly    = -50  // it is in a test, and the use is not

	// clearLead is how far the best must be ahead of the next to be gone to without asking.
	clearLead = 50
)

// Definitions puts the definitions of the question's name in order, likeliest first, leaving out those in unrelated
// languages. It reports whether the first is far likelier than the others.
func Definitions(q Question, tags []api.Tag) (ranked []api.Tag, sure bool) {
	type scored struct {
		*api.Tag
		score, nearness int
	}
	var all []scored
	for i := range tags {
		if tag := &tags[i]; q.Admits(tag.Path) && tag.Kind != api.KindTest {
			all = append(all, scored{tag, q.score(tag), sharedFolders(q.Path, tag.Path)})
		}
	}
	slices.SortFunc(all, func(a, b scored) int {
		return cmp.Or(b.score-a.score, b.nearness-a.nearness, cmp.Compare(a.Path, b.Path), a.NameLine-b.NameLine)
	})
	for _, s := range all {
		ranked = append(ranked, *s.Tag)
	}
	return ranked, len(all) > 0 && all[0].score > external/2 && (len(all) == 1 || all[0].score-all[1].score >= clearLead)
}

// MayMean reports whether the question's word could well stand for one of the definitions of its name: nothing is
// clearly likelier, and nothing speaks against it.
func (q Question) MayMean(target api.Tag, tags []api.Tag) bool {
	if q.Language != nil && q.Language.Family == "go" && path.Dir(string(q.Path)) != path.Dir(string(target.Path)) {
		// Outside its package, a name is seen only through a selector, and only if it is exported.
		if first, _ := utf8.DecodeRuneInString(q.Word); !q.Use.Member || !unicode.IsUpper(first) {
			return false
		}
		// A module's path need not end as its folder's does, but a package is nearly always named after its folder.
		source, isImport := q.importOf(q.Use.Qualifier)
		if isImport && target.Name == target.ShortName && strings.Contains(source.Module, ".") && path.Base(source.Module) == path.Base(path.Dir(string(target.Path))) &&
			!slices.ContainsFunc(tags, func(other api.Tag) bool { return q.leadsTo(source, other.Path) }) {
			return true
		}
	}
	score := q.score
	if q.Use.Member {
		score = q.nameScore // that a method is defined nearby says little about whose it is
	}
	return q.nameScore(&target) > external/2 && !slices.ContainsFunc(tags, func(other api.Tag) bool {
		return q.Admits(other.Path) && other.Kind != api.KindTest && score(&other) >= score(&target)+clearLead
	})
}

func (q Question) score(tag *api.Tag) int {
	score := q.placeScore(tag.Path) + q.nameScore(tag)
	lesser := tag.Kind == api.KindImpl || tag.Kind == api.KindField && tag.Name == tag.ShortName ||
		tag.Kind == api.KindModule && tag.Line == tag.EndLine
	switch {
	case lesser:
		score += minor
	case tag.Path == q.Path && tag.NameLine == q.Use.Line && tag.NameColumn == q.Use.Column:
		score += itself
	}
	return score
}

func (q Question) placeScore(file api.Path) (score int) {
	together := path.Dir(string(file)) == path.Dir(string(q.Path))
	switch {
	case file == q.Path:
		return sameFile
	case together && q.Language != nil && q.Language.Packaged:
		score = samePackage
	case slices.ContainsFunc(q.Imports, func(i outline.Import) bool { return q.leadsTo(i, file) }):
		score = reachable
	case together:
		score = sameFolder
	}
	if isTest(file) && !isTest(q.Path) {
		score += testOnly
	}
	return score
}

func (q Question) nameScore(tag *api.Tag) int {
	holder := strings.TrimSuffix(strings.TrimSuffix(tag.Name, tag.ShortName), ".")
	owner := holder[strings.LastIndexByte(holder, '.')+1:]
	// How many of the definitions around the use it is inside.
	depth := 0
	if holder != "" && strings.HasPrefix(q.Use.Scope+".", holder+".") {
		depth = 1 + strings.Count(holder, ".")
	}
	if !q.Use.Member {
		return q.bareScore(tag, holder, depth)
	}
	use := q.Use
	source, isImport := q.importOf(use.Qualifier)
	isImport = isImport && use.QualifierType == ""
	switch {
	case depth > 0 && slices.Contains(selves, use.Qualifier):
		return ownerNamed + depth
	case owner != "" && (owner == use.Qualifier || mentions(use.QualifierType, owner)):
		if source, ok := q.importOf(firstWord(cmp.Or(use.QualifierType, use.Qualifier))); ok && q.leadsTo(source, tag.Path) {
			return ownerNamed + imported
		}
		return ownerNamed
	case holder == "" && isImport && q.leadsTo(source, tag.Path):
		return imported + sameFile
	case holder == "" && isImport && q.Language.Family != "go" && q.mayReexport(source, tag.Path):
		return reexported
	case holder == "" && !isImport && use.QualifierType == "" && slices.Contains(strings.Split(moduleOf(tag.Path, q.Language), "/"), use.Qualifier):
		return imported // a path such as flags::parse needs no import
	case isImport && tag.Path != q.Path && q.leadsTo(source, tag.Path):
		return 0
	case isImport:
		return external - sameFile
	case holder == "" && tag.Kind != api.KindField:
		return wrongShape
	}
	return 0
}

// bareScore judges a definition for a word with no qualifier.
func (q Question) bareScore(tag *api.Tag, holder string, depth int) int {
	source, isImport := q.importOf(q.Word)
	isMember := tag.Kind == api.KindMethod || tag.Kind == api.KindField && holder != ""
	switch {
	case depth > 0 && (isMember && q.Language != nil && q.Language.ImplicitSelf || !isMember && tag.Path == q.Path):
		return inScope + depth
	case isImport && q.leadsTo(source, tag.Path) && !isMember:
		return imported
	case isMember && (tag.Kind == api.KindMethod || q.Language == nil || q.Language.Family != "c"): // C's enum cases are global
		return wrongShape
	case isImport && !strings.HasPrefix(source.Module, ".") && !q.mayReexport(source, tag.Path):
		return external
	}
	return 0
}

// selves are the names by which a method refers to its own object or class.
var selves = []string{"self", "Self", "this", "cls", "static"}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func firstWord(text string) string { return append(words(text), "")[0] }

// mentions reports whether a type, or the call of a constructor such as NewStore, names an owner.
func mentions(text, owner string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool {
		return word == owner || len(word) == len("new")+len(owner) && strings.EqualFold(word, "new"+owner)
	})
}
