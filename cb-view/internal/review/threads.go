package review

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/composer"
	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// Comment returns a composer for a new thread. With suggest, it starts with the lines in a block to edit.
func (d *Desk) Comment(anchor api.Anchor, suggest bool) *composer.Composer {
	c := d.composeThread(api.Unsent{Purpose: api.ForThread, Anchor: anchor})
	if suggest && c.lines != nil {
		c.original = markdown.WithSuggestion("", c.lines)
		c.suggest()
	}
	return c.Composer
}

func (d *Desk) composeThread(u api.Unsent) *composition {
	c := d.compose(u, "Comment on "+cmp.Or(u.Anchor.Symbol, card.Where(u.Anchor)), "")
	c.Choice = string(u.Flag)
	for _, flag := range api.Flags() {
		c.Choices = append(c.Choices, string(flag))
	}
	d.allowSuggestionOn(c, u.Anchor)
	return c
}

// allowSuggestionOn takes the lines from the open file, which is where a thread is written or answered from.
func (d *Desk) allowSuggestionOn(c *composition, anchor api.Anchor) {
	tab := d.space.Tab()
	if anchor.Line == 0 || anchor.Side == api.SideBase || tab.Pane == nil || tab.Path != anchor.Path {
		return
	}
	if lines := tab.Pane.Doc().Sides[doc.Head].Lines; anchor.EndLine <= lines.Len() {
		c.allowSuggestion(strings.ReplaceAll(lines.Range(anchor.Line, anchor.EndLine+1), "\r\n", "\n"))
	}
}

// Write returns a composer to reply at a stop, or to edit the comment there. If such text was begun before, it goes
// on with that. It returns nil, and says why, if there is nothing to write on.
func (d *Desk) Write(stop string, purpose api.Purpose) *composer.Composer {
	at, ok := d.aim(stop)
	if !ok {
		return nil
	}
	u := api.Unsent{Purpose: api.ForReply, Target: at.ID, Anchor: at.Thread.Anchor}
	switch {
	case at.unsent != nil:
		u = *at.unsent
	case purpose == api.ForEdit && !d.mayChange(at):
		return nil
	case purpose == api.ForEdit && at.comment.Retracted:
		d.space.Say("That comment was retracted")
		return nil
	case purpose == api.ForEdit:
		u.Purpose, u.Target, u.Rev = purpose, at.comment.ID, d.state.Rev
		u.Body, u.Suggestion = at.comment.Body, at.comment.Suggestion
	}
	if i := slices.IndexFunc(at.Unsent, func(o api.Unsent) bool { return o.Purpose == u.Purpose && o.Target == u.Target }); i >= 0 && u.Key == "" {
		u = at.Unsent[i]
	}
	if len(at.Comments) == 0 {
		// What it answered may be gone, and then it can still start a thread of its own.
		u.Purpose, u.Target = api.ForThread, ""
		return d.composeThread(u).Composer
	}
	title, was := "Reply on ", api.Content{}
	if edited, ok := d.find(u.Target); ok && u.Purpose == api.ForEdit {
		title, was = "Edit on ", edited.comment.Content
	}
	c := d.compose(u, title+card.Where(at.Thread.Anchor), markdown.WithSuggestion(was.Body, was.Suggestion))
	c.generatedBy = was.GeneratedBy
	d.allowSuggestionOn(c, at.Thread.Anchor)
	return c.Composer
}

// aim is find, with a word to the user if there is nothing there.
func (d *Desk) aim(stop string) (target, bool) {
	at, ok := d.find(stop)
	if !ok {
		d.space.Say("There is no thread here. " + d.space.Keys.Key(command.Comment) + " starts one, " + d.space.Keys.Key(command.NextThread) + " goes to the next")
	}
	return at, ok
}

// thread is aim for what needs a thread that the store has.
func (d *Desk) thread(stop string) (target, bool) {
	at, ok := d.aim(stop)
	if ok && len(at.Comments) == 0 {
		d.space.Say("This is not sent yet. " + d.space.Keys.Key(command.Activate) + " goes on with it")
		return at, false
	}
	return at, ok
}

// Unfold shows a resolved thread in full, and reports whether it was folded.
func (d *Desk) Unfold(stop string) bool {
	at, ok := d.find(stop)
	if ok = ok && at.Folded(); ok {
		d.expanded[at.ID] = true
		d.rebuild()
	}
	return ok
}

// Links returns the targets of the links in the comment at a stop. Unsent text has none.
func (d *Desk) Links(stop string) []string {
	if at, ok := d.find(stop); ok && at.comment != nil {
		return at.Links(stop)
	}
	return nil
}

// Resolve resolves the thread at a stop, or reopens it.
func (d *Desk) Resolve(stop string) {
	if at, ok := d.thread(stop); ok {
		delete(d.expanded, at.ID)
		params := api.ResolveParams{Write: d.newWrite(), Thread: at.ID, Reopen: at.State == api.ThreadResolved}
		save(d, api.StoreResolve, params, "The thread's state", "")
	}
}

// Flag gives the thread at a stop the next flag, or none after the last.
func (d *Desk) Flag(stop string) {
	if at, ok := d.thread(stop); ok {
		flags := append(api.Flags(), "")
		next := flags[(slices.Index(flags, at.Flag)+1)%len(flags)]
		save(d, api.StoreFlag, api.FlagParams{Write: d.newWrite(), Thread: at.ID, Flag: next}, "The flag", "")
	}
}

// Delete returns the question to ask before what is at a stop is deleted, or nil.
func (d *Desk) Delete(stop string) *confirm.Dialog {
	at, ok := d.aim(stop)
	if !ok || !d.mayChange(at) {
		return nil
	}
	if u := at.unsent; u != nil {
		return &confirm.Dialog{Title: "Delete this unsent text?", Detail: card.Gist(u.Body, 150), Verb: "delete", Do: func() {
			if t := d.texts[u.Key]; t != nil {
				d.drop(t)
			}
			d.forget(u.Key)
		}}
	}
	verb, params := "retract", api.RetractParams{Write: d.newWrite(), Comment: at.comment.ID}
	if at.Draft || at.IsRemote() || at.comment.Pending && !at.comment.Edited {
		verb = "delete"
	}
	return &confirm.Dialog{
		Title: strings.ToUpper(verb[:1]) + verb[1:] + " this comment?", Detail: card.Gist(at.comment.Body, 150), Verb: verb,
		Do: func() { save(d, api.StoreRetract, params, "The deletion", "") },
	}
}

// Step goes to the next thread or unsent text, or the previous, across files and round at the ends.
func (d *Desk) Step(backward bool) {
	tab := d.space.Tab()
	if len(d.cards) == 0 && !d.known() {
		return
	} else if len(d.cards) == 0 {
		d.space.Say("There are no threads. " + d.space.Keys.Key(command.Comment) + " starts one")
		return
	}
	if tab.Pane != nil {
		if stop := tab.Pane.NextNote(backward); stop != "" {
			tab.Pane.Goto(intent.Place{Note: stop})
			return
		}
	}
	cards, beyond := slices.Clone(d.cards), 1
	if backward {
		slices.Reverse(cards)
		beyond = -1
	}
	next := slices.IndexFunc(cards, func(c *card.Card) bool { return changeset.Compare(c.Path, tab.Path)*beyond > 0 })
	d.space.Go(intent.Open{Place: cards[max(next, 0)].Place()})
}
