package ask

import (
	"context"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/wire"
)

// proposal returns the item for some text that is the address of a change on a forge, or nothing.
func proposal(verb, text string, does intent.Intent) []picker.Item {
	if at, ok := forge.Parse(text); ok {
		return []picker.Item{{Label: verb + " the " + at.Noun + " " + at.Path + at.Destination().Short, Detail: "on " + at.Host(), Choose: then(does)}}
	} else if system, _, ok := forge.ParseShort(text); ok {
		return []picker.Item{{Label: verb + " this repository's " + system.Noun + " " + text, Choose: then(does)}}
	}
	return nil
}

func listingItem(l api.Listing, does intent.Intent) picker.Item {
	at, _ := forge.Parse(l.URL) // the store has made it
	return picker.Item{
		Label: l.Project + l.Short, Detail: facts(when(l.Matches, "this head"), when(l.State == api.ProposalDraft, "draft"), l.Title), Choose: then(does),
		Aside: facts(l.Author, phrase.Ago(l.Updated, time.Now()), at.Host()),
	}
}

// listing is a list of changes on forges and what is to be said about it.
type listing struct {
	found    []api.Listing
	problems []string
}

// fillListings fills a sieve, whose tab then leaves out the drafts.
func (a Asker) fillListings(s *sieve, does func(url string) intent.Intent, list func(context.Context) (listing, error)) {
	s.SetQuery("")
	s.Waiting, s.Note = true, "Asking…"
	effect.Run(a.Run, effect.Job{Key: Jobs + "listings"}, list, func(l listing, err error) {
		for _, found := range l.found {
			s.add(listingItem(found, does(found.URL)), found.State != api.ProposalDraft)
		}
		if s.Waiting = false; err != nil {
			l.problems = []string{err.Error()}
		}
		if s.OnQuery(s.Query()); len(l.problems) > 0 && !forge.Is(s.Query()) {
			s.Note = strings.Join(l.problems, "; ")
		}
	})
}

// Inbox returns the dialog that lists the changes that await the user's review.
func (a Asker) Inbox(client *wire.Client) *picker.Picker {
	var params api.RepoParams
	if a.Workspace.IsOpen() {
		params.Repo = a.Workspace.Subject.Repo.Location
	}
	s := newSieve("Awaiting your review", "change", "no drafts")
	a.fillListings(s, func(url string) intent.Intent { return intent.Propose(url) }, func(ctx context.Context) (listing, error) {
		found, inbox, err := api.StoreInbox.Collect(ctx, client, params)
		slices.SortStableFunc(found, func(a, b api.Listing) int { return b.Updated.Compare(a.Updated) })
		return listing{found, inbox.Problems}, err
	})
	return s.Picker
}

// Attach returns the dialog that picks a destination: one of the remotes', or any by its address.
func (a Asker) Attach(client *wire.Client) *picker.Picker {
	subject := a.Workspace.Reviewed().Whole()
	s := newSieve("Attach "+subject.Head.Label+" to", "suggestion", "no drafts")
	s.Placeholder = "filter, or give a URL or #12"
	s.OnQuery = func(query string) {
		query = strings.TrimSpace(query)
		s.sift(query)
		s.Keys[0][1] = "attach"
		if typed := proposal("Attach to", query, intent.Attach(query)); typed != nil {
			s.Waiting, s.Note = false, ""
			s.SetItems(typed)
		}
	}
	a.fillListings(s, func(url string) intent.Intent { return intent.Attach(url) }, func(ctx context.Context) (listing, error) {
		found, _, err := api.StoreSuggest.Collect(ctx, client, subject)
		return listing{found: found}, err
	})
	return s.Picker
}
