package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"code-browser/e2e/standin"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// everyStep is what the export of a trial sends when nothing goes wrong: each kind of write, and each route.
var everyStep = []string{"Discard", "Begin", "Start", "Reply", "Start", "Start", "Reply", "Remove", "Start", "Submit", "Resolve", "Reopen"}

var trialPlaces = map[string]string{
	"[range]": "a.txt:10-12", "[follow-up]": "a.txt:10-12 reply", "[ghost]": "a.txt", "[far]": "a.txt",
	"[unchanged]": "review CHANGES_REQUESTED", "[summary]": "review CHANGES_REQUESTED", "[answer]": "a.txt:50 reply",
}

// reviewForTrials submits the review that every trial sends, each to a pull request of its own.
func reviewForTrials(t *testing.T) *proposal {
	p := newForgeRig(t).propose()
	p.With(func() { p.Outside, p.NoContext = standin.NeverShown, true })
	p.reply(p.comment(onLines("a.txt", 10, 12), "[range]"), "[follow-up]")
	p.comment(onLines("a.txt", 13, 13), "[ghost]")
	p.comment(onLines("a.txt", 30, 30), "[far]")
	p.comment(onLines("same.txt", 1, 4), "[unchanged]")
	p.submit(api.VerdictRequestChanges, "[summary]")
	p.origin.Git("tag", "pushed", p.origin.Git("commit-tree", "-p", "main", "-m", "amended", "proposed^{tree}"))
	return p
}

// trial attaches the review to a new pull request, with threads to answer and a half-sent review to discard.
func (p *proposal) trial() (backup api.Path) {
	p.attachAnother()
	p.With(func() {
		p.pull.AddThread("a.txt", 50, "other", "Why?")
		p.pull.AddThread("a.txt", 11, "other", "Done.").Resolved = true
		p.pull.AddReview(standin.Account, "PENDING", "cb is still sending this review.\n\n<!-- cb:~sending -->").Commit = p.pull.Base
	})
	threads := p.fetch().Threads
	p.reply(threads[0].ID, "[answer]")
	askStore(p, api.StoreResolve, api.ResolveParams{Write: p.write(), Thread: threads[0].ID})
	askStore(p, api.StoreResolve, api.ResolveParams{Write: p.write(), Thread: threads[1].ID, Reopen: true})
	return askStore(p, api.StoreBackup, wire.None{}).Path
}

// wantWhole checks that a trial has arrived, and that not even a store from before it would send anything more.
func (p *proposal) wantWhole(places map[string]string, backup api.Path) {
	p.Helper()
	askStore(p, api.StoreRestore, api.RestoreParams{Backup: backup})
	if again := mutations(p.requests(func() { p.mustExport() })); len(again) > 0 {
		p.Errorf("after a restore, the export sent %v", again)
	}
	p.wantOnce(places)
	p.With(func() {
		if !p.pull.Threads[0].Resolved || p.pull.Threads[1].Resolved {
			p.Errorf("a resolve or a reopening is missing")
		}
	})
	if reviews := slices.DeleteFunc(p.published(), func(post standin.Post) bool { return !strings.HasPrefix(post.Where, "review") }); len(reviews) != 1 {
		p.Errorf("the reviews are %q", reviews)
	}
	if o := p.overlay(); o.Waiting != 0 || o.Export != nil {
		p.Errorf("%d items wait, and the export is %+v", o.Waiting, o.Export)
	}
}

func TestAnExportTakesEachStepOnce(t *testing.T) {
	t.Parallel()
	p := reviewForTrials(t)
	backup := p.trial()
	if sent := mutations(p.requests(func() { p.mustExport() })); !slices.Equal(sent, everyStep) {
		t.Errorf("the export sent %v, want %v", sent, everyStep)
	}
	p.wantWhole(trialPlaces, backup)
}

// rateLimits holds each form that one is known to take. All end at once.
var rateLimits = []standin.Fault{
	{Status: 200, Body: `{"errors":[{"type":"RATE_LIMITED","message":"Slow down."}]}`, Header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {"1"}}},
	{Status: 200, Body: `{"errors":[{"type":"RATE_LIMIT","message":"Slow down."}]}`, Header: http.Header{"Retry-After": {"0"}}},
	{Status: 403, Body: `{"message":"You have exceeded a secondary rate limit."}`, Header: http.Header{"Retry-After": {"0"}}},
	{Status: 200, Body: `{"data":{"done":null},"errors":[{"type":"UNPROCESSABLE","message":"was submitted too quickly"}]}`, Header: http.Header{"Retry-After": {"0"}}},
}

