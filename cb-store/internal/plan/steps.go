package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-store/internal/remote"
	"code-browser/cb-store/internal/report"
	"code-browser/lib/api"
)

// rule separates the items in a review's body.
const rule = "\n\n---\n\n"

func (p *planner) attempt(r routed) Attempt {
	return Attempt{Key: r.Mark.Key, Head: p.head, Route: r.route, Reason: r.refusal}
}

func (p *planner) discard() []Step {
	return []Step{{Step: remote.Step{Action: remote.Discard, Batch: p.batch.Ref}, Effects: []string{"discard " + p.batch.Ref}}}
}

// begun puts the start of a batch before some steps, if they need one.
func (p *planner) begun(steps []Step) []Step {
	if p.batch != nil || len(steps) == 0 {
		return steps
	}
	begin := remote.Step{Action: remote.Begin, Proposal: p.Snapshot.Ref, Head: p.head, Body: remote.Marker{batchMark}.On(batchNote)}
	return slices.Insert(steps, 0, Step{Step: begin})
}

// removals takes out of the batch what arrived twice, and what the forge made and does not show.
func (p *planner) removals() (steps []Step) {
	remove := func(ref string, attempts ...Attempt) {
		steps = append(steps, Step{Step: remote.Step{Action: remote.Remove, Target: ref}, Attempts: attempts, Effects: []string{"remove " + ref}})
	}
	if p.foreign {
		return nil
	}
	for _, ref := range p.copies {
		remove(ref)
	}
	for _, r := range p.todo {
		if r.ghost != "" {
			remove(r.ghost, Attempt{Key: r.Mark.Key, Head: p.head, Route: p.Attempts[r.Mark.Key].Route, Reason: r.refusal})
		}
	}
	return steps
}

// additions puts threads and replies in the batch.
func (p *planner) additions() (steps []Step) {
	for _, r := range p.todo {
		if r.staged || r.route == api.RouteBody {
			continue
		}
		step := Step{
			Step:     remote.Step{Action: remote.Start, Anchor: r.anchor, Body: remote.Marker{r.Mark}.On(r.text)},
			Attempts: []Attempt{p.attempt(r)}, Effects: []string{fmt.Sprint(r.Mark.Key, " ", r.route, " ", p.routes[r.Follows].route)},
		}
		if r.route == api.RouteReply {
			step.Action, step.Target, step.Follows = remote.Reply, r.target, r.Follows
		}
		steps = append(steps, step)
	}
	return p.begun(steps)
}

// submission publishes the batch, with as much in its body as fits. The rest makes another review.
func (p *planner) submission(verdict *routed) []Step {
	todo := p.todo
	if verdict != nil {
		todo = append([]routed{*verdict}, todo...)
	}
	if len(todo) == 0 && p.batch != nil && !p.foreign {
		return p.discard()
	} else if len(todo) == 0 {
		return nil
	}
	step := Step{Step: remote.Step{Action: remote.Submit, Verdict: cmp.Or(p.plan.Verdict, api.VerdictComment)}}
	var texts []string
	var marker remote.Marker
	room := p.Dialect.MaxBody - length(marker.On(" "))
	for _, r := range todo {
		attempt, effect := p.attempt(r), fmt.Sprint("publish ", r.Mark.Key, " ", r.route, " ", p.routes[r.Follows].route)
		if r.route == api.RouteBody {
			if room -= length(r.text + rule + r.String() + " "); room < 0 && len(marker) > 0 {
				continue
			}
			texts, marker, effect = append(texts, r.text), append(marker, r.Mark), "publish "+r.Mark.Key
		} else {
			attempt.Ref = p.staged[r.Mark.Key].Ref
		}
		step.Attempts, step.Effects = append(step.Attempts, attempt), append(step.Effects, effect)
	}
	if len(marker) == 0 { // a review that only comments must have a body
		marker = remote.Marker{{Digest: "sent"}}
	}
	step.Body = marker.On(strings.Join(slices.DeleteFunc(texts, func(s string) bool { return s == "" }), rule))
	return p.begun([]Step{step})
}

// wishes adds the resolves to the plan, and returns the steps of those whose threads exist. They come last, since a
// thread that is resolved hides the reply that says why. They need no marker: the thread's state is one.
func (p *planner) wishes() (steps []Step) {
	for _, w := range p.Wishes {
		route, action, home, first := api.RouteResolve, remote.Resolve, p.home(w.Thread), p.routes[w.Follows]
		if w.State == api.ThreadOpen {
			route, action = api.RouteReopen, remote.Reopen
		}
		switch a := p.Attempts[w.Key]; {
		case p.isPublished(w.Key), home != nil && home.State == w.State:
			continue
		case home == nil && first.route != api.RouteLines && first.route != api.RouteFile:
			if w.Ref != "" {
				p.lose("The thread on %s is gone, so there is nothing to %s.", report.Place(w.Place.Anchor), route)
			}
			continue
		case home != nil && first.route == "" && !home.CanToggle, a.State == Refused:
			p.plan.Fallbacks[w.Key] = fmt.Sprintf("%s does not let you %s the thread on %s", p.At.Name, route, report.Place(w.Place.Anchor))
			p.lose("%s.", p.plan.Fallbacks[w.Key])
			continue
		case home != nil:
			steps = append(steps, Step{
				Step: remote.Step{Action: action, Target: home.Ref}, Effects: []string{w.Key},
				Attempts: []Attempt{{Key: w.Key, Head: p.head, Route: route}},
			})
		}
		p.plan.Items = append(p.plan.Items, api.PlanItem{Key: w.Key, Route: route, Place: report.Place(w.Place.Anchor)})
	}
	return steps
}

// Granted returns the keys of the wishes whose threads are as they ask.
func Granted(wishes []Wish, snapshot remote.Snapshot) (keys []string) {
	s := Input{Snapshot: snapshot}.survey()
	for _, w := range wishes {
		if home := s.home(w.Thread); home != nil && home.State == w.State {
			keys = append(keys, w.Key)
		}
	}
	return keys
}
