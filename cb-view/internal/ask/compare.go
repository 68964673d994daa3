package ask

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	choicesJob = Jobs + "choices"
	countsJob  = Jobs + "counts"
	// maxCommits is how many recent commits are offered. Any other can be typed.
	maxCommits = 300
)

// A choice is a revision on offer.
type choice struct{ name, kind, subject string }

// A comparison is the state of the compare dialog, which asks for the head and then for the base.
type comparison struct {
	Asker
	*picker.Picker
	src   source.Source
	head  string // empty until chosen
	exact bool

	choices []choice
	shown   []choice
	items   []picker.Item
	counts  map[string]string // by name; empty once asked for
}

// Compare returns the dialog that picks a head and a base.
func (a Asker) Compare() *picker.Picker {
	c := &comparison{Asker: a, src: a.Workspace.Source}
	c.Picker = &picker.Picker{Placeholder: "a branch, tag or commit", OnQuery: c.filter, OnPoll: c.count}
	c.OnTab = func() {
		c.exact = c.head != "" && !c.exact
		c.label()
	}
	c.ask()
	return c.Picker
}

func (c *comparison) label() {
	switch {
	case c.head == "":
		c.Title, c.Keys = "Compare: which head?", [][2]string{{"enter", "next"}, {"esc", "close"}}
		c.Note = "counted from " + c.src.Subject.Repo.DefaultBranch
	case c.exact:
		c.Title = "Compare " + c.head + " with exactly which base?"
		c.Note = "counted from the merge base"
		c.Keys = [][2]string{{"enter", "compare"}, {"tab", "merge base"}, {"esc", "close"}}
	default:
		c.Title, c.Note = "Compare "+c.head+" with which base?", ""
		c.Keys = [][2]string{{"enter", "compare"}, {"tab", "exactly, not from the merge base"}, {"esc", "close"}}
	}
}

// ask starts a step.
func (c *comparison) ask() {
	c.Run.Cancel(countsJob)
	c.label()
	c.choices, c.counts = nil, map[string]string{}
	src, head := c.src, c.head
	effect.Run(c.Run, effect.Job{Key: choicesJob, Urgent: true},
		func(ctx context.Context) ([]choice, error) { return listChoices(ctx, src, head) },
		func(choices []choice, err error) {
			c.choices = choices
			if c.filter(c.Query()); err != nil {
				c.Note = err.Error()
			}
		})
	c.SetQuery("")
}

// listChoices returns the refs and the recent commits. The likeliest comes first: the subject's head, or once a head
// is chosen, the default branch.
func listChoices(ctx context.Context, src source.Source, head string) (choices []choice, err error) {
	log := api.LogParams{RevParams: src.Head(), Limit: maxCommits}
	if head != "" {
		log.Rev = head
	}
	refs, _, err := api.GitRefs.Collect(ctx, src.Client, api.RepoParams{Repo: log.Repo})
	if err != nil {
		return nil, err
	}
	commits, _, err := api.GitLog.Collect(ctx, src.Client, log)
	now := time.Now()
	for _, ref := range refs {
		choices = append(choices, choice{ref.Name, string(ref.Kind), phrase.Ago(ref.Date, now) + " · " + ref.Subject})
	}
	for _, commit := range commits {
		choices = append(choices, choice{commit.Commit[:10], "commit", phrase.Ago(commit.Date, now) + " · " + commit.Subject})
	}
	likeliest := src.Subject.Repo.DefaultBranch
	if head == "" {
		likeliest, _ = src.Subject.Head.Uncommitted()
	}
	choices = slices.DeleteFunc(choices, func(c choice) bool { return c.name == head })
	isLikeliest := func(c choice) bool {
		return strings.HasPrefix(c.name, likeliest) && (c.kind == "commit" || c.name == likeliest)
	}
	if i := slices.IndexFunc(choices, isLikeliest); i > 0 {
		first := choices[i]
		choices = slices.Insert(slices.Delete(choices, i, i+1), 0, first)
	}
	return choices, err
}

// filter lists the choices whose name matches, then those whose subject does, then the query itself as a revision.
func (c *comparison) filter(query string) {
	query = strings.TrimSpace(query)
	names := make([]string, len(c.choices))
	for i, choice := range c.choices {
		names[i] = strings.ReplaceAll(choice.name, "/", "\\") // no part of a ref's name outranks another
	}
	c.shown, c.items = nil, nil
	named := map[int]bool{}
	for _, found := range match.Fuzzy(strings.ReplaceAll(query, "/", "\\"), names, len(names)) {
		named[found.Index] = true
		c.offer(c.choices[found.Index], found.Offsets)
	}
	for i, choice := range c.choices {
		if !named[i] && strings.Contains(strings.ToLower(choice.subject), strings.ToLower(query)) {
			c.offer(choice, nil)
		}
	}
	if query != "" && !strings.Contains(query, " ") && !slices.ContainsFunc(c.shown, func(c choice) bool { return c.name == query }) {
		c.offer(choice{name: query, kind: "revision", subject: "as typed"}, nil)
	}
	c.Waiting = c.Run.Running(choicesJob)
	c.SetItems(c.items)
}

func (c *comparison) offer(choice choice, hits []int) {
	c.shown = append(c.shown, choice)
	c.items = append(c.items, picker.Item{
		Label: choice.name, Hits: hits, Detail: fmt.Sprintf("%-6s  %s", choice.kind, choice.subject),
		Aside: c.counts[choice.name], Choose: func(bool) intent.Intent { return c.choose(choice.name) },
	})
}

func (c *comparison) choose(name string) intent.Intent {
	if c.head == "" {
		c.head = name
		c.ask()
		return nil
	}
	dots := "..."
	if c.exact {
		dots = ".."
	}
	params := api.OpenParams{Repo: c.src.Subject.Repo.Location, Range: name + dots + c.head}
	return intent.Dismiss{Then: intent.Subject{OpenParams: params}}
}

// count asks for the size of the change that each choice on the screen would give.
func (c *comparison) count() {
	if c.Run.Running(countsJob) {
		return
	}
	var names []string
	start, end := c.Visible()
	for _, choice := range c.shown[start:end] {
		if _, asked := c.counts[choice.name]; !asked && choice.kind != "revision" {
			names, c.counts[choice.name] = append(names, choice.name), ""
		}
	}
	if len(names) == 0 {
		return
	}
	client, params := c.src.Client, api.CountsParams{Repo: c.src.Subject.Repo.Location, Heads: names}
	if c.head != "" {
		params.Bases, params.Heads = names, []string{c.head}
	}
	effect.Stream(c.Run, effect.Job{Key: countsJob},
		func(ctx context.Context, send func(api.Counts) error) (wire.None, error) {
			return api.GitCounts.Call(ctx, client, params, send)
		},
		func(counts api.Counts) {
			c.counts[names[0]], names = describe(counts), names[1:]
			for i, choice := range c.shown {
				c.items[i].Aside = c.counts[choice.name]
			}
		},
		func(_ wire.None, err error) {
			if err != nil {
				c.Note = err.Error()
			}
		})
}

func describe(counts api.Counts) string {
	switch {
	case counts.Unrelated:
		return "no merge base"
	case counts.Ahead == 0:
		return "nothing ahead"
	}
	return phrase.Count(counts.Ahead, "commit") + ", " + phrase.Count(counts.Files, "file")
}
