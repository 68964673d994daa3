package gfm

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"github.com/yuin/goldmark/ast"

	"code-browser/cb-intel/internal/mermaid"
	"code-browser/cb-intel/internal/tex"
	"code-browser/lib/markup"
)

// drawingTime is how long a document's diagrams may take. Those after it are not drawn, so that the rest still renders.
const drawingTime = time.Second

func (c *converter) fence(n *ast.FencedCodeBlock) {
	first, info := c.lineAt(n.Pos()), ""
	if n.Info != nil {
		info = string(n.Info.Segment.Value(c.source))
	}
	_, closed := n.Attribute(closedAttribute)
	last := first + int32(n.Lines().Len())
	if closed {
		last++
	}
	switch b := (markup.Block{Line: first, EndLine: last}); info {
	case "math":
		c.formula(b, string(n.Lines().Value(c.source)))
	case "mermaid":
		c.diagram(b, string(n.Lines().Value(c.source)))
	default:
		c.addLine(markup.Fence, first, []byte(info))
		if c.verbatim(markup.Code, n.Lines()); closed {
			c.addLine(markup.FenceEnd, last, nil)
		}
	}
}

func (c *converter) displayMath(n *mathBlock) {
	if !n.closed {
		c.verbatim(markup.Source, n.Lines())
		return
	}
	var b markup.Block
	b.Line, b.EndLine = c.extent(n)
	source := bytes.TrimSpace(n.Lines().Value(c.source))
	c.formula(b, string(source[len(displayMark):len(source)-len(displayMark)]))
}

func figureSource(source string) markup.Text {
	return markup.Plain(strings.Trim(strings.ReplaceAll(source, "\r\n", "\n"), " \t\n"), 0)
}

func (c *converter) formula(b markup.Block, source string) {
	b.Kind, b.Text = markup.Formula, figureSource(source)
	if rows, err := tex.Display(source); err != nil {
		b.Note = err.Error()
	} else {
		b.Drawings = []markup.Drawing{make(markup.Drawing, len(rows))}
		for i, row := range rows {
			b.Drawings[0][i] = markup.Plain(row, markup.Math)
		}
	}
	c.add(b)
}

func (c *converter) diagram(b markup.Block, source string) {
	b.Kind, b.Text = markup.Diagram, figureSource(source)
	err := errors.New("the diagrams before this one took all the time that there is")
	if start := time.Now(); c.drawing < drawingTime {
		b.Drawings, err = mermaid.Draw(b.Text.Text)
		c.drawing += time.Since(start)
	}
	if err != nil {
		b.Note = err.Error()
	}
	c.add(b)
}
