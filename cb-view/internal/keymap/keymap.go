// Package keymap turns keys into commands.
package keymap

import (
	"strconv"
	"strings"

	"code-browser/cb-view/internal/input"
	"code-browser/lib/command"
)

// maxCount bounds the number typed before a command.
const maxCount = 99_999_999

// A Keymap holds the bindings, and what has been typed towards one.
type Keymap struct {
	bindings command.Bindings
	commands map[string]command.ID
	prefixes map[string]bool
	typed    string // the start of a sequence, ending in a space
	count    int
}

// New returns a keymap for some bindings.
func New(bindings command.Bindings) *Keymap {
	k := &Keymap{bindings: bindings, commands: map[string]command.ID{}, prefixes: map[string]bool{}}
	for _, c := range command.All() {
		for _, keys := range bindings.Of(c) {
			k.commands[keys] = c.ID
			if prefix, _, ok := strings.Cut(keys, " "); ok {
				k.prefixes[prefix] = true
			}
		}
	}
	return k
}

// Binds reports whether key is a command by itself, or starts one.
func (k *Keymap) Binds(key input.Key) bool {
	return k.commands[string(key)] != "" || k.prefixes[string(key)]
}

// Command returns the command that key is by itself, or "".
func (k *Keymap) Command(key input.Key) command.ID { return k.commands[string(key)] }

// Press takes a key and reports the call that it completes, if any.
func (k *Keymap) Press(key input.Key) (command.Call, bool) {
	keys := k.typed + string(key)
	if digit, err := strconv.Atoi(keys); err == nil && (!k.Binds(key) || k.count > 0) {
		k.count = min(k.count*10+digit, maxCount)
		return command.Call{}, false
	}
	if k.prefixes[keys] {
		k.typed = keys + " "
		return command.Call{}, false
	}
	call := command.Call{ID: k.commands[keys], Count: k.count}
	k.typed, k.count = "", 0
	return call, call.ID != ""
}

// A Completion is a sequence that one more key would complete, as it is shown to the user.
type Completion struct{ Keys, Help string }

// Pending returns what has been typed towards a call, and how it can go on.
func (k *Keymap) Pending() (typed string, next []Completion) {
	if k.count > 0 {
		typed = strconv.Itoa(k.count)
	}
	if k.typed == "" {
		return typed, nil
	}
	for _, c := range command.All() {
		for _, keys := range k.bindings.Of(c) {
			if strings.HasPrefix(keys, k.typed) {
				next = append(next, Completion{command.Show(keys), c.Help})
			}
		}
	}
	return typed + strings.TrimSpace(k.typed), next
}
