package ask

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"code-browser/cb-view/internal/address"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/settings"
)

// Omnibar returns the dialog that takes an address or the name of a command.
func (a Asker) Omnibar(layers settings.Layers) *picker.Picker {
	p := &picker.Picker{
		Title: "Go to, or run", Placeholder: "a command, 42, path:42, main..topic, #12, ~/src/app or a URL",
		Keys: [][2]string{{"enter", "go"}, {"esc", "close"}},
	}
	p.Mask(hidePassword)
	var files fileIndex
	var refs []api.Ref
	p.OnQuery = func(query string) {
		o := omnibar{keys: a.Workspace.Keys, layers: layers, refs: refs}
		if a.Workspace.IsOpen() {
			files = a.index(files)
			o.files, o.repo = files, a.Workspace.Subject.Repo
		}
		a.fill(p, func() listed {
			if items := o.suggest(strings.TrimSpace(query)); len(items) > 0 {
				return listed{items: items}
			}
			return listed{note: "No such command. A repository's path starts with /, ~ or ./"}
		})
	}
	if a.Workspace.IsOpen() {
		src := a.Workspace.Source
		effect.Run(a.Run, effect.Job{Key: Jobs + "refs", Urgent: true},
			func(ctx context.Context) ([]api.Ref, error) {
				refs, _, err := api.GitRefs.Collect(ctx, src.Client, api.RepoParams{Repo: src.Subject.Repo.Location})
				return refs, err
			},
			func(all []api.Ref, _ error) { // without them, a ref is only offered further down
				refs = all
				p.OnQuery(p.Query())
			})
	}
	a.keepCurrent(p, &files)
	p.SetQuery("")
	return p
}

// An omnibar is what suggestions are made from, away from the loop. With no repository open, repo is empty.
type omnibar struct {
	keys   command.Bindings
	layers settings.Layers
	repo   api.Repository
	refs   []api.Ref
	files  fileIndex
}

// suggest lists what text could mean, the surest first.
func (o omnibar) suggest(text string) []picker.Item {
	if items := proposal("Open", text, intent.Propose(text)); items != nil {
		return items
	}
	home, _ := os.UserHomeDir() // without either, the path is refused by name when it is opened
	workingDir, _ := os.Getwd()
	if subject, ok := address.Repository(text, home, workingDir); ok {
		label := "Open the repository at " + cmp.Or(hidePassword(subject.URL), string(subject.Repo))
		return []picker.Item{{Label: label, Detail: subject.Range, Path: true, Choose: then(subject)}}
	}
	if page, ok := strings.CutPrefix(text, string(command.Settings)+" "); ok {
		return o.settingsPages(strings.TrimSpace(page))
	}
	if o.repo.Location == "" || text == "" {
		return o.commands(text)
	}
	var sure, paths, revision []picker.Item
	place := address.Place(text)
	if place.Path == "" {
		sure = []picker.Item{{Label: fmt.Sprintf("Go to line %d", place.Line), Choose: then(intent.Open{Place: place})}}
	} else {
		paths = o.files.find(text, maxItems)
	}
	subject := then(intent.Subject{OpenParams: api.OpenParams{Repo: o.repo.Location, Range: text}})
	switch {
	case len(paths) > 0 && paths[0].Label == string(place.Path):
		sure, paths = paths[:1], paths[1:]
	case address.IsRange(text):
		sure = []picker.Item{{Label: "Compare " + text, Choose: subject}}
	case !strings.ContainsAny(text, " :"):
		revision = []picker.Item{{Label: "Open the change of " + text, Detail: "a branch, tag or commit", Choose: subject}}
	}
	if slices.ContainsFunc(o.refs, func(ref api.Ref) bool { return ref.Name == text }) &&
		!slices.ContainsFunc(command.All(), func(c command.Command) bool { return string(c.ID) == text }) {
		sure, revision = append(sure, revision...), nil
	}
	return slices.Concat(sure, o.commands(text), paths, revision)
}

// hidePassword replaces each character of a URL's credentials, whole or still being typed, with a dot.
func hidePassword(text string) string {
	scheme, rest, ok := strings.Cut(text, "://")
	start, end := strings.IndexByte(rest, ':')+1, strings.LastIndexByte(rest, '@')
	port, _, _ := strings.Cut(rest[start:], "/")
	switch {
	case end < 0 && start > 0 && !strings.Contains(rest[:start], "/") && strings.Trim(port, "0123456789") != "":
		end = len(rest)
	case strings.HasPrefix(scheme, "http"):
		start = 0 // the name is often a token
	case start == 0:
		return text
	}
	if !ok || end <= start {
		return text
	}
	return scheme + "://" + rest[:start] + strings.Repeat("•", utf8.RuneCountInString(rest[start:end])) + rest[end:]
}

// settingsPages lists the addresses of the settings page that hold some text.
func (o omnibar) settingsPages(text string) (items []picker.Item) {
	for _, scope := range []settings.Scope{settings.User, settings.UserRepo} {
		name, here := "user", scope == settings.UserRepo
		if here {
			name = o.repo.Name
		}
		for _, section := range o.layers.Sections(scope) {
			if page := name + "/" + section.Name; name != "" && strings.Contains(page, text) {
				items = append(items, picker.Item{Label: "settings " + page, Choose: then(intent.Settings{Section: section.Name, Here: here})})
			}
		}
	}
	return items
}

// commands lists those whose name or help holds every word of the query.
func (o omnibar) commands(query string) (items []picker.Item) {
	all := command.All()
	rank := func(c command.Command) int {
		switch words := strings.Fields(strings.ToLower(query)); {
		case string(c.ID) == query:
			return 0
		case strings.HasPrefix(string(c.ID), query):
			return 1
		case !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(string(c.ID)+" "+c.Help, word) }):
			return 2
		}
		return -1
	}
	all = slices.DeleteFunc(all, func(c command.Command) bool { return rank(c) < 0 })
	slices.SortStableFunc(all, func(a, b command.Command) int { return rank(a) - rank(b) })
	for _, c := range all {
		label, hits := match.Excerpt(string(c.ID), query, len(c.ID))
		item := picker.Item{Label: label, Hits: hits, Detail: c.Help, Choose: then(intent.Run(c.ID))}
		if len(o.keys.Of(c)) > 0 {
			item.Aside = o.keys.Key(c.ID)
		}
		items = append(items, item)
	}
	return items
}
