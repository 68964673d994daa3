package exchange

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

// An opening is a change on its way into one repository.
type opening struct {
	*Service
	at       forge.Address
	repo     api.Path
	remote   string
	access   api.Access
	progress func(api.Progress) error
}

// Open implements api.StoreOpen.
func (s *Service) Open(ctx context.Context, p api.OpenDestinationParams, progress func(api.Progress) error) (opened api.OpenedDestination, err error) {
	o := opening{Service: s, access: p.Access, progress: progress}
	if o.at, err = s.resolve(ctx, p.Repo, p.Address); err != nil {
		return opened, err
	}
	if err := o.settle(ctx, p.Repo); err != nil {
		return opened, err
	}
	opened.Destination = o.at.Destination()
	known, isKnown := o.known(ctx)
	if opened.Subject = known; isKnown && p.Known {
		return opened, nil
	}
	base, guessed, err := o.fetch(ctx)
	if isKnown && wire.CodeOf(err) == wire.Unavailable {
		opened.Subject.Notice = "This is as it was last fetched: " + err.Error()
		return opened, nil
	} else if err != nil {
		return opened, err
	}
	if opened.Subject, err = o.subject(ctx, base); err != nil {
		return opened, err
	}
	if guessed != nil {
		opened.Subject.Notice = "The base is cb's guess: " + guessed.Error()
	}
	s.note(func(tx record.Tx) {
		tx.PutAttachment(o.repo, changeKey(opened.Subject), record.Attachment{Destination: o.at.String(), Base: base})
	})
	return opened, nil
}

// settle chooses the checkout if it has a remote for the project and its whole history, and otherwise a clone.
func (o *opening) settle(ctx context.Context, checkout api.Path) error {
	if here, err := api.GitOpen.Call(ctx, o.git, api.OpenParams{Repo: checkout, Browse: true}); err == nil && !here.Repo.Shallow {
		homes, err := o.homes(ctx, checkout, o.at.System)
		if i := slices.IndexFunc(homes, func(h home) bool { return h.Project == o.at.Project }); i >= 0 {
			o.repo, o.remote = here.Repo.Location, homes[i].remote
			return err
		}
	}
	clone, err := api.GitClone.Call(ctx, o.git, api.CloneParams{URL: o.at.CloneURL(), Access: o.access}, o.progress)
	o.repo, o.remote = clone.Location, "origin"
	return err
}

func (o *opening) headLabel() string { return o.remote + "/" + o.at.Tracking() }

// known returns the subject as it was last fetched, and whether it ever was.
func (o *opening) known(ctx context.Context) (api.Subject, bool) {
	var row record.Attachment
	key := changeKey(api.Subject{Head: api.Revision{Label: o.headLabel()}})
	if o.read(func(tx record.Tx) { row, _ = tx.Attachment(o.repo, key) }) != nil || row.Base.Commit == "" {
		return api.Subject{}, false
	}
	subject, err := o.subject(ctx, row.Base)
	return subject, err == nil
}

// subject compares the fetched head with its merge base with a commit.
func (o *opening) subject(ctx context.Context, base api.Revision) (api.Subject, error) {
	subject, err := api.GitOpen.Call(ctx, o.git, api.OpenParams{Repo: o.repo, Range: base.Commit + "...refs/remotes/" + o.headLabel()})
	subject.Base.Label, subject.Head.Label = cmp.Or(base.Label, gitid.Short(subject.Base.Commit)), o.headLabel()
	return subject, err
}

