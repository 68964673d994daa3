package exchange

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/lib/api"
	"code-browser/lib/forge"
	"code-browser/lib/wire"
)

// changeKey names what is attached. Like consent, that also goes by the repository's location and not by its root,
// which a stranger's repository can share.
func changeKey(subject api.Subject) string {
	return cmp.Or(fold.ChangeKey(subject), "commit:"+subject.Head.Commit)
}

// attached returns a subject's destination, and whether it has one.
func (s *Service) attached(ctx context.Context, subject api.Subject) (at forge.Address, ok bool, err error) {
	if subject.Browsing() {
		return at, false, nil
	}
	var row record.Attachment
	if err := s.read(func(tx record.Tx) { row, ok = tx.Attachment(subject.Repo.Location, changeKey(subject)) }); err != nil {
		return at, false, err
	} else if ok {
		at, ok = forge.Parse(row.Destination)
		return at, ok, nil
	}
	// A head that is called origin/pull/12 says where it came from, even to a store that has been restored.
	system, name, number, ok := forge.ParseLabel(subject.Head.Label)
	if !ok {
		return at, false, nil
	}
	homes, err := s.homes(ctx, subject.Repo.Location, system)
	if i := slices.IndexFunc(homes, func(h home) bool { return h.remote == name }); i >= 0 {
		return forge.Address{Project: homes[i].Project, Number: number}, true, nil
	}
	return at, false, err
}

// destination is attached for a method that needs one.
func (s *Service) destination(ctx context.Context, subject api.Subject) (forge.Address, error) {
	at, ok, err := s.attached(ctx, subject)
	if err == nil && !ok {
		err = wire.Errorf(wire.NotFound, "%s has no pull request; cb review attach finds one, and cb review show prints the review", subject.Head.Label)
	}
	return at, err
}

// A home is a remote that could be a project on a forge.
type home struct {
	forge.Project
	remote string
}

// homes lists a repository's, the one that most likely takes its changes first.
func (s *Service) homes(ctx context.Context, repo api.Path, system *forge.System) (homes []home, err error) {
	remotes, _, err := api.GitRemotes.Collect(ctx, s.git, api.RepoParams{Repo: repo})
	for _, r := range remotes {
		if project, ok := system.ProjectAt(r.URL); ok {
			homes = append(homes, home{project, r.Name})
		}
	}
	rank := func(h home) int { return slices.Index([]string{"origin", "upstream"}, h.remote) }
	slices.SortStableFunc(homes, func(a, b home) int { return rank(b) - rank(a) })
	return homes, err
}

// resolve reads an address. A bare number is one of the repository's.
func (s *Service) resolve(ctx context.Context, repo api.Path, address string) (forge.Address, error) {
	if at, ok := forge.Parse(address); ok {
		return at, nil
	}
	system, number, ok := forge.ParseShort(address)
	if !ok {
		// It is not repeated, as it may hold a password.
		return forge.Address{}, wire.Errorf(wire.Invalid, "that is no change's address; give one like https://github.com/OWNER/REPO/pull/12, or #12")
	}
	homes, err := s.homes(ctx, repo, system)
	if len(homes) == 0 {
		return forge.Address{}, cmp.Or(err,
			wire.Errorf(wire.NotFound, "no remote of this repository could be on %s; give the %s's URL", system.Name, system.Noun))
	}
	return forge.Address{Project: homes[0].Project, Number: number}, nil
}

// Attach implements api.StoreAttach. It asks nothing of the forge.
func (s *Service) Attach(ctx context.Context, p api.AttachParams) (to api.Destination, err error) {
	if p.Subject.Browsing() {
		return to, wire.Errorf(wire.Invalid, "nothing is being compared, and only a change can be attached; name a base")
	}
	if p.Address != "" {
		at, err := s.resolve(ctx, p.Subject.Repo.Location, p.Address)
		if err != nil {
			return to, err
		}
		to = at.Destination()
	}
	return to, s.update(func(tx record.Tx) {
		tx.PutAttachment(p.Subject.Repo.Location, changeKey(p.Subject), record.Attachment{Destination: to.URL})
	})
}
