package structure

import (
	"context"
	"slices"
	"strings"

	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/rank"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/text"
)

// Hover answers api.IntelHover with the source of the likeliest definition, from its comment down to its body.
func (s *Service) Hover(ctx context.Context, p api.PositionParams) (api.Hover, error) {
	o, err := s.origin(ctx, p)
	hover := api.Hover{Lookup: o.lookup(), Path: p.Path, Line: p.Line, Column: o.Use.Column}
	if err != nil || o.Word == "" {
		return hover, err
	}
	if o.Use.Binding != outline.NotLocal {
		line := o.uses[o.Use.Binding].Line
		hover.Text, hover.Sure = heading(o.lines, api.Definition{Line: line, NameLine: line, EndLine: line}), true
		return hover, nil
	}
	tags, err := s.candidates(ctx, o, &hover.Lookup)
	if tags, hover.Sure = rank.Definitions(o.Question, tags); err != nil || len(tags) == 0 {
		return hover, err
	}
	lines := o.lines
	if from, _ := o.source(tags[0].Path); tags[0].Path != o.Path {
		contents, err := s.fetch(ctx, o.Repo, []source{from})
		if err != nil {
			return hover, err
		}
		lines = linesOf(contents[0])
	}
	hover.Text = heading(lines, tags[0].Definition)
	return hover, nil
}

// heading returns a definition's lines until its parentheses have closed after its name.
func heading(lines text.Lines, d api.Definition) string {
	const maxAround, maxLine = 30, 300
	var kept []string
	open := 0
	for n := max(d.Line, d.NameLine-maxAround, 1); n <= min(max(d.EndLine, d.NameLine), d.NameLine+maxAround, lines.Len()); n++ {
		line, _ := lines.Line(n)
		if kept = append(kept, bounded.Text(line, maxLine)); n >= d.NameLine {
			if open += strings.Count(line, "(") - strings.Count(line, ")"); open <= 0 {
				break
			}
		}
	}
	for len(kept) > 0 && !slices.ContainsFunc(kept, func(line string) bool { return line == "" || line[0] != ' ' && line[0] != '\t' }) {
		for i := range kept {
			kept[i] = kept[i][1:]
		}
	}
	return strings.Join(kept, "\n")
}