// describe asks the forge about the change. If that fails, it returns what is remembered, which may be nothing.
func (o *opening) describe(ctx context.Context) (proposal remote.Proposal, err error) {
	_ = o.progress(api.Progress{Phase: "Asking " + o.at.Host()}) // a client that has gone cancels ctx
	proposal, err = reach(o.Service, o.at.System, o.at.Origin, func(a remote.Adapter) (remote.Proposal, error) { return a.Describe(ctx, o.at) })
	o.note(func(tx record.Tx) {
		d := tx.Destination(o.at.String())
		if err != nil {
			proposal = *cmp.Or(d.Proposal, &remote.Proposal{})
			return
		}
		if d.NeedsToken || d.Proposal != nil && d.Proposal.Head != proposal.Head {
			// The threads' lines and the checks are for another head, or were never read.
			o.desk(o.at, func(d *desk) { d.asked = true })
		}
		if d.Fetched.IsZero() {
			d.Proposal = &proposal
			tx.PutDestination(d)
		}
	})
	return proposal, err
}

// fetch brings the head and the base. If the forge has not said what the base is, guessed says why.
func (o *opening) fetch(ctx context.Context) (base api.Revision, guessed, err error) {
	proposal, guessed := o.describe(ctx)
	wanted := []api.WantedRef{{From: o.at.Ref("head"), To: o.at.Tracking()}, {From: "HEAD"}, {From: o.at.Ref("merge")}}
	if proposal.Base.Commit != "" {
		// The branch has moved on, and holds the head once that is merged. The commit is what the forge compared.
		wanted[1].From, wanted[2].From = "refs/heads/"+proposal.Base.Label, proposal.Base.Commit
	}
	refs, err := api.GitFetchRefs.Call(ctx, o.git, api.FetchRefsParams{Repo: o.repo, Remote: o.remote, Refs: wanted, Access: o.access}, o.progress)
	if err != nil {
		return base, nil, err
	}
	head, branch, third := refs[0].Commit, api.Revision{Label: refs[1].Label, Commit: refs[1].Commit}, refs[2].Commit
	switch {
	case head == "":
		return base, nil, wire.Errorf(wire.NotFound, "%s has no %s %d; check the number", o.at.Path, o.at.Noun, o.at.Number)
	case third != "" && proposal.Base.Commit != "":
		return api.Revision{Label: branch.Label, Commit: third}, nil, nil
	case third != "":
		base, err = o.baseOfTrial(ctx, third, branch)
		return base, nil, err
	case branch.Commit == "":
		return base, nil, wire.Errorf(wire.NotFound, "the base of %s is gone; run cb open %s --base REV", o.at.Destination().Short, o.headLabel())
	}
	branch.Commit, err = o.beforeMerge(ctx, branch.Commit, head)
	return branch, cmp.Or(guessed, errors.New("the commit that "+o.at.Name+" names is gone")), err
}

// baseOfTrial returns the first parent of the merge that a forge makes to try an open change out. It is labelled as the
// default branch only if it is on that.
func (o *opening) baseOfTrial(ctx context.Context, merge string, trunk api.Revision) (api.Revision, error) {
	trial, err := api.GitOpen.Call(ctx, o.git, api.OpenParams{Repo: o.repo, Range: merge})
	base := api.Revision{Commit: trial.Base.Commit}
	if o.holds(ctx, trunk.Commit, base.Commit) {
		base.Label = trunk.Label
	}
	return base, err
}

func (o *opening) holds(ctx context.Context, tip, commit string) bool {
	fork, err := api.GitMergeBase.Call(ctx, o.git, api.RangeParams{Repo: o.repo, Base: tip, Head: commit})
	return err == nil && fork.Commit == commit
}

// beforeMerge returns where a branch stood before it took a head in, or its tip if it has not.
func (o *opening) beforeMerge(ctx context.Context, tip, head string) (before string, err error) {
	if !o.holds(ctx, tip, head) {
		return tip, nil
	}
	before = head + "^" // all that can be said of a fast-forward
	_, err = api.GitLog.Call(ctx, o.git, api.LogParams{RevParams: api.RevParams{Repo: o.repo, Rev: tip}, Not: head}, func(c api.Commit) error {
		if slices.Index(c.Parents, head) > 0 {
			before = c.Parents[0]
		}
		return nil
	})
	return before, err
}
