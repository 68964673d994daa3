package navigate

import (
	"context"
	"regexp"
	"strings"

	"code-browser/cb-intel/internal/lsp"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
)

// maxHover bounds the bytes of a hover.
const maxHover = 16 << 10

func (s *Service) hover(ctx context.Context, p api.PositionParams) (api.Hover, error) {
	q, err := s.begin(ctx, p)
	if err != nil {
		return api.Hover{}, err
	}
	hover := api.Hover{Path: p.Path, Line: p.Line, Column: q.Column}
	if name, ok := q.name(); ok && q.allows(api.SourceSCIP) {
		if hover.Text, hover.Lookup = plain(name.Documentation()), q.result(api.SourceSCIP); hover.Text == "" {
			q.settle(name)
		}
	}
	if hover.Text == "" && q.allows(api.SourceLSP) {
		hover.Text = plain(ask(ctx, q, (*lsp.Client).Hover))
		hover.Lookup = q.result(api.SourceLSP)
	}
	if hover.Text != "" {
		return hover, nil
	}
	var final bool
	if hover.Lookup, final, err = q.unanswered(p); final {
		return hover, err
	}
	if hover, err = s.search.Hover(ctx, p); err == nil {
		q.note(hover.Notice)
		hover.Notice = q.result("").Notice
	}
	return hover, err
}

var (
	link      = regexp.MustCompile(`\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([^()\s]*\)`)
	escape    = regexp.MustCompile(`\\([[:punct:]])`)
	blankRuns = regexp.MustCompile(`\n{3,}`)
)

// plain drops Markdown's fences, rules, link targets and escapes. It leaves code as it is.
func plain(markdown string) string {
	var text strings.Builder
	code := false
	for line := range strings.Lines(bounded.Text(markdown, maxHover)) {
		switch trimmed := strings.TrimSpace(line); {
		case strings.HasPrefix(trimmed, "```"):
			line, code = "\n", !code
		case code:
		case trimmed == "---" || trimmed == "":
			line = "\n"
		default:
			line = escape.ReplaceAllString(link.ReplaceAllString(strings.ReplaceAll(line, "&nbsp;", " "), "$1"), "$1")
		}
		text.WriteString(line)
	}
	return strings.Trim(blankRuns.ReplaceAllString(text.String(), "\n\n"), "\n")
}
