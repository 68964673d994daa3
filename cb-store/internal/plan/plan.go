package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-store/internal/remote"
	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

// A Plan is all that is left to do, and the steps that can be taken before the destination must be read again.
type Plan struct {
	api.Plan
	// Batch is the Ref of the batch to go on with, if there is one.
	Batch string
	// Next is empty when there is nothing left.
	Next []Step
	// Fallbacks says, by key, why an item is not going where it first would have.
	Fallbacks map[string]string
	// Doubtful is set if it sends again what went out in a review that was submitted. Should the snapshot merely have
	// missed that, everybody would see it twice.
	Doubtful bool
}

// A Step is a write that lacks only the Refs that earlier steps of the same plan will make.
type Step struct {
	remote.Step
	// Attempts is what to record. Follows is the key of the item whose step makes this one's Target.
	Attempts []Attempt
	Follows  string
	// Effects names what it achieves. To be asked for one twice means that the forge has lost it.
	Effects []string
}

// A routed is a part and the way that it goes.
type routed struct {
	part
	route           api.Route
	anchor          api.Anchor
	onLines, staged bool
	target          string // the Ref of the thread that it answers, if that exists yet
	// why says what rules out a better route, and refusal what the forge did with one.
	why, refusal string
	// ghost is the Ref of a comment that the forge made for it, and does not show.
	ghost string
	text  string
}

type planner struct {
	Input
	survey
	head   string
	routes map[string]routed
	todo   []routed
	plan   Plan
}

// Make returns the plan, or says why there can be none.
func Make(in Input) (Plan, error) {
	p := planner{Input: in, survey: in.survey(), head: in.Snapshot.Head.Commit, routes: map[string]routed{}}
	p.plan = Plan{Fallbacks: map[string]string{}, Plan: api.Plan{
		Destination: in.At.Destination(), Title: in.Snapshot.Title, Account: in.Snapshot.Account, Head: p.head, Items: []api.PlanItem{},
	}}
	parts := p.unpublished()
	var discard []Step
	if p.stale(p.head, parts) {
		discard = p.discard()
		p.forgetBatch()
	}
	for _, part := range parts {
		p.add(p.route(part))
	}
	verdict := p.verdict()
	wishes := p.wishes()
	if p.foreign && (len(p.todo) > 0 || verdict != nil) {
		return Plan{}, in.errForeign()
	}
	switch idle := len(p.todo) == 0 && verdict == nil; {
	case idle && (discard != nil || p.batch != nil && !p.foreign):
		p.plan.Discards = true
		p.lose("A half-sent review of cb's holds nothing that is still to be sent. It is discarded, unseen by others.")
	case discard != nil:
		p.plan.Discards = true
		p.lose("A half-sent review of cb's is out of date. It is discarded, unseen by others, and sent afresh.")
	}
	if p.batch != nil {
		p.plan.Batch = p.batch.Ref
	}
	for _, phase := range [][]Step{discard, p.removals(), p.additions(), p.submission(verdict), wishes} {
		if len(p.plan.Next) == 0 {
			p.plan.Next = phase
		}
	}
	if !p.plan.Empty() {
		p.plan.Losses = append(p.plan.Losses, p.caveats()...)
	}
	p.plan.Losses = append(p.plan.Losses, in.Losses...)
	p.plan.ID = digest(p.plan.Plan)[:24]
	return p.plan, nil
}

func (p *planner) lose(format string, args ...any) {
	p.plan.Losses = append(p.plan.Losses, fmt.Sprintf(format, args...))
}

