package command

import (
	"strings"
	"unicode/utf8"

	"code-browser/lib/settings"
)

// A Call is a command and the number that was typed before it.
type Call struct {
	ID    ID
	Count int // 0 if none was typed
}

// Times returns how often to repeat the command.
func (c Call) Times() int { return max(c.Count, 1) }

// Bindings holds the keys that differ from the table's, as settings.Values does. Nil leaves the table as it is.
type Bindings map[string][]string

// Of returns a command's keys, the main one first. The two keys of a sequence have a space between them.
func (b Bindings) Of(c Command) []string {
	if keys, ok := b[string(c.ID)]; ok {
		return keys
	}
	return strings.FieldsFunc(c.Keys, func(r rune) bool { return r == '|' })
}

// Key returns the way to run a command that is shown to the user: its main key, or else its name in the omnibar.
func (b Bindings) Key(id ID) string {
	for _, group := range Table {
		for _, c := range group.Commands {
			if c.ID == id && len(b.Of(c)) > 0 {
				return Show(b.Of(c)[0])
			}
		}
	}
	return ":" + string(id)
}

// Show returns a binding as it is shown to the user, who knows a sequence of two letters as one word.
func Show(keys string) string {
	if utf8.RuneCountInString(keys) == 3 {
		return strings.ReplaceAll(keys, " ", "")
	}
	return keys
}

// Bindable returns the commands as settings know them.
func Bindable() (all []settings.Command) {
	for _, c := range All() {
		all = append(all, settings.Command{ID: string(c.ID), Help: c.Help, Keys: Bindings(nil).Of(c)})
	}
	return all
}
