package settings

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	keysSection = "keys"
	maxBindings = 16
	// unbound is an empty list of bindings as text.
	unbound = "none"
)

// A Command is something that keys can be bound to.
type Command struct {
	ID   string
	Help string
	// Keys are its default bindings. Each is a key, or two with a space between them.
	Keys []string
}

func (c Command) key() Key {
	return Key{Name: keysSection + "." + c.ID, Help: c.Help, Kind: Bindings, Default: joinBindings(c.Keys), Scopes: userOnly}
}

// joinBindings writes bindings as text. The comma key goes by its name, since commas separate them.
func joinBindings(bindings []string) string {
	if len(bindings) == 0 {
		return unbound
	}
	spelled := make([]string, len(bindings))
	for i, binding := range bindings {
		spelled[i] = strings.ReplaceAll(binding, ",", "comma")
	}
	return strings.Join(spelled, ", ")
}

// splitBindings undoes joinBindings.
func splitBindings(text string) []string {
	bindings := []string{}
	for binding := range strings.SplitSeq(text, ",") {
		if binding = strings.TrimSpace(binding); binding != "" && binding != unbound {
			bindings = append(bindings, strings.ReplaceAll(binding, "comma", ","))
		}
	}
	return bindings
}

// checkBindings returns bindings as text, with each key spelled as the viewer names it.
func checkBindings(bindings []string) (string, error) {
	if len(bindings) > maxBindings {
		return "", fmt.Errorf("a command takes at most %d bindings; remove some", maxBindings)
	}
	var checked []string
	for _, binding := range bindings {
		keys := strings.Fields(binding)
		switch {
		case binding == " ":
			keys = []string{"space"}
		case len(keys) == 0 || strings.EqualFold(binding, unbound):
			continue
		case len(keys) > 2:
			return "", fmt.Errorf("%.60q is too long a sequence; give one key, or two with a space between them", binding)
		case len(keys[0]) == 1 && keys[0] >= "1" && keys[0] <= "9":
			return "", fmt.Errorf("%q starts a count, as in 42G; choose another key", keys[0])
		}
		for i, key := range keys {
			var ok bool
			if keys[i], ok = spellKey(key); !ok {
				return "", fmt.Errorf(`%.60q is not a key that a terminal sends; give a character, a name such as "ctrl-d" or "pgdn", or a sequence such as "g d"`, key)
			}
		}
		if binding = strings.Join(keys, " "); !slices.Contains(checked, binding) {
			checked = append(checked, binding)
		}
	}
	return joinBindings(checked), nil
}

// spellKey takes modifiers in any order and case, joined by - or +.
func spellKey(typed string) (key string, ok bool) {
	held := map[string]bool{}
	for key = typed; ; {
		i := strings.IndexAny(key, "-+")
		if i <= 0 || i == len(key)-1 {
			break
		}
		modifier := strings.ToLower(key[:i])
		if modifier != "alt" && modifier != "ctrl" && modifier != "shift" {
			break
		}
		held[modifier], key = true, key[i+1:]
	}
	if utf8.RuneCountInString(key) > 1 {
		if key = keyNamed(strings.ToLower(key)); key == "" {
			return "", false
		}
	}
	if r, size := utf8.DecodeRuneInString(key); size == len(key) {
		switch {
		case !unicode.IsGraphic(r), held["shift"] && !unicode.IsLetter(r):
			return "", false
		case held["ctrl"]:
			key = strings.ToLower(key)
		case held["shift"]:
			key, held["shift"] = strings.ToUpper(key), false
		}
	}
	for _, modifier := range []string{"shift", "ctrl", "alt"} {
		if held[modifier] {
			key = modifier + "-" + key
		}
	}
	return key, true
}

// keyNamed returns the viewer's name for a key, or "" if there is no such key.
func keyNamed(name string) string {
	switch name {
	case "space", "enter", "tab", "esc", "backspace", "delete", "insert", "up", "down", "left", "right", "home", "end", "pgup", "pgdn":
		return name
	case "comma":
		return ","
	case "escape":
		return "esc"
	case "return":
		return "enter"
	case "pageup", "page-up":
		return "pgup"
	case "pagedown", "page-down":
		return "pgdn"
	}
	if n, err := strconv.Atoi(name[1:]); name[0] == 'f' && err == nil && n >= 1 && n <= 24 {
		return "f" + strconv.Itoa(n)
	}
	return ""
}

// clash reports whether two bindings cannot both work: they are the same, or one is the start of the other.
func clash(a, b string) bool {
	return a == b || strings.HasPrefix(a, b+" ") || strings.HasPrefix(b, a+" ")
}

// shareKeys leaves each key to one command. What the user set beats a default, and a later line beats an earlier one.
func (r *resolution) shareKeys() {
	var claims []*Row // strongest first
	for _, row := range r.rows {
		if row.Kind == Bindings && row.Source != Default {
			claims = append(claims, row)
		}
	}
	slices.SortStableFunc(claims, func(a, b *Row) int { return b.order - a.order })
	for _, winner := range claims {
		won := splitBindings(winner.Value)
		for _, loser := range r.rows {
			if loser.Kind != Bindings || loser.order >= winner.order {
				continue
			}
			had := splitBindings(loser.Value)
			left := slices.DeleteFunc(slices.Clone(had), func(key string) bool {
				return slices.ContainsFunc(won, func(other string) bool { return clash(key, other) })
			})
			if loser.Value = joinBindings(left); len(left) < len(had) && loser.Source != Default {
				r.report(Problem{Place: loser.Place, Key: loser.Name,
					Message: fmt.Sprintf("%s loses a key to %s; give one of them another", loser.Name, winner.Name)})
			}
		}
	}
}
