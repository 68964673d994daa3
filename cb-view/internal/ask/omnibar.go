package ask

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"code-browser/cb-view/internal/address"
	"code-browser/cb-view/internal/command"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/lib/api"
)

// Omnibar returns the dialog that takes an address or the name of a command.
func (a Asker) Omnibar() *picker.Picker {
	p := &picker.Picker{
		Title: "Go to, or run", Placeholder: "a command, 42, path:42, main..topic or ~/src/repository",
		Keys: [][2]string{{"enter", "go"}, {"esc", "close"}},
	}
	var files fileIndex
	p.OnQuery = func(query string) {
		var repo api.Path
		if a.Workspace.IsOpen() {
			files, repo = a.index(files), a.Workspace.Subject.Repo.Location
		}
		files := files
		a.fill(p, func() listed {
			if items := suggest(strings.TrimSpace(query), repo, files); len(items) > 0 {
				return listed{items: items}
			}
			return listed{note: "No such command. A repository's path starts with /, ~ or ./"}
		})
	}
	a.keepCurrent(p, &files)
	p.SetQuery("")
	return p
}

// suggest lists what text could mean, the surest first. The repository is empty when none is open.
func suggest(text string, repo api.Path, files fileIndex) []picker.Item {
	home, _ := os.UserHomeDir() // without either, the path is refused by name when it is opened
	workingDir, _ := os.Getwd()
	if params, ok := address.Repository(text, home, workingDir); ok {
		return []picker.Item{{
			Label: "Open the repository at " + string(params.Repo), Detail: params.Range, Path: true,
			Choose: then(intent.Subject{OpenParams: params}),
		}}
	}
	if repo == "" || text == "" {
		return commands(text)
	}
	var sure, paths, revision []picker.Item
	place := address.Place(text)
	if place.Path == "" {
		sure = []picker.Item{{Label: fmt.Sprintf("Go to line %d", place.Line), Choose: then(intent.Open{Place: place})}}
	} else {
		paths = files.find(text, maxItems)
	}
	subject := then(intent.Subject{OpenParams: api.OpenParams{Repo: repo, Range: text}})
	switch {
	case len(paths) > 0 && paths[0].Label == string(place.Path):
		sure, paths = paths[:1], paths[1:]
	case address.IsRange(text):
		sure = []picker.Item{{Label: "Compare " + text, Choose: subject}}
	case !strings.ContainsAny(text, " :"):
		revision = []picker.Item{{Label: "Open the change of " + text, Detail: "a branch, tag or commit", Choose: subject}}
	}
	return slices.Concat(sure, commands(text), paths, revision)
}

// commands lists those whose name or help holds every word of the query.
func commands(query string) (items []picker.Item) {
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
		if c.Keys != "" {
			item.Aside = c.Bindings()[0]
		}
		items = append(items, item)
	}
	return items
}
