package code

import (
	"math"

	"code-browser/cb-view/internal/cells"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/cb-view/internal/words"
	"code-browser/lib/command"
)

// maxRepeat bounds the count of a command that has to be done once for each.
const maxRepeat = 10_000

// Do carries out a command, and reports whether it is one of this pane's.
func (p *Pane) Do(call command.Call) (intent.Intent, bool) {
	switch {
	case call.ID == command.NextChange || call.ID == command.PreviousChange:
		return p.stepChange(call), true
	case call.ID == command.Activate && p.Stop() != "":
		return intent.ActivateNote(p.Stop()), true
	case call.ID == command.Activate && p.doc.Notice != nil && p.doc.Notice.Offer != "":
		return intent.Insist{}, true
	case call.ID == command.Activate && p.follows() != nil:
		return p.follows(), true
	case call.ID == command.CopyAddress:
		return p.copyAddress(), true
	case p.layout.Len() == 0:
		return nil, p.moveAmongNotes(call)
	}
	p.settle()
	switch call.ID {
	case command.Activate:
		p.activate()
	case command.Select:
		p.toggleSelection()
	case command.Copy:
		return p.copyLines(call.Times()), true
	case command.Close:
		selected := p.anchor >= 0
		p.anchor = -1
		return nil, selected
	case command.FindNext, command.FindPrevious:
		return p.stepMatch(call), true
	default:
		return nil, p.move(call) || p.moveView(call)
	}
	return nil, true
}

func (p *Pane) move(call command.Call) bool {
	repeat := func(step func()) {
		for range min(call.Times(), maxRepeat) {
			step()
		}
	}
	switch call.ID {
	case command.Down, command.Up:
		step, _ := scroll.Step(call.ID, p.height, p.layout.Len())
		if call.Count > 0 || p.Selecting() {
			p.moveToRow(p.cursor.row + step*call.Times())
		} else if !p.stepInTallLine(step) {
			p.stepOverNotes(step)
		}
	case command.Top, command.Bottom:
		if call.Count > 0 {
			p.Goto(intent.Place{Line: call.Count})
		} else {
			step, _ := scroll.Step(call.ID, p.height, p.layout.Len())
			p.moveToRow(p.cursor.row + step)
		}
	case command.Left:
		repeat(p.stepLeft)
	case command.Right:
		repeat(p.stepRight)
	case command.WordNext:
		repeat(p.nextWord)
	case command.WordPrevious:
		repeat(p.previousWord)
	case command.LineStart:
		p.moveToOffset(0)
	case command.LineEnd:
		p.moveToOffset(math.MaxInt32)
		p.cursor.cell = math.MaxInt32
	default:
		return false
	}
	p.follow()
	return true
}

func (p *Pane) moveView(call command.Call) bool {
	step, ok := scroll.Step(call.ID, p.height, p.layout.Len())
	switch step *= min(call.Times(), maxRepeat); {
	case !ok || p.height == 0:
	case call.ID == command.ScrollDown || call.ID == command.ScrollUp:
		p.scroll(step)
	default:
		p.turnPage(step)
	}
	return ok
}

// stepInTallLine moves by a screen line in a wrapped line that is taller than the screen, where a step to the next
// line would skip text that was never shown.
func (p *Pane) stepInTallLine(step int) bool {
	pieces := p.pieces(p.cursorLine())
	next := cells.Piece(pieces, p.cursor.offset) + step
	if len(pieces) <= p.height || p.rowHeight(p.cursor.row) == 1 || p.Stop() != "" || next < 0 || next == len(pieces) {
		return false
	}
	p.cursor.offset = pieces[next].Offset
	return true
}

func (p *Pane) moveToRow(row int) {
	p.cursor.row, p.cursor.stop = max(min(row, p.layout.Len()-1), 0), ""
	line := p.cursorText()
	p.cursor.offset = line.OnGlyph(line.AtCell(p.cursor.cell)).Offset
}

func (p *Pane) moveToOffset(offset int) {
	line := p.cursorText()
	at := line.OnGlyph(line.AtOffset(offset))
	p.cursor.offset, p.cursor.cell, p.cursor.stop = at.Offset, at.Cell, ""
}

// stepLeft and stepRight cross to the other column at the ends of a line.
func (p *Pane) stepLeft() {
	if p.cursor.offset == 0 && p.split() {
		p.cursor.side = doc.Base
	}
	p.moveToOffset(p.cursor.offset - 1)
}

func (p *Pane) stepRight() {
	line := p.cursorText()
	next := line.AtOffset(p.cursor.offset)
	if line.Text() != "" {
		_, next = line.Step(next)
	}
	if next.Offset == len(line.Text()) && p.split() && p.cursor.side == doc.Base {
		p.cursor.side, next.Offset = doc.Head, 0
	}
	p.moveToOffset(next.Offset)
}

func (p *Pane) nextWord() {
	line := p.cursorText()
	token, _ := words.Around(line.Text(), p.cursor.offset)
	for token.End < len(line.Text()) {
		var kind words.Kind
		token, kind = words.Around(line.Text(), token.End)
		if kind != words.Space && line.AtOffset(token.Start).Offset > p.cursor.offset {
			p.moveToOffset(token.Start)
			return
		}
	}
	if p.cursor.row < p.layout.Len()-1 {
		p.cursor.row++
		p.moveToOffset(p.cursorText().Indent().Offset)
	}
}

func (p *Pane) previousWord() {
	token := words.Range{Start: p.cursor.offset}
	if p.cursor.offset <= p.cursorText().Indent().Offset && p.cursor.row > 0 {
		p.cursor.row--
		token.Start = len(p.cursorText().Text())
	}
	for kind := words.Space; kind == words.Space && token.Start > 0; {
		token, kind = words.Around(p.cursorText().Text(), token.Start-1)
	}
	p.moveToOffset(token.Start)
}

// Word returns the word under the cursor, or "".
func (p *Pane) Word() string {
	if p.layout.Len() == 0 {
		return ""
	}
	line := p.cursorText().Text()
	if token, kind := words.Around(line, p.cursor.offset); kind == words.Word {
		return line[token.Start:token.End]
	}
	return ""
}
