package ask

import (
	"context"
	"fmt"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/match"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
)

const (
	searchJob  = Jobs + "search"
	maxMatches = 2000
	// typingPause is how long a query waits before git is started on it, in case another letter follows.
	typingPause = 60 * time.Millisecond
	// excerptWidth is about the room that a line has in the list.
	excerptWidth = 44
)

// A search is the state of the search dialog.
type search struct {
	Asker
	*picker.Picker
	regexp bool
}

// Search returns the dialog that searches the head's files as the user types.
func (a Asker) Search() *picker.Picker {
	s := &search{Asker: a, Picker: &picker.Picker{}}
	s.OnQuery = s.start
	s.OnTab = func() {
		s.regexp = !s.regexp
		s.start(s.Query())
	}
	s.SetQuery("")
	return s.Picker
}

func (s *search) start(query string) {
	kind, other := "text", "regular expression"
	if s.regexp {
		kind, other = other, kind
	}
	s.Title, s.Placeholder = "Search "+s.Workspace.Subject.Head.Label, kind+"; a capital makes case count"
	s.Keys = [][2]string{{"enter", "open"}, {"tab", other}, {"esc", "close"}}
	if s.Waiting = query != ""; !s.Waiting {
		s.Run.Cancel(searchJob)
		s.Note = ""
		s.SetItems(nil)
		return
	}
	s.Note = "Searching…"
	src := s.Workspace.Source
	params := api.GrepParams{
		RevParams: src.Head(), Pattern: query, Regexp: s.regexp, IgnoreCase: match.IgnoresCase(query), Limit: maxMatches,
	}
	results := &intent.Results{Title: query}
	if !s.regexp {
		results.Find = query
	}
	var items []picker.Item
	effect.Stream(s.Run, effect.Job{Key: searchJob},
		func(ctx context.Context, send func(api.Match) error) (api.GrepResult, error) {
			if _, err := effect.After(typingPause)(ctx); err != nil {
				return api.GrepResult{}, err
			}
			return api.GitGrep.Call(ctx, src.Client, params, send)
		},
		func(m api.Match) {
			items = append(items, s.item(m, results))
			s.SetItems(items)
		},
		func(result api.GrepResult, err error) {
			s.Waiting, s.Note = false, summary(len(items), result, err)
			s.SetItems(items)
		})
}

// item adds a match to the results and returns its row.
func (s *search) item(m api.Match, results *intent.Results) picker.Item {
	index := len(results.Matches)
	results.Matches = append(results.Matches, m)
	item := picker.Item{Status: api.Unchanged, Aside: fmt.Sprintf("%s:%d", m.Path, m.Line)}
	if node := s.Workspace.Files().Find(m.Path); node != nil {
		item.Status = node.Status()
	}
	item.Label, item.Hits = match.Excerpt(m.Text, results.Find, excerptWidth)
	item.Choose = func(newTab bool) intent.Intent {
		results.Chosen, results.NewTab = index, newTab
		return intent.Dismiss{Then: *results}
	}
	return item
}

func summary(matches int, result api.GrepResult, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case matches == 0:
		return "No match in any text file"
	case result.Truncated:
		return "the first " + phrase.Count(matches, "line")
	}
	return phrase.Count(matches, "line")
}
