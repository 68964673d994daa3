// Package settingspage is the dialog that shows each setting, says where its value comes from, and changes it.
package settingspage

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/field"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/scroll"
	"code-browser/lib/settings"
)

// A Store is where the settings are.
type Store interface {
	Layers() settings.Layers
	Write(scope settings.Scope, edit settings.Edit, done func(error))
}

// A Page is one section of the settings, for the user or for the open repository.
type Page struct {
	store   Store
	repo    string // the open repository's name, if there is one
	scope   settings.Scope
	section int

	sections []settings.Section
	list     scroll.List
	editing  *field.Field
	failure  error

	box, rows canvas.Rect
	buttons   []button
}

type button struct {
	canvas.Rect
	press func()
}

// New returns the page at a section, which may be empty for the first.
func New(store Store, repo string, scope settings.Scope, section string) *Page {
	p := &Page{store: store, repo: repo, scope: scope}
	p.Poll()
	p.show(max(slices.IndexFunc(p.sections, func(s settings.Section) bool { return s.Name == section }), 0))
	return p
}

// Poll is called after each event and effect, and reads the settings again.
func (p *Page) Poll() intent.Intent {
	p.sections = p.store.Layers().Sections(p.scope)
	p.section = min(p.section, len(p.sections)-1)
	p.list.SetRows(len(p.sections[p.section].Rows))
	return nil
}

func (p *Page) show(section int) {
	p.section, p.list = (section+len(p.sections))%len(p.sections), scroll.List{}
	p.Poll()
}

func (p *Page) setScope(scope settings.Scope) {
	if p.repo != "" {
		*p = *New(p.store, p.repo, scope, p.sections[p.section].Name)
	}
}

func (p *Page) row() settings.Row { return p.sections[p.section].Rows[p.list.Cursor] }

// Handle takes an event. The mouse's position is on the screen.
func (p *Page) Handle(event input.Event) intent.Intent {
	key, _ := event.(input.Key)
	switch m, isMouse := event.(input.Mouse); {
	case p.editing != nil && key == "enter":
		p.write(settings.Edit{Key: p.row().Name, Value: p.editing.Text()})
	case p.editing != nil && (key == "esc" || key == "ctrl-c"):
		p.editing, p.failure = nil, nil
	case p.editing != nil:
		p.editing.Handle(event)
	case isMouse:
		return p.mouse(m)
	default:
		return p.press(key)
	}
	return nil
}

func (p *Page) press(key input.Key) intent.Intent {
	switch p.failure = nil; key {
	case "esc", "q", "ctrl-c":
		return intent.Dismiss{}
	case "j", "down":
		p.list.MoveTo(p.list.Cursor + 1)
	case "k", "up":
		p.list.MoveTo(p.list.Cursor - 1)
	case "ctrl-d", "pgdn":
		p.list.MoveTo(p.list.Cursor + p.rows.H)
	case "ctrl-u", "pgup":
		p.list.MoveTo(p.list.Cursor - p.rows.H)
	case "l", "right":
		p.show(p.section + 1)
	case "h", "left":
		p.show(p.section - 1)
	case "tab", "shift-tab":
		p.setScope(map[settings.Scope]settings.Scope{settings.User: settings.UserRepo, settings.UserRepo: settings.User}[p.scope])
	case "enter", "space":
		p.change()
	case "x", "backspace", "delete":
		p.write(settings.Edit{Key: p.row().Name, Unset: true})
	}
	return nil
}

func (p *Page) mouse(m input.Mouse) intent.Intent {
	before := p.list.Cursor
	switch i := slices.IndexFunc(p.buttons, func(b button) bool { return b.Contains(m.X, m.Y) }); {
	case m.Action == input.Click && !p.box.Contains(m.X, m.Y):
		return intent.Dismiss{}
	case m.Action == input.Click && i >= 0:
		p.buttons[i].press()
	case p.list.Mouse(m.From(p.rows.X, p.rows.Y)) && p.list.Cursor == before:
		p.change()
	}
	return nil
}

// change takes the next of a few values, or else lets the user type one.
func (p *Page) change() {
	row := p.row()
	if len(row.Choices) == 0 {
		p.editing = &field.Field{}
		p.editing.Set(row.Value)
		return
	}
	p.write(settings.Edit{Key: row.Name, Value: row.Choices[(slices.Index(row.Choices, row.Value)+1)%len(row.Choices)]})
}

func (p *Page) write(edit settings.Edit) {
	p.store.Write(p.scope, edit, func(err error) {
		if p.failure = err; err == nil {
			p.editing = nil
		}
	})
}
