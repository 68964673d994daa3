package extract

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"code-browser/cb-intel/internal/tree"
)

// comment records a comment's words, or writes it as code if it may be more than a comment.
func (w *walker) comment(n tree.ID) {
	p, text := w.part(), w.Text[w.start(n):w.end(n)]
	p.flawed = p.flawed || w.Nodes[n].Flawed
	w.sticky = w.sticky || w.marks[n]&sticky != 0
	if !w.sticky && w.marks[n]&directive == 0 && !treacherous(text) && !addressed(text) {
		p.comments = binary.AppendUvarint(append(p.comments, 0), uint64(p.tokens))
		for word := range strings.FieldsSeq(text) {
			p.comments = append(append(p.comments, word...), ' ')
		}
		return
	}
	// Some directives work only at the very start of the file or of a line, or with no blank line after them.
	_, first := w.indent(w.start(n))
	place := byte(min(w.line(w.start(n)), 3))
	if rest := w.Text[w.end(n):]; first {
		gap := rest[:len(rest)-len(strings.TrimLeft(rest, blanks))]
		place |= byte(1+min(strings.Count(gap, "\n"), 2))<<2 | byte(min(w.start(n), 1))<<4
	}
	if strings.HasPrefix(text, "#!") {
		w.marks[n] |= trailing // the kernel takes a carriage return for part of the program's name
	}
	w.surroundings(n)
	w.write(opDirective, text)
	w.code = append(w.code, place)
}

// treacherous reports whether a comment holds something at which a compiler may end it, or carry it on, unlike the
// parser; or that makes it look other than it is.
func treacherous(comment string) bool {
	for i, r := range comment {
		switch {
		case r == '\r' && i+1 < len(comment) && comment[i+1] != '\n',
			r < ' ' && r != '\t' && r != '\n' && r != '\r',
			r > unicode.MaxASCII && unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp):
			return true
		}
	}
	return false
}

// directiveShape matches the start of a comment in the ways that tools like to be spoken to.
var directiveShape = regexp.MustCompile(`^[/#*!]+(?:` + strings.Join([]string{
	`[$@#+]\w|[A-Z]{2}`,     // //$NON-NLS-1$, #SBATCH
	`\s*[a-z][\w.-]*[:=\[]`, // # pytype: skip-file, // coverity[leak]
	`\s*(?i:no(?:lint|sec|qa|sonar|semgrep|inspection|cov))`,
	`\s*[\w.]+[-_:](?i:ignore|disable|enable|suppress|skip|expect|allow|excl|o(?:n|ff)\s*(?:\*/)?$)`, // // oxlint-disable
	`\s*[a-z][\w-]{3,} (?:ignore|disable|enable)\b`,                                                  // /* cspell disable */
}, "|") + `)`)

var (
	// proseLabels have the shape of a directive, but are for people.
	proseLabels = []string{"todo", "fixme", "note", "see", "example", "http", "https"}
	// proseTags only describe.
	proseTags = []string{"param", "return", "returns", "throws", "see", "since", "author", "example", "brief", "note", "todo"}
)

// addressed reports whether a comment looks meant for a tool. No list of tools can be whole, so this goes by shape.
func addressed(comment string) bool {
	const (
		decoration = "/#*! \t"
		maxHead    = 80
	)
	head := comment[:min(len(comment), maxHead)]
	if directiveShape.MatchString(head) && !slices.Contains(proseLabels, strings.ToLower(firstWord(strings.TrimLeft(head, decoration)))) {
		return true
	}
	for row := range strings.Lines(comment) {
		if tag, ok := strings.CutPrefix(strings.TrimLeft(row, decoration), "@"); ok && !slices.Contains(proseTags, firstWord(tag)) {
			return true
		}
	}
	return false
}

func firstWord(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, unicode.IsLetter))]
}
