package highlight

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"

	"code-browser/cb-intel/internal/language"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// maxSkip is how much text a lexer may drop between two tokens. A few have rules that emit less than they match.
const maxSkip = 256

// lexable returns the lines from first up to end as a lexer should see them, with each byte at its own offset in its
// line. Every line ends in "\n". Chroma would rewrite a lone CR and invalid UTF-8, so they become ordinary characters.
// A line over MaxLine is left empty.
func lexable(lines text.Lines, first, end int) string {
	var source strings.Builder
	for n := first; n < end; n++ {
		line, _ := lines.Line(n)
		switch {
		case len(line) > MaxLine:
		case utf8.ValidString(line):
			source.WriteString(strings.ReplaceAll(line, "\r", " "))
		default:
			for part := range strings.SplitSeq(strings.ReplaceAll(line, "\r", " "), "") {
				if !utf8.ValidString(part) {
					part = "_"
				}
				source.WriteString(part)
			}
		}
		source.WriteByte('\n')
	}
	return source.String()
}

// A scanner turns a lexer's tokens into the spans of each line. It can be paused between any two tokens.
type scanner struct {
	language *language.Language
	rest     string          // the source that has no class yet
	next     chroma.Iterator // nil until the first scan
	column   int             // where rest starts in its line
	spans    []api.Span      // of that line
	rows     [][]api.Span    // finished since the last scan returned
}

// scan lexes until it has finished the wanted number of lines, or the source, or the time is up. It returns the lines
// that it finished, which may be more than wanted. After an error the scanner is of no more use.
func (s *scanner) scan(wanted int, limit time.Duration) (rows [][]api.Span, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the lexer panicked: %v", cause)
		}
	}()
	if s.next == nil {
		if s.next, err = s.language.Lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, s.rest); err != nil {
			return nil, err
		}
	}
	for start := time.Now(); s.rest != "" && len(s.rows) < wanted && time.Since(start) < limit; {
		s.place(s.next())
	}
	rows, s.rows = s.rows, nil
	return rows, nil
}

// place finds a token in the source, since tokens carry no offsets. One that is not there is the lexer's invention.
func (s *scanner) place(token chroma.Token) {
	if token == chroma.EOF {
		s.advance(len(s.rest), api.ClassPlain)
	} else if skip := strings.Index(s.rest[:min(len(s.rest), len(token.Value)+maxSkip)], token.Value); skip >= 0 {
		s.advance(skip, api.ClassPlain)
		s.advance(len(token.Value), s.language.Class(token))
	}
}

// advance gives a class to the next n bytes.
func (s *scanner) advance(n int, class api.Class) {
	for part := range strings.Lines(s.rest[:n]) {
		part, ended := strings.CutSuffix(part, "\n")
		start, last := s.column, len(s.spans)-1
		s.column += len(part)
		switch {
		case class == api.ClassPlain || part == "":
		case last >= 0 && s.spans[last].End() == start && s.spans[last].Class() == class:
			s.spans[last] = api.NewSpan(s.spans[last].Start(), s.column, class)
		default:
			s.spans = append(s.spans, api.NewSpan(start, s.column, class))
		}
		if ended {
			s.rows = append(s.rows, append([]api.Span{}, s.spans...))
			s.column, s.spans = 0, s.spans[:0]
		}
	}
	s.rest = s.rest[n:]
}