func (p *planner) unpublished() (parts []part) {
	for _, it := range p.Items {
		sentAs, sent := p.published[it.Key]
		if sent && sentAs != it.mark().Digest {
			p.plan.Sent++
			p.lose("The text on %s was edited after it was sent. The edit stays here.", it.place())
			continue
		}
		for _, part := range p.parts(it) {
			if p.isPublished(part.Mark.Key) {
				p.plan.Sent++
			} else {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

func (it Item) place() string {
	switch {
	case it.Fold != "":
		return "a cited run"
	case it.Place.Path == "":
		return "the summary"
	}
	return report.Place(it.Place.Anchor)
}

// route finds the best way for a part that has not been tried and given up.
func (p *planner) route(part part) routed {
	r := routed{part: part, route: api.RouteBody, staged: p.isStaged(part.Mark.Key)}
	home, first := p.home(part.Thread), p.routes[part.Follows]
	switch {
	case part.Place.Path == "":
		return r
	case part.starts():
		r.route, r.anchor, r.why = p.Diff.fit(part.Place, p.Dialect.Context, part.Suggestion != nil)
	case home != nil:
		r.route, r.target, r.onLines = api.RouteReply, home.Ref, onLines(home)
	case first.route == api.RouteLines || first.route == api.RouteFile:
		r.route, r.onLines = api.RouteReply, first.onLines
	default:
		r.why = "it has no thread there to answer"
	}
	if a := p.Attempts[part.Mark.Key]; a.Head == p.head && a.State != Planned {
		p.fallBack(&r, a)
	}
	if r.staged && part.starts() {
		if r.route = api.RouteFile; p.homes[part.Mark.Key].Kind != api.AnchorFile {
			r.route = api.RouteLines
		}
	} else if r.staged {
		r.route = api.RouteReply
	}
	r.onLines = r.route == api.RouteLines || r.route == api.RouteReply && r.onLines
	return r
}

func onLines(t *remote.Thread) bool { return t.Line > 0 && t.Side == api.SideHead }

// fallBack takes a part past the routes that the forge has refused, or has taken and then lost.
func (p *planner) fallBack(r *routed, a Attempt) {
	missing := a.State == Sent && !r.staged && p.reviews[a.Batch] && a.Route != api.RouteBody
	unsubmitted := p.batch != nil && p.batch.Ref == a.Batch
	p.plan.Doubtful = p.plan.Doubtful || missing && !unsubmitted
	// A reply goes with its thread, and that is no verdict on the reply.
	vanished := missing && (r.starts() || r.target != "")
	if r.refusal = a.Reason; vanished {
		r.refusal = p.At.Name + " took it and did not keep it"
		if unsubmitted {
			r.ghost = a.Ref
		}
	}
	failed := vanished || a.State == Refused
	switch {
	case r.refusal == "":
	case r.route == api.RouteLines && (a.Route == api.RouteLines && failed || a.Route == api.RouteFile && !failed):
		r.route, r.anchor = api.RouteFile, api.Anchor{Path: r.anchor.Path}
	case a.Route == api.RouteBody, a.Route != api.RouteLines && failed:
		r.route = api.RouteBody
	}
}

// add puts a part in the plan.
func (p *planner) add(r routed) {
	r.text = p.text(r.part, r.route, r.onLines)
	p.routes[r.Mark.Key], p.todo = r, append(p.todo, r)

	var losses []string
	if why := cmp.Or(r.refusal, r.why); why != "" && r.route != api.RouteLines && r.route != api.RouteReply {
		where := map[api.Route]string{api.RouteFile: "the file", api.RouteBody: "the review's body"}[r.route]
		losses = append(losses, fmt.Sprintf("goes to %s with its excerpt and a link, because %s", where, why))
		if r.refusal != "" {
			p.plan.Fallbacks[r.Mark.Key] = fmt.Sprintf("%s went to %s with its excerpt and a link, because %s", r.place(), where, why)
		}
	}
	if r.has(listing) || r.has(suggestion) && !r.onLines {
		losses = append(losses, "its suggestion is quoted, and cannot be applied there")
	}
	if r.number == 1 && r.of > 1 {
		losses = append(losses, fmt.Sprintf("it is too long for one comment, and goes in %d parts", r.of))
	}
	p.plan.Items = append(p.plan.Items, api.PlanItem{
		Key: r.Mark.Key, Route: r.route, Place: r.place(), Text: r.text, Gist: r.gist(), Loss: strings.Join(losses, "; "), Staged: r.staged,
	})
}

// verdict returns the verdict as a part of the review's body, or nil. Its text is empty unless it cannot be given.
func (p *planner) verdict() *routed {
	if p.Verdict == "" {
		return nil
	} else if p.isPublished(p.VerdictKey) {
		p.plan.Sent++
		return nil
	}
	r, why := &routed{part: part{Mark: remote.Mark{Key: p.VerdictKey, Digest: "0"}}, route: api.RouteBody}, ""
	switch state := p.Snapshot.State; {
	case p.Verdict == api.VerdictComment:
	case p.Snapshot.Mine && !p.Dialect.AuthorsJudge:
		why = "the " + p.At.Noun + " is your own"
	case state == api.ProposalMerged || state == api.ProposalClosed:
		why = "the " + p.At.Noun + " is " + string(state)
	case p.Verdict == api.VerdictApprove && p.Reviewed != p.head:
		why = "it would approve a head that you have not reviewed"
	}
	if p.plan.Verdict = p.Verdict; why != "" {
		words := strings.ReplaceAll(string(p.Verdict), "-", " ")
		p.plan.Verdict, r.text = api.VerdictComment, fmt.Sprintf("Verdict on %s: **%s**.", p.Reviewed, words)
		p.lose("The verdict, %s, is sent as words in a comment, because %s.", words, why)
	}
	return r
}

func (p *planner) caveats() (caveats []string) {
	if p.Reviewed != p.head && p.plan.Verdict != "" {
		caveats = append(caveats, fmt.Sprintf("You reviewed %s, but the %s is at %s.", gitid.Short(p.Reviewed), p.At.Noun, gitid.Short(p.head)))
	}
	if !p.Diff.Known && slices.ContainsFunc(p.todo, func(r routed) bool { return r.starts() }) {
		caveats = append(caveats, "Fetch the "+p.At.Noun+"'s commits first, and comments can stay on their lines.")
	}
	return caveats
}
