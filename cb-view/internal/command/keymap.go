package command

import (
	"strconv"
	"strings"

	"code-browser/cb-view/internal/input"
)

// maxCount bounds the number typed before a command.
const maxCount = 99_999_999

// A Call is a command and the number that was typed before it.
type Call struct {
	ID    ID
	Count int // 0 if none was typed
}

// Times returns how often to repeat the command.
func (c Call) Times() int { return max(c.Count, 1) }

// A Keymap turns keys into calls.
type Keymap struct {
	bindings map[string]ID
	prefixes map[string]bool
	typed    string // the start of a sequence, ending in a space
	count    int
}

// NewKeymap returns a keymap with the table's bindings.
func NewKeymap() *Keymap {
	k := &Keymap{bindings: map[string]ID{}, prefixes: map[string]bool{}}
	for _, c := range All() {
		for keys := range strings.FieldsFuncSeq(c.Keys, func(r rune) bool { return r == ',' }) {
			k.bindings[keys] = c.ID
			if prefix, _, ok := strings.Cut(keys, " "); ok {
				k.prefixes[prefix] = true
			}
		}
	}
	return k
}

// Binds reports whether key is a command by itself.
func (k *Keymap) Binds(key input.Key) bool { return k.bindings[string(key)] != "" }

// Press takes a key and reports the call that it completes, if any.
func (k *Keymap) Press(key input.Key) (Call, bool) {
	keys := k.typed + string(key)
	if digit, err := strconv.Atoi(keys); err == nil && (digit > 0 || k.count > 0) {
		k.count = min(k.count*10+digit, maxCount)
		return Call{}, false
	}
	if k.prefixes[keys] {
		k.typed = keys + " "
		return Call{}, false
	}
	call := Call{k.bindings[keys], k.count}
	k.typed, k.count = "", 0
	return call, call.ID != ""
}

// Pending returns what has been typed towards a call, and the commands that one more key would complete.
func (k *Keymap) Pending() (typed string, next []Command) {
	if k.count > 0 {
		typed = strconv.Itoa(k.count)
	}
	if k.typed == "" {
		return typed, nil
	}
	for _, c := range All() {
		if strings.HasPrefix(c.Keys, k.typed) {
			next = append(next, c)
		}
	}
	return typed + strings.TrimSpace(k.typed), next
}
