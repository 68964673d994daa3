// Package position finds the name at a place in a text, and describes such a place for a list.
package position

import (
	"unicode"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// maxWord bounds the bytes of a word that is looked up.
const maxWord = 256

// InWord reports whether a character can be part of a name. The language may be nil.
func InWord(r rune, language *grammar.Language) bool {
	return r == '_' || unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '$' && language != nil && language.Family == "js"
}

// Word returns the name at or just before a column, and the column at which it starts.
func Word(line string, column int, language *grammar.Language) (word string, start int) {
	runes := []rune(line)
	inWord := func(i int) bool {
		return i >= 0 && i < len(runes) && InWord(runes[i], language)
	}
	start = column - 1
	if inWord(start+1) && start >= 0 && runes[start] == '#' && language != nil && language.Family == "js" { // a private name
		start++
	} else if !inWord(start) {
		start--
	}
	if !inWord(start) {
		return "", 0
	}
	end := start
	for inWord(start - 1) {
		start--
	}
	for inWord(end) {
		end++
	}
	if word = string(runes[start:end]); unicode.IsDigit(runes[start]) || len(word) > maxWord {
		return "", 0
	}
	return word, start + 1
}

// Locate describes a place in a text, as found by search.
func Locate(path api.Path, lines text.Lines, line, column int) api.Location {
	// A line longer than maxExcerpt characters is cut to that many, from lead before the word.
	const maxExcerpt, lead = 300, 60
	at := api.Location{Path: path, Line: line, Column: column, Source: api.SourceSearch}
	if line < 1 || line > lines.Len() {
		return at
	}
	if at.Text, _ = lines.Line(line); len(at.Text) <= maxExcerpt {
		return at
	}
	whole, first := at.Text, max(column-1-lead, 0)
	start, end, count := len(whole), len(whole), 0
	for offset := range whole {
		if count == first {
			start = offset
		} else if count == first+maxExcerpt {
			end = offset
			break
		}
		count++
	}
	at.Text, at.Cut = whole[start:end], end-start < len(whole)
	return at
}
