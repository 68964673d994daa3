package settings

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"code-browser/lib/egress"
)

const (
	// maxItems bounds a List.
	maxItems = 4096
	// maxCredentials bounds the tables under credentialsTable.
	maxCredentials   = 64
	credentialsTable = "egress.credentials"
	// empty is a List with no items, as text.
	empty = "none"
)

// Egress is the policy of the proxy. Each item has passed the parser that package egress has for it.
type Egress struct {
	Mode           string
	Allow          []string
	AllowPrivate   []string
	Presets        []string
	Parent         string
	ParentResolves bool
	Credentials    []egress.Credential
}

// list makes a key a List of what spell accepts.
func (k Key) list(field func(*Values) *[]string, spell func(string) (string, error)) Key {
	k.Kind, k.spell, k.store = List, spell, func(v *Values, text string) { *field(v) = splitItems(text) }
	return k
}

// proxy makes a key a Proxy.
func (k Key) proxy(field func(*Values) *string) Key {
	k = k.name(field)
	k.Kind = Proxy
	return k
}

func spelledBy[T fmt.Stringer](parse func(string) (T, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		parsed, err := parse(text)
		return parsed.String(), err
	}
}

func spellPreset(text string) (string, error) {
	if name := strings.ToLower(text); slices.Contains(egress.Presets(), name) {
		return name, nil
	}
	return "", fmt.Errorf("%.60q is no preset; choose from %s", text, strings.Join(egress.Presets(), ", "))
}

func splitItems(text string) []string {
	if text == empty {
		return nil
	}
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// checkList takes an array, or one string with commas or spaces between the items.
func (k Key) checkList(v value) (string, error) {
	if v.shape == list {
		v.text = strings.Join(v.items, ",")
	}
	items := splitItems(strings.TrimSpace(v.text))
	if len(items) > maxItems {
		return "", fmt.Errorf("%s has over %d items, which is the limit; shorten it", k.Name, maxItems)
	}
	if len(items) == 0 {
		return empty, nil
	}
	for i, item := range items {
		var err error
		if items[i], err = k.spell(item); err != nil {
			return "", fmt.Errorf("%s: %w", k.Name, err)
		}
	}
	return strings.Join(items, ", "), nil
}

func listLiteral(text string) string {
	items := splitItems(text)
	for i, item := range items {
		items[i] = quote(item)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func (e entry) isCredential() bool {
	return len(e.path) >= 2 && e.path[0]+"."+e.path[1] == credentialsTable
}

// readCredentials keeps the tables of the user's file that have no mistake. A skipped field could widen a scope.
func (r *resolution) readCredentials(f File) {
	var names []string
	tables := map[string][]entry{}
	for _, e := range f.entries {
		switch {
		case !e.isCredential():
		case len(e.path) != 4:
			r.report(Problem{Place: Place{f.Name, e.line}, Key: credentialsTable,
				Message: "a credential is a table with a name; start each with [" + credentialsTable + ".NAME]"})
		default:
			if tables[e.path[2]] == nil {
				names = append(names, e.path[2])
			}
			tables[e.path[2]] = append(tables[e.path[2]], e)
		}
	}
	for i, name := range names {
		credential, line, err := readCredential(name, tables[name])
		if i >= maxCredentials {
			err = fmt.Errorf("it is over the limit of %d; remove some", maxCredentials)
		}
		if err != nil {
			r.report(Problem{Place: Place{f.Name, line}, Key: credentialsTable, Message: fmt.Sprintf("credential %.60q: %v", name, err)})
			continue
		}
		r.credentials = append(r.credentials, credential)
	}
}

func readCredential(name string, fields []entry) (c egress.Credential, line int, err error) {
	c.Name = name
	texts := map[string]*string{"host": &c.Host, "header": &c.Header, "scheme": &c.Scheme, "user": &c.User, "env": &c.Env, "file": &c.File}
	lists := map[string]*[]string{"paths": &c.Paths, "methods": &c.Methods, "command": &c.Command}
	for _, e := range fields {
		switch field := e.path[3]; {
		case texts[field] != nil && e.shape == scalar:
			*texts[field] = strings.TrimSpace(e.text)
		case lists[field] != nil && e.shape == list && len(e.items) > 0:
			*lists[field] = e.items
		case field == "expires":
			if c.Expires, err = time.Parse(time.RFC3339, e.text); err != nil {
				return c, e.line, fmt.Errorf("expires cannot be read; give a time in quotes, such as %q", "2030-01-31T18:00:00Z")
			}
		case texts[field] != nil:
			return c, e.line, fmt.Errorf("%s takes one string", field)
		case lists[field] != nil:
			return c, e.line, fmt.Errorf("%s takes a list of one or more strings, in brackets", field)
		default:
			return c, e.line, fmt.Errorf("%.60q is no field; use host, paths, methods, header, scheme, user, env, file, command or expires", field)
		}
	}
	c, err = c.Checked()
	return c, fields[0].line, err
}
