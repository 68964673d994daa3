package window

import (
	"path"
	"slices"

	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/markup"
)

// toggleRendered switches every Markdown file between its source and its page.
func (w *Window) toggleRendered() {
	if pane := w.space.Tab().Pane; pane == nil || !pane.CanRender() {
		w.space.Say("Only Markdown is rendered")
		return
	}
	options := w.space.Options
	options.Rendered = !options.Rendered
	w.space.Library().Tidy()
	w.space.SetOptions(options)
}

// withRenderHint offers the other form of a Markdown file, among the hints for reading.
func (w *Window) withRenderHint(hints []hint) []hint {
	switch pane := w.space.Tab().Pane; {
	case pane == nil || w.focus != onCode || !pane.CanRender() || pane.Selecting() || len(hints) == 0:
		return hints
	case pane.Rendered():
		return slices.Insert(hints, 1, hint{command.Render, "source"})
	}
	return slices.Insert(hints, 1, hint{command.Render, "render"})
}

// link returns the target of the link under the cursor, or "".
func (w *Window) link() string {
	if pane := w.space.Tab().Pane; pane != nil && w.focus == onCode {
		return pane.Link()
	}
	return ""
}

func (w *Window) follow(link intent.Follow) {
	to, err := markdown.Resolve(link.From, link.Target)
	switch {
	case err != nil:
		w.space.Fail(err)
	case to.URL == "":
		w.followWithin(to)
	default:
		title := "Open " + to.Host + "?"
		if to.Host == "" {
			title = "Write mail?"
		}
		w.dialog = &confirm.Dialog{Title: title, Detail: to.URL, Literal: true, Verb: "open", Do: func() { w.host.Browse(to.URL) }}
	}
}

// enterComment answers the comment at a stop. If it has links, that is the first choice among them.
func (w *Window) enterComment(stop string) {
	if targets := w.desk.Links(stop); len(targets) > 0 {
		w.offerLinks(targets, picker.Offer("Reply", "", intent.Run(command.Reply)))
	} else {
		w.compose(w.desk.Write(stop, api.ForReply))
	}
}

// offerLinks lists a body's links, after any other offers. Relative ones start at the repository's root.
func (w *Window) offerLinks(targets []string, offers ...picker.Item) {
	for _, target := range targets {
		offers = append(offers, picker.Offer(target, "open", intent.Follow{Target: target}))
	}
	w.choose("Links", "", offers)
}

// followWithin opens a file. A folder stands for its README, or else its first file.
func (w *Window) followWithin(to markdown.Destination) {
	files := w.space.Files()
	node := files.Find(to.Path)
	if to.Path == "." {
		node = files.Root
	}
	for node != nil && len(node.Children) > 0 {
		folder := node
		node = folder.Children[0]
		for _, name := range []string{"README", "readme.md", "README.md"} {
			if readme := files.Find(api.Path(path.Join(string(folder.Path), name))); readme != nil {
				node = readme
			}
		}
	}
	place := intent.Place{Path: to.Path, Line: to.Line}
	if node != nil {
		place.Path = node.Path
	} else if w.space.HasTree() {
		w.space.Say("There is no " + to.Path.Quoted() + " in this commit")
		return
	}
	if markup.IsMarkdown(place.Path) {
		place.Fragment = to.Fragment
	}
	w.fulfil(intent.Open{Place: place})
}
