package exchange

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"code-browser/cb-store/internal/plan"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// catchUp is how long a forge is given to show what it has been sent, before that is taken for lost.
const catchUp = 2 * time.Second

// Plan implements api.StorePlan.
func (s *Service) Plan(ctx context.Context, subject api.Subject) (made api.Plan, err error) {
	at, err := s.destination(ctx, subject)
	if err != nil {
		return made, err
	}
	err = s.alone(ctx, at, func() error {
		_, p, err := s.plan(ctx, at, subject)
		made = p.Plan
		return err
	})
	return made, err
}

func (s *Service) plan(ctx context.Context, at forge.Address, subject api.Subject) (in plan.Input, p plan.Plan, err error) {
	in = plan.Input{At: at, Dialect: s.adapters[at.System].Dialect()}
	if err := s.look(ctx, &in); err != nil {
		return in, p, err
	}
	if err := s.read(func(tx record.Tx) { in.Cargo = gather(tx, subject, at.String(), in.Links) }); err != nil {
		return in, p, err
	}
	if in.Diff, err = s.diff(ctx, subject, in.Snapshot.Proposal.Proposal, in.Items); err != nil {
		return in, p, err
	}
	if p, err = plan.Make(in); err != nil {
		return in, p, err
	}
	return in, p, s.update(func(tx record.Tx) { settle(tx, in, p) })
}

// look brings what a plan knows of the destination up to date.
func (s *Service) look(ctx context.Context, in *plan.Input) (err error) {
	if in.Snapshot, err = s.fetch(ctx, in.At); err != nil {
		return err
	}
	return s.read(func(tx record.Tx) { in.Links, in.Attempts = tx.Links(in.At.String()), tx.Attempts(in.At.String()) })
}

// settle records the resolves that have come about, and the end of an export that has nothing left to do.
func settle(tx record.Tx, in plan.Input, p plan.Plan) {
	for _, key := range plan.Granted(in.Wishes, in.Snapshot) {
		tx.Link(in.At.String(), remote.Mark{Key: key}, in.At.String(), time.Now())
	}
	if len(p.Next) == 0 {
		tx.FinishExport(in.At.String())
	}
}

// An export is one confirmed plan being carried out. Its cargo stays as it was confirmed.
type export struct {
	*Service
	plan.Input
	url      string
	agreed   api.Plan
	progress func(api.Progress) error
	// achieved holds the effects of the steps taken, and losses the plans' fallbacks.
	achieved map[string]bool
	losses   map[string]string
}

// Export implements api.StoreExport.
func (s *Service) Export(ctx context.Context, params api.ExportParams, progress func(api.Progress) error) (done api.Exported, err error) {
	at, err := s.destination(ctx, params.Subject)
	if err != nil {
		return done, err
	}
	err = s.alone(ctx, at, func() error {
		_ = progress(api.Progress{Phase: "Checking the plan"}) // a client that has gone cancels ctx
		in, p, err := s.plan(ctx, at, params.Subject)
		if err != nil {
			return err
		} else if p.ID != params.Plan {
			return wire.Errorf(wire.Conflict, "nothing was sent, because the review or the %s has changed since the plan was made; it is at %s now. Export again to see the new plan",
				at.Noun, gitid.Short(p.Head))
		}
		e := export{s, in, at.String(), p.Plan, progress, map[string]bool{}, map[string]string{}}
		done, err = e.run(ctx, p)
		return err
	})
	return done, err
}

func (e *export) run(ctx context.Context, p plan.Plan) (api.Exported, error) {
	e.desk(e.At, func(d *desk) { d.exporting = true })
	defer func() {
		e.desk(e.At, func(d *desk) { d.exporting = false })
		e.Announce()
	}()
	err := e.update(func(tx record.Tx) {
		tx.StartExport(e.url, p.ID, time.Now())
		for _, id := range e.Reviews {
			tx.Link(e.url, remote.Mark{Key: id + agreedSuffix}, e.url, time.Now())
		}
		for _, item := range p.Items {
			if _, tried := e.Attempts[item.Key]; !tried {
				tx.PutAttempt(e.url, plan.Attempt{Key: item.Key, Head: p.Head, Route: item.Route, State: plan.Planned})
			}
		}
	})
	for err == nil && len(p.Next) > 0 {
		if err = e.take(ctx, p); err == nil {
			p, err = e.replan(ctx)
		}
	}
	if err != nil {
		err = explain(ctx, err)
		e.note(func(tx record.Tx) { tx.StopExport(e.url, err.Error()) })
		return api.Exported{}, err
	}
	done := api.Exported{URL: e.url, Sent: len(e.agreed.Items), Losses: slices.Sorted(maps.Values(e.losses))}
	return done, e.update(func(tx record.Tx) { settle(tx, e.Input, p) })
}

func explain(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return wire.Errorf(wire.Unavailable, "it was interrupted")
	case remote.CauseOf(err) == remote.Unsure:
		return fmt.Errorf("%w; export again, which looks at what has arrived and sends only the rest", err)
	}
	return err
}

// replan reads everything back. What a forge has answered counts for nothing until that shows it.
func (e *export) replan(ctx context.Context) (p plan.Plan, err error) {
	_ = e.progress(api.Progress{Phase: "Reading it back"}) // a client that has gone cancels ctx
	// One fetch can miss an item, and so it takes two to send one again, as it does to delete one.
	if p, err = e.planAfter(ctx, 0); err == nil && p.Doubtful {
		p, err = e.planAfter(ctx, catchUp)
	}
	if err != nil {
		return p, err
	}
	e.noteDetours(p)
	if slices.ContainsFunc(p.Next, func(s plan.Step) bool { return s.Action != remote.Resolve && s.Action != remote.Reopen }) {
		err = e.unmoved(e.Snapshot.Proposal)
	}
	return p, err
}

