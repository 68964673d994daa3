// Package symbols is the pane that shows the change by symbol: what was added, removed, renamed, moved or edited, and
// what was only reformatted.
package symbols

import (
	"cmp"
	"slices"

	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// A Pane is a list of files, each with its symbols under it.
type Pane struct {
	files   *changeset.Set
	symbols *changeset.Symbols
	version int
	current intent.Place
	// flipped holds the files that the user has opened or closed.
	flipped map[api.Path]bool

	rows    []row
	counts  map[api.ChangeKind]int
	sources map[api.Source]bool
	width   int // what the rows were made for
	list    scroll.List
	listTop int
}

// A row is a file, one of its symbols, or a line of what is said of that symbol's impact.
type row struct {
	file   *api.FileSymbols
	symbol *api.SymbolChange
	impact string
}

// Show sets what is known of the change, and where the code's cursor is.
func (p *Pane) Show(files *changeset.Set, symbols *changeset.Symbols, current intent.Place) {
	if symbols != p.symbols {
		*p = Pane{flipped: map[api.Path]bool{}}
	}
	moved, first, atTop := current != p.current, p.rowAt(current) < 0, p.list.Cursor == 0
	if p.current = current; files != p.files || symbols != p.symbols || symbols.Version != p.version {
		p.files, p.symbols, p.version = files, symbols, symbols.Version
		p.flatten()
	}
	if i := p.rowAt(current); i >= 0 && (moved || first) {
		p.list.MoveTo(i)
	} else if i < 0 && atTop { // rather than follow whichever file happened to be read first
		p.list.MoveTo(0)
	}
}

// isOpen keeps a file to one row if it is new, gone or only reformatted, until the user opens it.
func (p *Pane) isOpen(file *api.FileSymbols) bool {
	brief := file.Status == api.Added || file.Status == api.Deleted || file.FormattingOnly
	return brief == p.flipped[file.Path]
}

func (p *Pane) flatten() {
	var selected row
	if len(p.rows) > 0 {
		selected = p.rows[p.list.Cursor]
	}
	p.rows, p.counts = p.rows[:0], map[api.ChangeKind]int{}
	p.sources = map[api.Source]bool{}
	var others []row // files in no known language, which go last
	for _, node := range p.files.Changed {
		file := p.symbols.Files[node.Path]
		if file == nil {
			continue
		} else if file.Language == "" {
			others = append(others, row{file: file})
			continue
		}
		p.rows = append(p.rows, row{file: file})
		for i, symbol := range file.Symbols {
			if symbol.Kind != api.KindTopLevel {
				p.counts[symbol.Change]++
			}
			impact := p.symbols.Impact(file.Path, symbol)
			if impact != nil {
				p.sources[impact.Source] = true
			}
			// What a deleted file leaves dangling shows even while the file is closed.
			if p.isOpen(file) || impact != nil && impact.Untouched() > 0 && file.Status == api.Deleted {
				p.rows = append(p.rows, row{file: file, symbol: &file.Symbols[i]})
				for _, line := range impactLines(impact, p.width-impactIndent) {
					p.rows = append(p.rows, row{file, &file.Symbols[i], line})
				}
			}
		}
	}
	p.rows = append(p.rows, others...)
	p.list.SetRows(len(p.rows))
	if i := slices.IndexFunc(p.rows, func(r row) bool {
		return r == selected || selected.impact != "" && r.symbol == selected.symbol && r.impact != ""
	}); i >= 0 {
		p.list.MoveTo(i)
	}
}

// rowAt returns the row of the innermost symbol at a place, or else of its file, or -1.
func (p *Pane) rowAt(place intent.Place) int {
	found := -1
	for i, r := range p.rows {
		if r.file.Path != place.Path || r.impact != "" {
			continue
		}
		if r.symbol == nil {
			found = i
		} else if lines := linesOf(*r.symbol, place.Side); r.symbol.Kind != api.KindTopLevel && place.Line >= lines.Start && place.Line < lines.End {
			found = i
		}
	}
	return found
}

func linesOf(s api.SymbolChange, side doc.Side) doc.Range {
	if side == doc.Base {
		return doc.Range{Start: s.OldLine, End: s.OldEndLine + 1}
	}
	return doc.Range{Start: s.Line, End: s.EndLine + 1}
}

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	if len(p.rows) == 0 {
		return nil, false
	}
	switch r := p.rows[p.list.Cursor]; call.ID {
	case command.Left, command.Right:
		if p.isOpen(r.file) == (call.ID == command.Left) {
			p.list.MoveTo(slices.Index(p.rows, row{file: r.file}))
			p.flip(r.file)
		}
		return nil, true
	case command.Activate, command.NewTab, command.Comment:
		return p.activate(call.ID), true
	}
	return nil, p.list.Do(call)
}

func (p *Pane) flip(file *api.FileSymbols) {
	p.flipped[file.Path] = !p.flipped[file.Path]
	p.flatten()
}

func (p *Pane) activate(id command.ID) intent.Intent {
	r := p.rows[p.list.Cursor]
	if r.symbol == nil && id == command.Comment {
		return intent.Comment{Kind: api.AnchorFile, Path: r.file.Path}
	} else if r.symbol == nil {
		if !p.isOpen(r.file) {
			p.flip(r.file)
		}
		return intent.Open{Place: intent.Place{Path: r.file.Path}, NewTab: id == command.NewTab}
	}
	if r.impact != "" && id != command.Comment {
		return walk(p.symbols.Impact(r.file.Path, *r.symbol), id == command.NewTab)
	}
	side := doc.Head
	if r.symbol.Line == 0 {
		side = doc.Base
	}
	lines := linesOf(*r.symbol, side)
	if id == command.Comment {
		name := cmp.Or(r.symbol.Name, "the top level")
		return intent.CommentOn(r.file.Path, side, api.Definition{Kind: r.symbol.Kind, Name: name, Line: lines.Start, EndLine: lines.End - 1})
	}
	return intent.Open{Place: intent.Place{Path: r.file.Path, Side: side, Line: lines.Start, ChangeBefore: lines.End}, NewTab: id == command.NewTab}
}

// Mouse takes a mouse event at a position in the pane.
func (p *Pane) Mouse(m input.Mouse) intent.Intent {
	if !p.list.Mouse(m.From(0, p.listTop)) {
		return nil
	}
	return p.activate(command.Activate)
}
