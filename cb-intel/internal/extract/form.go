package extract

import "strings"

// A form is what the queries say of a node's part in the layout of code.
type form uint32

const (
	wrapper   form = 1 << iota // belongs to the one definition in it, as "export" does
	attribute                  // belongs to the definition that follows it
	group                      // a list of definitions that is no definition itself
	shell                      // wraps a name, which is its first child
	heading                    // a comment that is about the file, and not about what follows it

	verbatim  // counts as its exact text
	woven     // counts as its exact text, except inside its children
	quoted    // a string that is the same in either kind of quotes
	raw       // with quoted: a backslash in it is no escape
	number    // is the same in either case, and with or without idle zeros
	markup    // holds text that is laid out by the rules of JSX
	prose     // is such text
	directive // a comment that tools obey
	sticky    // a directive that takes in the comments after it
	preamble  // makes directives of the comments before and in it

	optional    // means nothing
	transparent // means only what its children do, less its brackets
	sequence    // is the same as any other sequence of its children, in brackets or not
	list        // may end in a comma
	tuple       // may end in a comma, unless that is its only one
	opaque      // is neither optional nor transparent, whatever other patterns say

	statements // a line break between its children is a separator like any other
	block      // ends the statement that it ends in
	tight      // a line break after it counts, except between statements
	line       // must come first on its line, and takes in the rest of that
	leading    // the white space before it counts as its exact text
	trailing   // and so does that after it

	flaw // is a syntax error, or lacks a token; the walk sets this, and no query
)

var forms = map[string]form{
	"form.wrapper": wrapper, "form.attribute": attribute, "form.group": group, "form.shell": shell, "form.heading": heading,
	"form.verbatim": verbatim, "form.woven": woven, "form.quoted": quoted, "form.raw": raw, "form.number": number,
	"form.markup": markup, "form.prose": prose,
	"form.directive": directive, "form.sticky": sticky | directive, "form.preamble": preamble,
	"form.optional": optional, "form.transparent": transparent, "form.sequence": sequence,
	"form.list": list, "form.tuple": tuple, "form.opaque": opaque,
	"form.statements": statements, "form.block": block, "form.tight": tight,
	"form.line": line, "form.leading": leading, "form.trailing": trailing,
}

// blanks is the white space that every language agrees on.
const blanks = " \t\r\n"

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' }

// plainString returns a string literal without its quotes, and without the escapes that only the quotes call for.
func plainString(literal string, isRaw bool) string {
	open := strings.IndexAny(literal, `"'`)
	if open < 0 {
		return literal
	}
	prefix, quote := strings.ToLower(literal[:open]), literal[open:open+1]
	if triple := strings.Repeat(quote, 3); len(literal)-open >= 6 && strings.HasPrefix(literal[open:], triple) {
		quote = triple
	}
	body := strings.TrimSuffix(literal[open+len(quote):], quote)
	// Inside a formatted string's braces, a backslash may belong to a string of its own.
	if !isRaw && !strings.ContainsAny(prefix, "rft") && strings.Contains(body, `\`) {
		body = quoteEscapes.Replace(body)
	}
	return prefix + `"` + body
}

var quoteEscapes = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `"`)

// plainNumber returns a number in lower case, with one digit at least on each side of its point and no more zeros.
func plainNumber(literal string) string {
	literal = strings.Replace(strings.ToLower(literal), "e+", "e", 1)
	whole, rest, pointed := strings.Cut(literal, ".")
	if !pointed {
		return literal
	}
	suffix := strings.TrimLeft(rest, "0123456789_")
	if whole == "" {
		whole = "0"
	}
	return whole + "." + strings.TrimRight(rest[:len(rest)-len(suffix)], "0") + suffix
}

// plainMarkup returns what JSX makes of text between tags: white space that holds a line break is dropped at either
// end, and is one space elsewhere.
func plainMarkup(text string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	var kept []string
	for i, line := range lines {
		if i > 0 {
			line = strings.TrimLeft(line, " \t")
		}
		if i < len(lines)-1 {
			line = strings.TrimRight(line, " \t")
		}
		if line != "" {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, " ")
}
