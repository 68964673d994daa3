package markdown

import (
	"slices"
	"strings"

	"code-browser/lib/markup"
)

const (
	columnGap = " │ "
	// minColumn is the narrowest that a column is squeezed to. A table that needs less is shown a cell to a line.
	minColumn = 9
)

// A table is the layout that a run of rows shares, removed and added alike.
type table struct {
	cells  [][]Line // of the rows that are still to be set
	header []Line
	widths []int // nil when each cell has a line of its own
	rule   Line
	wraps  bool // so its rows need rules between them

	underHeader bool
	scratch     Line
}

// plan measures the table that starts the entries.
func (s *setter) plan(entries []entry, width int) (t table) {
	for i := range entries {
		e := &entries[i]
		b := e.block()
		// A second header starts another table, unless it replaces the first.
		heads := i == 0 || e.changed() && entries[i-1].changed() && e.side() != entries[0].side()
		if b.Kind != markup.Row && (b.Kind != markup.Header || !heads) {
			break
		}
		if e.asSource {
			continue
		}
		row := make([]Line, len(b.Cells))
		t.widths = append(t.widths, make([]int, max(len(row)-len(t.widths), 0))...)
		for column, cell := range b.Cells {
			style := Run{}
			if b.Kind == markup.Header {
				style.look = markup.Strong
			}
			row[column] = runsOf(cell, style, s.revealAll || e.changed(), e.editedIn(column+1))
			if !strings.Contains(cell.Text, "\n") {
				t.widths[column] = max(t.widths[column], row[column].width(), 1)
				continue
			}
			for line := range strings.SplitSeq(row[column].String(), "\n") {
				t.widths[column], t.wraps = max(t.widths[column], widthOf(line), 1), true
			}
		}
		t.cells = append(t.cells, row)
	}
	natural := slices.Clone(t.widths)
	if t.widths = squeeze(t.widths, width-(len(t.widths)-1)*widthOf(columnGap)); !slices.Equal(natural, t.widths) {
		t.wraps = true
	}
	rules := make([]string, len(t.widths))
	for i, cells := range t.widths {
		rules[i] = strings.Repeat("─", cells)
	}
	t.rule = Line{{Text: strings.Join(rules, "─┼─"), Role: faint}}
	return t
}

// squeeze narrows the widest columns until all fit, or returns nil if that would leave them too narrow to read.
func squeeze(widths []int, room int) []int {
	order := make([]int, len(widths))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return widths[a] - widths[b] })
	for done, column := range order {
		share := room / (len(order) - done)
		if share < min(widths[column], minColumn) {
			return nil
		}
		widths[column] = min(widths[column], share)
		room -= widths[column]
	}
	return widths
}

// tableRow sets the row that starts the entries. It returns the rule that goes above it, if one does.
func (s *setter) tableRow(entries []entry, width int) (rule Line, divided bool) {
	t, b := &s.table, entries[0].block()
	first := len(t.cells) == 0
	if first {
		*t = s.plan(entries, width)
	}
	cells := t.cells[0]
	t.cells, divided = t.cells[1:], t.wraps && b.Kind == markup.Row && !first && !t.underHeader
	t.underHeader = b.Kind == markup.Header
	if t.widths == nil {
		s.record(b, cells, width)
		return nil, !first
	}
	columns, height := make([][]Line, len(t.widths)), 1
	for i, cell := range cells {
		columns[i] = flow(cell, t.widths[i])
		height = max(height, len(columns[i]))
	}
	for y := range height {
		line := t.scratch[:0]
		for i, column := range columns {
			spare, before := t.widths[i], 0
			if y < len(column) {
				spare -= column[y].width()
				if before = spare * int(b.Cells[i].Align) / 2; before > 0 {
					line = append(line, Run{Text: spaces(before)})
				}
				line = append(line, column[y]...)
			}
			if i < len(columns)-1 {
				line = append(line, Run{Text: spaces(spare - before)}, Run{Text: columnGap, Role: faint})
			}
		}
		t.scratch = line
		s.add(s.join(line))
	}
	if b.Kind == markup.Header {
		s.add(t.rule)
	}
	return t.rule, divided
}

// record sets a row as a list of its cells, each after its column's title.
func (s *setter) record(b *markup.Block, cells []Line, width int) {
	if b.Kind == markup.Header {
		var titles Line
		for _, cell := range cells {
			titles = append(append(titles, cell...), Run{Text: columnGap, Role: faint})
		}
		s.table.header = cells
		s.add(flow(titles[:max(len(titles)-1, 0)], width)...)
		return
	}
	for i, cell := range cells {
		title := Line{}
		if i < len(s.table.header) {
			title = Line{{Text: s.table.header[i].String() + ": ", Role: Muted}}
		}
		s.add(flow(slices.Concat(title, cell), width)...)
	}
}
