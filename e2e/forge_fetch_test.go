package e2e

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestAThousandThreadsFetchWholeInRequestsByThePage(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.With(func() {
		for n := range 1000 {
			thread := p.pull.AddThread("a.txt", n%80+1, "other", fmt.Sprint("thread ", n))
			for range map[bool]int{false: 2, true: 250}[n == 777] {
				thread.Comments = append(thread.Comments, p.pull.NewComment("third", "a reply"))
			}
		}
		for n := range 150 {
			p.pull.AddReview("other", "APPROVED", "")
			p.pull.Conversation = append(p.pull.Conversation, p.pull.NewComment("other", "hello"))
			p.pull.Checks = append(p.pull.Checks, standin.Check{Name: fmt.Sprint("check ", n), Conclusion: "SUCCESS"})
		}
	})
	var o api.Overlay
	sent := p.requests(func() { o = p.fetch() })
	// The proposal, two pages each of reviews, conversation and checks, ten of threads, and two more of one thread.
	if len(sent) != 1+2+2+2+10+2 || len(mutations(sent)) > 0 {
		t.Errorf("%d requests, of which %v write", len(sent), mutations(sent))
	}
	if got := fmt.Sprint(len(o.Threads), len(o.Reviews), len(o.Conversation), len(o.Checks)); got != "1000 150 150 150" {
		t.Fatalf("threads, reviews, comments and checks: %s", got)
	}
	for n, thread := range o.Threads {
		if want := map[bool]int{false: 3, true: 251}[n == 777]; len(thread.Comments) != want || thread.Comments[0].Body != fmt.Sprint("thread ", n) {
			t.Fatalf("thread %d has %d comments, from %q", n, len(thread.Comments), thread.Comments[0].Body)
		}
	}
}

func TestOnlyTwoCompleteFetchesDeleteAnItem(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	var thread *standin.Thread
	p.With(func() { thread = p.pull.AddThread("a.txt", 10, "other", "Here.") })
	wantThreads := func(when string, o api.Overlay, want int) {
		t.Helper()
		if len(o.Threads) != want {
			t.Fatalf("%s, there are %d threads", when, len(o.Threads))
		}
	}
	hide := func(hidden bool) { p.With(func() { thread.Hidden = hidden }) }
	p.fetch()
	hide(true)
	wantThreads("after one miss", p.fetch(), 1)
	hide(false)
	p.fetch()
	hide(true)
	wantThreads("after a miss, a hit and a miss", p.fetch(), 1)
	for _, fault := range []standin.Fault{
		{Status: 502},
		{Status: 200, Body: `{"data":{"node":{"page":{"nodes":[],"pageInfo":{}}}},"errors":[{"type":"RESOURCE_LIMITS_EXCEEDED","message":"partial"}]}`},
		{Status: 200, Body: `{"data":{"node":null}}`},
		{Status: 200, Body: `<html>a captive portal</html>`},
	} {
		p.on("Threads", func() standin.Fault { return fault })
		_, err := api.StoreFetch.Call(t.Context(), p.wire(), p.subject)
		if p.wantError(err, wire.Unavailable, p.Host()); p.overlay().Problem == "" {
			t.Errorf("the overlay does not show %v", err)
		}
		wantThreads("after "+fault.Body, p.overlay(), 1)
	}
	wantThreads("after two misses", p.fetch(), 0)
}

func TestAFetchTakesWhatGitHubLeavesOutOrMixes(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	if o := p.fetch(); len(o.Checks) > 0 || o.ChecksProblem != "" {
		t.Errorf("with no checks: %+v", o)
	}
	p.With(func() {
		p.pull.AddThread("a.txt", 10, "", "\x1b[31m stays as it is").Outdated = true
		p.pull.AddThread("a.txt", 0, "other", "On the file.")
		ranged := p.pull.AddThread("a.txt", 12, "other", "On the base.")
		ranged.StartLine, ranged.Side = 10, "LEFT"
		p.pull.Checks = []standin.Check{
			{Name: "test", Status: "COMPLETED", Conclusion: "TIMED_OUT", URL: p.URL + "/runs/1"}, {Name: "lint", Status: "QUEUED", URL: "javascript:x"},
			{Name: "deploy", Conclusion: "SUCCESS", URL: "https://elsewhere.invalid/1"},
		}
	})
	describe := func(o api.Overlay) (all []string) {
		for _, t := range o.Threads {
			all = append(all, fmt.Sprintf("%s %s %d-%d %s was %d %s: %s", t.Kind, t.Side, t.Line, t.EndLine, t.Placement, t.Original.Line, t.Comments[0].Author, t.Comments[0].Body))
		}
		for _, c := range o.Checks {
			all = append(all, fmt.Sprint(c.Name, " ", c.State, " ", strings.TrimPrefix(c.URL, p.URL)))
		}
		return all
	}
	want := []string{
		"lines head 0-0 outdated was 10 ghost: \x1b[31m stays as it is", "file head 0-0 exact was 0 other: On the file.",
		"lines base 10-12 exact was 10 other: On the base.",
		"test failed /runs/1", "lint running /acme/shop/pull/1/checks", "deploy passed /acme/shop/pull/1/checks",
	}
	if got := describe(p.fetch()); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}

	// An old, slow server and a token with few rights cost only the checks.
	p.With(func() { p.Quirks = standin.Quirks{Old: true, NoChecks: true, MaxPage: 50} })
	_, err := api.StoreFetch.Call(t.Context(), p.wire(), p.subject)
	p.wantError(err, wire.Unavailable, "in time")
	if o := p.fetch(); !slices.Equal(describe(o), want[:3]) || !strings.Contains(o.ChecksProblem, "not accessible") {
		t.Errorf("got %q, and for the checks %q", describe(o), o.ChecksProblem)
	}
}

// awaitOverlay watches until the overlay is as wanted.
func (p *proposal) awaitOverlay(wanted func(api.Overlay) bool) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.Context(), harness.Patience)
	defer cancel()
	found := errors.New("found")
	if err := api.WatchOverlay(ctx, p.wire(), p.subject, func(o api.Overlay) error {
		return map[bool]error{true: found}[wanted(o)]
	}); !errors.Is(err, found) {
		p.Fatalf("the overlay is %+v: %v", p.overlay(), err)
	}
}

func TestWatchersFetchUnaskedAtMostOnceAMinute(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	// A watch starts a fetch that is due before it sends its first state, and that state says so.
	settled := func(o api.Overlay) bool { return !o.Fetched.IsZero() && !o.Fetching }
	p.awaitOverlay(settled)
	if sent := p.requests(func() {
		p.awaitOverlay(settled)
		p.home.Output("cb", "stop")
		p.client = nil
		p.awaitOverlay(settled)
	}); len(sent) > 0 {
		t.Errorf("more watchers, and a restart, sent %v", sent)
	}
}