func TestAnExportSurvivesEveryFaultAtEveryStep(t *testing.T) {
	t.Parallel()
	crash := func(lands bool) func(*proposal, int) standin.Fault {
		return func(p *proposal, _ int) standin.Fault {
			pid := p.home.Service(api.ServiceStore).PID
			return standin.Fault{Lands: lands, Drop: true, Then: func() { _ = syscall.Kill(pid, syscall.SIGKILL) }}
		}
	}
	for _, c := range []struct {
		name  string
		fault func(p *proposal, step int) standin.Fault
		code  wire.Code
	}{
		{"a crash before", crash(false), wire.Unavailable},
		{"a crash after", crash(true), wire.Unavailable},
		{"a lost answer", func(*proposal, int) standin.Fault { return standin.Fault{Lands: true, Drop: true} }, wire.Unavailable},
		{"a 502 that landed", func(*proposal, int) standin.Fault {
			return standin.Fault{Lands: true, Status: 502, Body: "<h1>Unicorn!</h1>"}
		}, wire.Unavailable},
		{"a rate limit", func(_ *proposal, step int) standin.Fault { return rateLimits[step%len(rateLimits)] }, wire.Limit},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			p := reviewForTrials(t)
			p.eachStep(func(step int, resume func()) map[string]string {
				fault := c.fault(p, step)
				p.atMutation(step, func() standin.Fault { return fault })
				var err error
				sent := p.requests(func() { _, err = p.export() })
				if last := sent[len(sent)-1]; wire.CodeOf(err) != c.code || len(mutations(sent)) != step+1 || !last.Mutation {
					t.Errorf("the export ended with %v after %v and %s; it must stop at the fault", err, mutations(sent), last.Operation)
				}
				if fault.Then != nil { // or the supervisor would rest a service that keeps crashing
					p.home.Output("cb", "stop")
					p.client = nil
				}
				if stopped := p.overlay().Export; stopped == nil || stopped.Running || stopped.Problem == "" {
					t.Errorf("the export shows as %+v", stopped)
				}
				resume()
				return trialPlaces
			})
		})
	}
	t.Run("a moved head", func(t *testing.T) {
		t.Parallel()
		p := reviewForTrials(t)
		p.eachStep(func(step int, resume func()) map[string]string {
			p.atMutation(step, func() standin.Fault { p.pull.Push("pushed"); return standin.Fault{} })
			_, err := p.export()
			if step >= slices.Index(everyStep, "Submit") {
				p.check(err)
				return trialPlaces
			}
			if p.wantError(err, wire.Conflict, "moved from "+p.subject.Head.Commit[:8]); len(p.published()) > 0 {
				t.Errorf("%q was published on a head that nobody reviewed", p.published())
			}
			resume()
			anywhere := map[string]string{}
			for text := range trialPlaces {
				anywhere[text] = ""
			}
			return anywhere
		})
	})
}

// eachStep runs two trials for each step: one that resumes with the store as it is, and one that first restores it.
func (p *proposal) eachStep(run func(step int, resume func()) (places map[string]string)) {
	for step, name := range everyStep {
		for _, restores := range []bool{false, true} {
			backup := p.trial()
			places := run(step, func() {
				if restores {
					askStore(p, api.StoreRestore, api.RestoreParams{Backup: backup})
				}
				p.mustExport()
			})
			if p.wantWhole(places, backup); p.Failed() {
				p.Fatalf("that was at step %d, %s; restoring first: %v", step, name, restores)
			}
		}
	}
}

// atMutation has the stand-in answer one of the next mutations, counting from 0, with a fault.
func (r *forgeRig) atMutation(n int, fault func() standin.Fault) {
	r.With(func() {
		r.Intercept = func(request standin.Request) standin.Fault {
			if request.Mutation {
				if n--; n == -1 {
					return fault()
				}
			}
			return standin.Fault{}
		}
	})
}

func TestAnExportSurvivesTheFailureOfEachOfItsReads(t *testing.T) {
	t.Parallel()
	p := reviewForTrials(t)
	for _, after := range []string{"Reply", "Remove", "Submit", "Reopen"} {
		backup, armed := p.trial(), false
		p.With(func() {
			p.Intercept = func(request standin.Request) standin.Fault {
				if armed = armed || request.Operation == after; armed && request.Operation == "Threads" {
					p.Intercept = nil
					return standin.Fault{Drop: true}
				}
				return standin.Fault{}
			}
		})
		_, err := p.export()
		p.wantError(err, wire.Unavailable, "export again")
		p.mustExport()
		p.wantWhole(trialPlaces, backup)
	}
}

func TestAWriteThatLandsAfterItsRepeatIsRemovedUnseen(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.comment(onLines("a.txt", 10, 10), "[late]")
	p.submit(api.VerdictApprove, "")
	p.on("Start", func() standin.Fault { return standin.Fault{Status: 502} })
	_, err := p.export()
	p.wantError(err, wire.Unavailable, "export again")
	p.on("Start", func() standin.Fault {
		body := p.Requests[len(p.Requests)-1].Variables["input"].(map[string]any)["body"]
		p.pull.AddThread("a.txt", 10, standin.Account, fmt.Sprint(body)).Comments[0].Review = p.pull.Pending()
		return standin.Fault{}
	})
	p.mustExport()
	p.wantOnce(map[string]string{"[late]": "a.txt:10"})
}

func TestARateLimitPausesTheHostEvenAcrossARestart(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.submit(api.VerdictApprove, "")
	p.on("Begin", func() standin.Fault { return standin.Fault{Status: 403, Body: `{"message":"secondary rate limit"}`} })
	_, err := p.export()
	p.wantError(err, wire.Limit, "try again after")
	p.home.Output("cb", "stop")
	p.client = nil
	if sent := p.requests(func() {
		_, err = p.export()
		p.wantError(err, wire.Limit, "try again after")
		wantFailure(t, p.home.Run("cb", "review", "inbox"), 1, "pause")
	}); len(sent) > 0 || p.overlay().Paused.IsZero() {
		t.Errorf("during the pause, which lasts until %v, the host was sent %v", p.overlay().Paused, sent)
	}
}
