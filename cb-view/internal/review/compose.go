package review

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/editor"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/composer"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A composition connects a composer to the store.
type composition struct {
	*composer.Composer
	desk *Desk
	text *text
	// original is the text that there would be no point in keeping.
	original string
	// lines is what a suggestion would replace, or nil where there can be none.
	lines *string
	// generatedBy is carried over from a comment that is being edited.
	generatedBy string
	// verdict is the draft's, when the summary is being written.
	verdict api.Verdict
	// overrules is the Rev of another writer's change that the user has been shown, and may now save over.
	overrules int64
	outcome   intent.Intent
}

// compose opens a composer on unsent text, which is new if it has no key.
func (d *Desk) compose(u api.Unsent, title, original string) *composition {
	t := d.texts[u.Key]
	if t == nil {
		t = &text{Unsent: u, subject: d.subject, replaces: u.Key}
		t.Key = api.NewID()
		d.texts[t.Key] = t
	}
	t.Purpose, t.Target = u.Purpose, u.Target
	body := markdown.WithSuggestion(t.Body, t.Suggestion)
	c := &composition{desk: d, text: t, original: original}
	c.Composer = &composer.Composer{
		Editor: editor.New(body, len(strings.TrimSuffix(t.Body, "\n"))), Title: title, Placeholder: "Markdown",
		Keys:     [][2]string{{"ctrl-s", "save"}, {"esc", "keep for later"}, {"ctrl-o", "editor"}, {"ctrl-z", "undo"}},
		OnChange: c.changed, OnKey: c.key, OnPoll: func() intent.Intent { return c.outcome },
	}
	t.composing, t.Suggestion, t.Body, t.failed = true, nil, body, c.failed
	d.rebuild()
	return c
}

func (c *composition) allowSuggestion(lines string) {
	c.lines = &lines
	c.Keys = slices.Insert(c.Keys, 2, [2]string{"ctrl-g", "suggest"})
}

func (c *composition) changed() {
	t := c.text
	t.Body = c.Text()
	if t.Purpose == api.ForThread {
		t.Flag = api.Flag(c.Choice)
	}
	t.blank = strings.TrimSpace(t.Body) == "" || t.Body == c.original
	c.desk.changed(t)
}

func (c *composition) failed(err error) {
	if c.text.composing {
		c.Problem = "Not saved, and only in this window: " + err.Error()
	} else {
		c.desk.space.Fail(fmt.Errorf("your text is only in this window: %w", err))
	}
}

func (c *composition) key(key input.Key) (intent.Intent, bool) {
	switch {
	case key == "esc" || key == "ctrl-c":
		c.close()
		return intent.Dismiss{}, true
	case c.Busy:
	case key == "ctrl-s" || key == "ctrl-enter" || key == "alt-enter":
		c.send()
	case key == "ctrl-g" && c.lines != nil:
		c.suggest()
	case key == "ctrl-o":
		return intent.Edit{Text: c.Text(), Done: c.edited}, true
	default:
		return nil, false
	}
	return nil, true
}

// suggest adds a block that holds the lines as they are, and puts the cursor at the end of them.
func (c *composition) suggest() {
	if _, has := markdown.CutSuggestion(c.Text()); has == nil {
		text := markdown.WithSuggestion(c.Text(), c.lines)
		c.Replace(text, strings.LastIndexByte(text, '\n'))
		c.changed()
	}
}

func (c *composition) edited(text string, err error) {
	if text != c.Text() {
		c.Replace(text, len(text))
		c.changed()
	}
	if err != nil {
		c.Problem = err.Error()
	}
}

func (c *composition) close() {
	d, t := c.desk, c.text
	t.composing = false
	if c.Busy {
		return
	}
	if t.insist(); t.Purpose == api.ForSummary {
		c.keepSummary()
	} else if !t.blank && t.changes > 0 {
		d.space.Say("Kept as unsent")
	}
	d.keep(t)
	d.release(t)
	d.rebuild()
}

