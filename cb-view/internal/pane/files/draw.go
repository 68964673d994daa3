package files

import (
	"strconv"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/theme"
)

// minName is the room that a name keeps, however deep it lies and however large its counts.
const minName = 14

// Draw shows the tree in r.
func (p *Pane) Draw(r canvas.Region, t *theme.Theme, focused bool) {
	for i, line := range p.list.Rows(r) {
		row := p.rows[i]
		if focused && i == p.list.Cursor || !focused && row.node.Path == p.current {
			line.Fill(" ", t.Current(focused))
		}
		line = line.Sub(1, 0, line.W-2, 1)
		line = line.From(max(min(row.depth, line.W-minName-2), 0))
		mark, name := t.Status(row.node.Status()), canvas.Span{Text: row.label}
		if len(p.set.Changed) > 0 && (row.node.Changed == 0 || row.node.Generated()) {
			name.Style = t.Faint
		}
		review := p.marks[row.node.Path]
		if review.Viewed {
			mark, name.Style = canvas.Span{Text: "✓", Style: t.Added}, t.Muted
		} else if review.Stale {
			mark = canvas.Span{Text: "!", Style: t.Warning.Bold()}
		}
		open := row.node.IsFolder() && p.isOpen(row.node)
		if open {
			mark = canvas.Span{Text: "▾", Style: t.Muted}
		} else if row.node.IsFolder() {
			mark = canvas.Span{Text: "▸", Style: t.Faint}
		}
		line = line.From(line.Spans(0, mark) + 1)
		if review.Open > 0 {
			line = line.Right(canvas.Span{Text: " ●" + strconv.Itoa(review.Open), Style: t.Accent})
		}
		if size := size(row.node, t); !open && line.W-canvas.Width(size...) >= min(minName, canvas.Width(name)) {
			line = line.Right(size...)
		}
		if row.node.IsFolder() {
			line.FitEnd(name)
		} else {
			line.FitMiddle(name)
		}
	}
}

// size says how large the change at or under a node is.
func size(n *changeset.Node, t *theme.Theme) []canvas.Span {
	if n.Change != nil && n.Change.Stat != nil && n.Change.Missing {
		return []canvas.Span{{Text: " missing", Style: t.Warning}}
	} else if n.Change != nil && n.Change.Stat != nil && n.Change.Binary {
		return []canvas.Span{{Text: " bin", Style: t.Muted}}
	}
	if counts := t.Counts(n.Added, n.Deleted); counts != nil {
		return append([]canvas.Span{{Text: " "}}, counts...)
	}
	return nil
}
