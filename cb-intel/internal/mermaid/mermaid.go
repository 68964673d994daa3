// Package mermaid draws Mermaid's flowcharts, state diagrams and sequence diagrams in box characters.
//
// It refuses whatever it does not understand, so that a drawing always has every node, edge and word of its source.
// Only styling is left out.
package mermaid

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"strings"
	"sync"

	"code-browser/lib/markup"
	"code-browser/lib/safetext"
)

// The limits of one diagram.
const (
	maxSource = 32 << 10
	maxNodes  = 150
	maxEdges  = 200
	maxDepth  = 8
	maxArea   = 400_000 // cells
)

// wraps are the widths at which labels are broken, for one form after another.
var wraps = [...]int{40, 22, 12}

// A form is one way to draw a diagram.
type form func() (*grid, error)

// Draw returns the forms of a diagram, each narrower than the one before.
func Draw(source string) (drawings []markup.Drawing, err error) {
	if len(source) > maxSource {
		return nil, fmt.Errorf("a diagram is at most %d KiB", maxSource>>10)
	}
	title, lines := statements(source)
	if len(lines) == 0 {
		return nil, errors.New("the diagram is empty")
	}
	var forms []form
	switch kind := strings.TrimRight(strings.Fields(lines[0])[0], ";"); kind {
	case "graph", "flowchart":
		forms, err = flowchart(lines)
	case "stateDiagram", "stateDiagram-v2":
		forms, err = states(lines[1:])
	case "sequenceDiagram":
		forms, err = sequence(lines[1:])
	default:
		err = fmt.Errorf("%.30s is not drawn in characters", kind)
	}
	if err != nil {
		return nil, err
	}
	const narrow = 50 // fits any window
	width := maxArea
	for _, draw := range forms {
		var g *grid
		if g, err = draw(); err == nil && g.width() < width {
			drawings, width = append(drawings, g.drawing(title)), g.width()
		}
		if width <= narrow || errors.Is(err, errTooLarge) {
			break
		}
	}
	if len(drawings) > 0 {
		return drawings, nil
	}
	return nil, err
}

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

var directive = pattern(`(?s)%%\{.*?\}%%`)

// statements returns a diagram's title, and its lines without comments and configuration.
func statements(source string) (title string, lines []string) {
	if rest, ok := strings.CutPrefix(strings.TrimSpace(source), "---"); ok {
		var heading string
		heading, source, _ = strings.Cut(rest, "\n---")
		for line := range strings.Lines(heading) {
			if value, ok := strings.CutPrefix(line, "title:"); ok {
				title = strings.Trim(value, " \t\"'\n")
			}
		}
	}
	for line := range strings.Lines(directive().ReplaceAllString(source, "")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "%%") {
			lines = append(lines, line)
		}
	}
	return title, lines
}

func unsupported(statement string) error { return fmt.Errorf("cannot read %.40q", statement) }

// keyword splits off a statement's first word.
func keyword(statement string) (word, rest string) {
	end := strings.IndexAny(statement+" ", " \t")
	return statement[:end], strings.TrimSpace(statement[end:])
}

var (
	lineBreak = pattern(`(?i)</?br\s*/?>|\\n`)
	styleTag  = pattern(`(?i)</?(b|i|u|em|strong|code|small|big|span|div|p|font|center)(\s[^>]*)?>|\bfa[bsr]?:fa-[\w-]+`)
	entity    = pattern(`&?#(\w+);`)
)

// label returns the text that a label shows, with a newline for each break.
func label(source string) string {
	s := strings.TrimSpace(source)
	if len(s) > 1 && s[0] == '"' && s[len(s)-1] == '"' {
		s = s[1 : len(s)-1]
	}
	if len(s) > 1 && s[0] == '`' && s[len(s)-1] == '`' {
		s = strings.ReplaceAll(s[1:len(s)-1], "**", "")
	}
	if strings.ContainsAny(s, `<\:#&`) {
		s = styleTag().ReplaceAllString(lineBreak().ReplaceAllString(s, "\n"), "")
		s = html.UnescapeString(entity().ReplaceAllStringFunc(s, func(code string) string {
			name := strings.TrimLeft(code, "&#")
			if name[0] <= '9' || code[0] == '&' {
				name = "#" + name
			}
			return "&" + name
		}))
	}
	return strings.TrimSpace(s)
}

// A caption is a label broken into lines.
type caption struct {
	lines []string
	width int
}

// wrap breaks text at spaces. A word that is longer than the width stays whole.
func wrap(text string, width int) (c caption) {
	for paragraph := range strings.Lines(text) {
		line := ""
		for word := range strings.FieldsSeq(paragraph) {
			if line != "" && safetext.Width(line)+1+safetext.Width(word) > width {
				c.add(line)
				line = ""
			}
			line = strings.TrimPrefix(line+" "+word, " ")
		}
		c.add(line)
	}
	return c
}

func (c *caption) add(line string) {
	c.lines, c.width = append(c.lines, line), max(c.width, safetext.Width(line))
}