func (c *composition) write() api.Write {
	t := c.text
	w := api.Write{Subject: t.subject, Writer: c.desk.writer, Rev: t.Rev, Unsent: t.Key}
	if t.changes == 0 && t.replaces != "" {
		w.Unsent = t.replaces
	}
	// The same words from the same unsent text are the same write, whichever window sends them and however often.
	w.ID = fmt.Sprintf("%.10x", sha256.Sum256([]byte(w.Unsent+"\n"+c.Choice+"\n"+c.Text())))
	return w
}

func (c *composition) send() {
	d, t := c.desk, c.text
	w := c.write()
	w.Rev = max(w.Rev, c.overrules)
	call, err := c.call(w)
	if err != nil {
		c.Problem = err.Error()
		return
	}
	// If the write fails the text must already be safe, and if it succeeds no later save may bring the text back.
	d.keep(t)
	c.Busy, t.sending, c.Problem = true, true, ""
	d.enqueue(write{urgent: true, send: call, done: func(_ api.Written, err error) {
		if c.Busy, t.sending = false, false; err != nil {
			c.refused(err)
			return
		}
		if t.changes > 0 && t.replaces != "" {
			d.forget(t.replaces)
		}
		d.drop(t)
		c.outcome = intent.Dismiss{Then: intent.Saved{}}
		if t.Purpose == api.ForSummary {
			d.space.Say(d.submitted())
		}
	}})
}

func (c *composition) refused(err error) {
	d, t := c.desk, c.text
	c.Problem = "Not saved: " + err.Error()
	if wire.CodeOf(err) == wire.Conflict && d.state != nil {
		c.overrules, c.Problem = d.state.Rev, "Not saved: this was changed elsewhere meanwhile. "
		if draft := d.state.Draft; t.Purpose == api.ForSummary && draft != nil && draft.Summary != "" {
			c.Problem += "The summary is now: " + card.Gist(draft.Summary, 300) + " — "
		}
		c.Problem += "Press ctrl-s again to save yours all the same."
	}
	if !t.composing {
		d.report("Your text", err)
		d.release(t)
	}
}

// call returns the call that saves the text, or says why there is none.
func (c *composition) call(w api.Write) (func(context.Context) (api.Written, error), error) {
	t, content := c.text, api.Content{Body: strings.TrimSpace(c.Text()), GeneratedBy: c.generatedBy}
	if t.Purpose != api.ForSummary {
		content.Body, content.Suggestion = markdown.CutSuggestion(c.Text())
	}
	switch {
	case len(content.Body) > api.MaxBody:
		return nil, fmt.Errorf("%s is over the limit of %s", phrase.Against(int64(len(content.Body)), api.MaxBody), phrase.Size(api.MaxBody))
	case t.Purpose != api.ForSummary && markdown.SuggestionUnclosed(c.Text()):
		return nil, errors.New("the suggestion does not end; put its closing fence on a line by itself")
	case t.Purpose == api.ForSummary && c.Choice == "" && !t.subject.Browsing():
		return nil, errors.New("choose a verdict first, with tab")
	case t.Purpose == api.ForSummary:
		return bind(c.desk.client, api.StoreSubmit, c.summary(w)), nil
	case content.Body == "" && content.Suggestion == nil && t.Flag == "":
		return nil, errors.New("there is nothing to save; esc closes")
	case t.Purpose == api.ForReply:
		return bind(c.desk.client, api.StoreReply, api.ReplyParams{Write: w, Content: content, Thread: t.Target}), nil
	case t.Purpose == api.ForEdit:
		return bind(c.desk.client, api.StoreEdit, api.EditParams{Write: w, Content: content, Comment: t.Target}), nil
	}
	return bind(c.desk.client, api.StoreComment, api.CommentParams{Write: w, Content: content, Anchor: t.Anchor, Flag: t.Flag}), nil
}