func (e *export) planAfter(ctx context.Context, delay time.Duration) (plan.Plan, error) {
	select {
	case <-time.After(delay):
	case <-ctx.Done():
		return plan.Plan{}, ctx.Err()
	}
	if err := e.look(ctx, &e.Input); err != nil {
		return plan.Plan{}, err
	}
	return plan.Make(e.Input)
}

// noteDetours keeps for the report whatever a plan does otherwise than was agreed.
func (e *export) noteDetours(p plan.Plan) {
	agreed := map[string]api.Route{}
	for _, item := range e.agreed.Items {
		agreed[item.Key] = item.Route
	}
	for _, item := range p.Items {
		if item.Route != agreed[item.Key] && item.Loss != "" {
			e.losses[item.Key] = item.Place + " " + item.Loss
		}
	}
	if p.Verdict == api.VerdictComment && e.agreed.Verdict != api.VerdictComment {
		e.losses[e.VerdictKey] = fmt.Sprintf("the verdict went as words in a comment, because the %s is now %s", e.At.Noun, e.Snapshot.State)
	}
	maps.Copy(e.losses, p.Fallbacks)
}

// unmoved fails if the plan that was agreed to no longer fits the proposal.
func (e *export) unmoved(now remote.Proposal) error {
	switch {
	case now.Head.Commit != e.agreed.Head:
		return wire.Errorf(wire.Conflict, "the head of %s moved from %s to %s, so the export stopped; fetch, then export again to see what would become of each comment",
			e.agreed.Destination.Short, gitid.Short(e.agreed.Head), gitid.Short(now.Head.Commit))
	case now.Account != e.agreed.Account:
		return wire.Errorf(wire.Conflict, "the token now belongs to %s and not to %s, so the export stopped; switch back, and export again", now.Account, e.agreed.Account)
	}
	return nil
}

// take takes a plan's next steps.
func (e *export) take(ctx context.Context, p plan.Plan) error {
	batch, threads := p.Batch, map[string]string{}
	for _, step := range p.Next {
		if slices.ContainsFunc(step.Effects, func(effect string) bool { return e.achieved[effect] }) {
			return remote.Fail(remote.Unsure, "%s answered a write, and does not show it", e.At.Host())
		}
	}
	for i, step := range p.Next {
		step.Batch, step.Target = cmp.Or(step.Batch, batch), cmp.Or(step.Target, threads[step.Follows])
		if step.Action == remote.Reply && step.Target == "" {
			continue // its thread was refused, and the next plan finds both another way
		}
		_ = e.progress(api.Progress{Phase: phases[step.Action], Done: i, Total: len(p.Next)}) // a client that has gone cancels ctx
		receipt, err := e.step(ctx, step)
		if remote.CauseOf(err) == remote.Refused {
			return cmp.Or(e.checkHead(ctx), err) // which is the usual reason
		} else if err != nil {
			return err
		}
		switch step.Action {
		case remote.Begin:
			batch = receipt.Batch
		case remote.Start:
			threads[step.Attempts[0].Key] = receipt.Thread
		}
	}
	return nil
}

var phases = map[remote.Action]string{
	remote.Begin: "Sending", remote.Start: "Sending", remote.Reply: "Sending", remote.Remove: "Tidying", remote.Discard: "Tidying",
	remote.Submit: "Submitting", remote.Resolve: "Resolving", remote.Reopen: "Resolving",
}

// step records a write, makes it, and records how that went. A refusal that the next plan can get round is no error.
func (e *export) step(ctx context.Context, step plan.Step) (receipt remote.Receipt, err error) {
	save := func(state plan.AttemptState, reason string) error {
		return e.update(func(tx record.Tx) {
			for _, a := range step.Attempts {
				a.State, a.Batch, a.Ref, a.Reason = state, step.Batch, cmp.Or(receipt.Comment, a.Ref), cmp.Or(reason, a.Reason)
				tx.PutAttempt(e.url, a)
			}
		})
	}
	switch step.Action {
	case remote.Submit:
		// They are all in the batch already, and any that is missing from now on was lost by the forge.
		if err = save(plan.Sent, ""); err == nil {
			err = e.checkHead(ctx)
		}
	case remote.Remove:
	default:
		err = save(plan.Sending, "")
	}
	if err != nil {
		return receipt, err
	}
	receipt, err = reach(e.Service, e.At.System, e.At.Origin, func(a remote.Adapter) (remote.Receipt, error) { return a.Send(ctx, e.At, step.Step) })
	for _, effect := range step.Effects {
		e.achieved[effect] = true
	}
	switch refused := getsRound(step.Action, remote.CauseOf(err)); {
	case step.Action == remote.Remove && (refused || err == nil):
		return receipt, save(plan.Refused, "")
	case refused:
		return receipt, save(plan.Refused, err.Error())
	case err != nil:
		return receipt, err
	}
	return receipt, save(plan.Sent, "")
}

func (e *export) checkHead(ctx context.Context) error {
	now, err := reach(e.Service, e.At.System, e.At.Origin, func(a remote.Adapter) (remote.Proposal, error) { return a.Describe(ctx, e.At) })
	if err != nil {
		return err
	}
	return e.unmoved(now)
}

// getsRound reports whether a failure concerns one item alone.
func getsRound(action remote.Action, cause remote.Cause) bool {
	switch action {
	case remote.Start, remote.Reply, remote.Remove:
		return cause == remote.Refused || cause == remote.Missing
	case remote.Resolve, remote.Reopen:
		return cause == remote.Refused || cause == remote.Missing || cause == remote.Forbidden
	}
	return false
}
