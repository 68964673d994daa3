package e2e

import (
	"fmt"
	"testing"

	"code-browser/e2e/standin"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestOneFetchThatMissesACommentDoesNotDoubleIt(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.With(func() { p.pull.AddThread("a.txt", 50, "other", "Why?") })
	p.reply(p.fetch().Threads[0].ID, "[answer]")
	p.comment(api.Anchor{Path: "a.txt"}, "[file]")
	p.submit(api.VerdictApprove, "")
	p.on("Submit", func() standin.Fault {
		return standin.Fault{Then: func() {
			p.on("Threads", func() standin.Fault {
				return standin.Fault{Status: 200, Body: `{"data":{"node":{"page":{"nodes":[],"pageInfo":{}}}}}`}
			})
		}}
	})
	if done := p.mustExport(); len(done.Losses) > 0 {
		t.Errorf("the report is %q", done.Losses)
	}
	p.wantOnce(map[string]string{"[file]": "a.txt", "[answer]": "a.txt:50 reply"})
}

func TestTheReportNamesWhatChangedDuringTheExport(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).propose()
	p.With(func() { p.pull.AddThread("a.txt", 50, "other", "Why?") })
	p.reply(p.fetch().Threads[0].ID, "[answer]")
	p.submit(api.VerdictApprove, "")
	p.on("Reply", func() standin.Fault {
		return standin.Fault{Then: func() { p.With(func() { p.pull.Threads, p.pull.State = nil, "CLOSED" }) }}
	})
	p.wantIn("the report", fmt.Sprint(p.mustExport().Losses), "a.txt:50 goes to the review's body", "is now closed")
	p.wantOnce(map[string]string{"[answer]": "review COMMENTED", "**approve**": "review COMMENTED"})
}

func TestAWithdrawnReplyIsTakenOutOfAHalfSentReviewFromTheWindow(t *testing.T) {
	t.Parallel()
	p := newForgeRig(t).discussed().open()
	reply := p.reply(p.fetch().Threads[0].ID, "[regretted]")
	p.on("Submit", func() standin.Fault { return standin.Fault{Drop: true} })
	_, err := p.export()
	p.wantError(err, wire.Unavailable, "export again")
	askStore(p, api.StoreRetract, api.RetractParams{Write: p.write(), Comment: reply})

	w := p.window(p.checkout.Dir, "#1").WaitFor("The export stopped")
	w.Keys("E").WaitFor("nothing that is still to be sent", "y send").Keys("y").WaitFor("Everything is at").Keys("enter").WaitGone("The export stopped")
	if p.wantOnce(nil); len(p.published()) > 0 {
		t.Errorf("published: %q", p.published())
	}
}
