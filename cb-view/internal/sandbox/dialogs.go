package sandbox

import (
	"slices"
	"strings"

	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/gitid"
)

const devServer = "npm install && npm run dev"

// usual holds the commands to offer where the top of the repository has a file of a certain name.
var usual = []struct {
	file    api.Path
	command string
}{
	{"go.mod", "go test ./..."}, {"Cargo.toml", "cargo test"}, {"package.json", "npm install && npm test"},
	{"pyproject.toml", "python3 -m venv ~/venv && ~/venv/bin/pip install -q -e . pytest && ~/venv/bin/pytest"}, {"Makefile", "make test"},
	{"vite.config.ts", devServer}, {"vite.config.js", devServer}, {"next.config.ts", devServer}, {"next.config.js", devServer},
	{"next.config.mjs", devServer}, {"astro.config.mjs", devServer}, {"index.html", "python3 -um http.server"},
}

// Prompt returns the dialog that takes a command.
func (k *Keeper) Prompt() *picker.Picker {
	p := &picker.Picker{
		Title: "Run at " + gitid.Short(k.commit) + ", in a sandbox", Placeholder: "a line of shell, run at the top of the repository",
		Keys: [][2]string{{"enter", "run"}, {"tab", "edit the chosen one"}, {"esc", "close"}},
	}
	var offers []picker.Item
	for _, run := range k.Runs() {
		offers = append(offers, picker.Offer(run.CommandLine(), run.Outcome(), intent.Execute(run.CommandLine())))
	}
	for _, u := range usual {
		if k.space.Files().Find(u.file) != nil {
			offers = append(offers, picker.Offer(u.command, "for "+string(u.file), intent.Execute(u.command)))
		}
	}
	var items []picker.Item
	p.OnQuery = func(query string) {
		if items, query = nil, strings.TrimSpace(query); query != "" {
			items = append(items, picker.Offer(query, "", intent.Execute(query)))
		}
		for _, offer := range offers {
			if strings.Contains(offer.Label, query) && !slices.ContainsFunc(items, func(i picker.Item) bool { return i.Label == offer.Label }) {
				items = append(items, offer)
			}
		}
		p.SetItems(items)
	}
	p.OnTab = func() {
		if len(items) > 0 {
			p.SetQuery(items[p.Cursor()].Label)
		}
	}
	p.SetQuery("")
	return p
}

// AllowPrompt returns the dialog that takes a rule for the allow-list.
func AllowPrompt() *picker.Picker {
	p := &picker.Picker{
		Title: "Allow a host, for every sandbox", Placeholder: "NAME or *.SUFFIX, with :PORT unless it is 80 or 443",
		Keys: [][2]string{{"enter", "allow"}, {"esc", "close"}},
	}
	p.OnQuery = func(query string) {
		p.SetItems(nil)
		switch rule, err := egress.ParseRule(strings.TrimSpace(query)); {
		case strings.TrimSpace(query) == "":
			p.Note = "It is added to egress.allow in your settings."
		case err != nil:
			p.Note = err.Error()
		default:
			p.Note = ""
			p.SetItems([]picker.Item{picker.Offer("Allow "+rule.String(), "", intent.Allow(rule.String()))})
		}
	}
	p.SetQuery("")
	return p
}
