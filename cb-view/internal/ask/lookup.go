package ask

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/code"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

const (
	lookupJob = "lookup"
	noName    = "The cursor is on no name"
)

type found struct {
	api.Lookup
	locations []api.Location
}

// atCursor asks about the word under a pane's cursor, and passes on what to do about the answer. If the user has gone
// elsewhere by then, it is dropped.
func (a Asker) atCursor(pane *code.Pane, fulfil func(intent.Intent), ask func(context.Context, api.PositionParams) ([]intent.Intent, error)) {
	space, from := a.Workspace, pane.Place()
	if from.Line == 0 {
		return
	}
	params := space.Position(from)
	params.Path = pane.Doc().PathOn(from.Side)
	space.Say("Looking up " + pane.Word() + "…")
	effect.Run(a.Run, effect.Job{Key: lookupJob, Urgent: true},
		func(ctx context.Context) ([]intent.Intent, error) { return ask(ctx, params) },
		func(outcome []intent.Intent, err error) {
			switch space.Say(""); {
			case space.Tab().Pane != pane || pane.Place() != from:
			case err != nil:
				space.Fail(err)
			default:
				for _, next := range outcome {
					fulfil(next)
				}
			}
		})
}

// Lookup finds the definition of the word under a pane's cursor, or its references.
func (a Asker) Lookup(pane *code.Pane, references bool, fulfil func(intent.Intent)) {
	client, method, side := a.Workspace.Client, api.IntelDefinition, pane.Place().Side
	if references {
		method = api.IntelReferences
	}
	indexKey := a.Workspace.Keys.Key(command.Index)
	a.atCursor(pane, fulfil, func(ctx context.Context, params api.PositionParams) ([]intent.Intent, error) {
		locations, lookup, err := method.Collect(ctx, client, params)
		if len(locations) == 0 && lookup.Source == api.SourceSCIP && params.Lease == "" && side == doc.Head {
			lookup.Notice += "; " + indexKey + " starts one"
		}
		return found{lookup, locations}.outcome(references, params, side), err
	})
}

// Hover describes the word under a pane's cursor.
func (a Asker) Hover(pane *code.Pane, fulfil func(intent.Intent)) {
	client := a.Workspace.Client
	a.atCursor(pane, fulfil, func(ctx context.Context, params api.PositionParams) ([]intent.Intent, error) {
		hover, err := api.IntelHover.Call(ctx, client, params)
		switch {
		case hover.Word == "":
			return []intent.Intent{intent.Say(noName)}, err
		case hover.Text == "":
			return []intent.Intent{intent.Say(facts(fmt.Sprintf("Nothing is known of %s (%s)", hover.Word, hover.Source), hover.Notice))}, err
		}
		return []intent.Intent{intent.Describe{Title: fmt.Sprintf("%s (%s)", hover.Word, hover.Source), Text: hover.Text}, intent.Say(hover.Notice)}, err
	})
}

func (f found) outcome(references bool, from api.PositionParams, side doc.Side) []intent.Intent {
	noun := "definition"
	if references {
		noun = "reference"
	}
	say := func(text string) intent.Intent { return intent.Say(facts(text, f.Notice)) }
	switch {
	case f.Word == "":
		return []intent.Intent{say(noName)}
	case len(f.locations) == 0:
		if f.Source != api.SourceSearch && f.Notice != "" {
			return []intent.Intent{intent.Say(fmt.Sprintf("%s (%s): %s", f.Word, f.Source, f.Notice))}
		}
		return []intent.Intent{say(fmt.Sprintf("No %s of %s in this repository (%s)", noun, f.Word, f.Source))}
	}
	results := intent.Results{Title: fmt.Sprintf("%s (%s)", f.Word, f.Source), Find: f.Word, Side: side, Stay: true}
	for _, l := range f.locations {
		results.Add(l, intent.Remark{Side: side, Text: when(l.Source != f.Source, string(l.Source))})
	}
	count := when(f.Truncated, "the first ") + phrase.Count(len(f.locations), noun)
	if best := f.locations[0]; !references && (f.Sure || len(f.locations) == 1) {
		jump := intent.Open{Place: intent.Place{Path: best.Path, Side: side, Line: best.Line, Column: best.Column}}
		return []intent.Intent{jump, say(fmt.Sprintf("%s (%s)%s", cmp.Or(strings.TrimSpace(string(best.Kind)+" "+best.Name), f.Word), f.Source, when(len(f.locations) > 1, ", the likeliest of "+count)))}
	}
	results.Chosen = max(slices.IndexFunc(f.locations, func(l api.Location) bool { return l.Path == from.Path && l.Line == from.Line }), 0)
	return []intent.Intent{results, say(fmt.Sprintf("%s of %s (%s)", count, f.Word, f.Source))}
}

// Symbol returns the dialog that finds a definition anywhere in the head.
func (a Asker) Symbol() *picker.Picker {
	src := a.Workspace.Source
	p := &picker.Picker{
		Title: "Go to a symbol", Placeholder: "some letters of its name",
		Keys: [][2]string{{"enter", "open"}, {"ctrl-t", "new tab"}, {"esc", "close"}},
	}
	p.OnQuery = func(query string) {
		p.Waiting, p.Note = true, "Reading the repository's symbols…"
		var tags []api.Tag
		effect.Run(a.Run, effect.Job{Key: Jobs + "symbol"},
			func(ctx context.Context) (result api.FindSymbolResult, err error) {
				tags, result, err = api.IntelFindSymbol.Collect(ctx, src.Client, api.FindSymbolParams{RevParams: src.Head(), Query: query})
				return result, err
			},
			func(result api.FindSymbolResult, err error) {
				if p.Waiting, p.Note = false, facts(phrase.Count(result.Matches, "symbol"), result.Notice); err != nil {
					p.Note = err.Error()
				}
				p.SetItems(symbolItems(tags, query))
			})
	}
	p.SetQuery("")
	return p
}

func symbolItems(tags []api.Tag, query string) (items []picker.Item) {
	for _, tag := range tags {
		item := picker.Item{
			Label: tag.Name, Detail: string(tag.Kind), Aside: fmt.Sprintf("%s:%d", tag.Path, tag.NameLine),
			Choose: open(intent.NameOf(tag.Path, doc.Head, tag.Definition)),
		}
		for _, found := range match.Fuzzy(query, []string{tag.Name}, 1) {
			item.Hits = found.Offsets
		}
		items = append(items, item)
	}
	return items
}
