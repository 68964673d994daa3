package symbols

import (
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
)

// arrive shows a pane the files one by one, while no file is on the screen.
func arrive(files ...*api.FileSymbols) *Pane {
	var changes []api.Change
	for _, file := range files {
		changes = append(changes, api.Change{Path: file.Path, Status: api.Modified})
	}
	p, set, symbols := &Pane{}, changeset.New(changes, nil), &changeset.Symbols{Files: map[api.Path]*api.FileSymbols{}}
	for _, file := range files {
		symbols.Files[file.Path] = file
		symbols.Version++
		p.Show(set, symbols, intent.Place{})
	}
	return p
}

func TestTheListStaysAtItsTopAsFilesArrive(t *testing.T) {
	p := arrive(&api.FileSymbols{Path: "readme.md"}, &api.FileSymbols{Path: "a.ts", Language: "TypeScript"})
	if got := p.rows[p.list.Cursor].file.Path; got != "a.ts" {
		t.Errorf("the cursor is on %s", got)
	}
}

func TestALongNameLosesItsOwnerOrElseItsMiddle(t *testing.T) {
	p := arrive(&api.FileSymbols{Path: "a.ts", Language: "TypeScript", Symbols: []api.SymbolChange{
		{Change: api.SymbolAdded, Kind: api.KindTest, Name: "timeout can be overridden by ky.extend()"},
		{Change: api.SymbolAdded, Kind: api.KindMethod, Name: "AVeryLongNameForAClassToHave.create"},
	}})
	var frame canvas.Frame
	p.Draw(frame.Reset(30, 10), theme.New(theme.Mono, tcell.ColorDefault), true)
	for _, want := range []string{"+ timeout can", "ky.extend()", "+ create"} {
		if !strings.Contains(frame.String(), want) {
			t.Errorf("no %q in\n%s", want, frame.String())
		}
	}
}
