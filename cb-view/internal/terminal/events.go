package terminal

import (
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/input"
)

// maxPaste bounds one paste, in bytes. Whatever takes a paste has a lower limit, and says so.
const maxPaste = 4 << 20

// A translator turns tcell's events into the window's own.
type translator struct {
	paste *strings.Builder // set inside a bracketed paste
	held  tcell.ButtonMask
}

// event returns nil for an event that means nothing by itself.
func (t *translator) event(event tcell.Event) input.Event {
	switch event := event.(type) {
	case *tcell.EventResize:
		return input.Resize{}
	case *tcell.EventError:
		return input.Hangup{}
	case *tcell.EventMouse:
		return t.mouse(event)
	case *tcell.EventPaste:
		pasted := t.paste
		if t.paste = nil; event.Start() {
			t.paste = new(strings.Builder)
		} else if pasted != nil {
			return input.Paste(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(pasted.String()))
		}
	case *tcell.EventKey:
		key := keyName(event)
		if t.paste == nil {
			return key
		}
		if t.paste.Len() < maxPaste {
			t.paste.WriteString(key.Text() + pastedKeys[key])
		}
	}
	return nil
}

var pastedKeys = map[input.Key]string{"enter": "\r", "ctrl-j": "\n", "tab": "\t"}

func keyName(event *tcell.EventKey) input.Key {
	name, mods := string(event.Rune()), event.Modifiers()
	switch key := event.Key(); {
	case key == tcell.KeyRune && name == " ":
		name = "space"
	case key == tcell.KeyRune:
		mods &^= tcell.ModShift
	case key == tcell.KeyBacktab:
		name, mods = "tab", mods|tcell.ModShift
	default:
		var ctrl bool
		if name, ctrl = strings.CutPrefix(strings.ToLower(tcell.KeyNames[key]), "ctrl-"); ctrl {
			mods |= tcell.ModCtrl
		}
	}
	if mods&tcell.ModShift != 0 {
		name = "shift-" + name
	}
	if mods&tcell.ModCtrl != 0 {
		name = "ctrl-" + name
	}
	if mods&(tcell.ModAlt|tcell.ModMeta) != 0 {
		name = "alt-" + name
	}
	return input.Key(name)
}

func (t *translator) mouse(event *tcell.EventMouse) input.Event {
	x, y := event.Position()
	buttons, before := event.Buttons(), t.held
	t.held = buttons & (tcell.ButtonPrimary | tcell.ButtonMiddle | tcell.ButtonSecondary)
	sideways := event.Modifiers()&tcell.ModShift != 0
	var action input.Action
	switch {
	case buttons&tcell.WheelLeft != 0, buttons&tcell.WheelUp != 0 && sideways:
		action = input.WheelLeft
	case buttons&tcell.WheelRight != 0, buttons&tcell.WheelDown != 0 && sideways:
		action = input.WheelRight
	case buttons&tcell.WheelUp != 0:
		action = input.WheelUp
	case buttons&tcell.WheelDown != 0:
		action = input.WheelDown
	case buttons&before&tcell.ButtonPrimary != 0:
		action = input.Drag
	case buttons&tcell.ButtonPrimary != 0:
		action = input.Click
	case buttons&^before&tcell.ButtonMiddle != 0:
		action = input.MiddleClick
	case buttons&^before&tcell.ButtonSecondary != 0:
		action = input.RightClick
	default:
		return nil
	}
	return input.Mouse{Action: action, X: x, Y: y, Modified: event.Modifiers()&(tcell.ModCtrl|tcell.ModAlt) != 0}
}
