package review

import (
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/record"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
)

const (
	// maxRounds is how many of a change's latest reviews lend their viewed marks and are offered for moving.
	maxRounds = 100
	// maxWitnesses is how many of a root's latest reviews are tried when the root itself may be missing from a clone.
	maxWitnesses = 8
)

// An identity says which repository and which change a subject belongs to.
type identity struct {
	home record.Home
	key  string
	// roots are those under which this repository has reviews with that key.
	roots []string
}

// identify is for a subject that is about to get a draft, so it also makes sure that its commits exist.
func (s *Service) identify(ctx context.Context, subject api.Subject) (*identity, error) {
	roots, err := s.git.Roots(ctx, subject.Repo.Location, subject.Head.Commit)
	if err != nil {
		return nil, err
	}
	if roots.Root == "" {
		return nil, invalid("%s has no commits, so there is nothing to review; commit something first", subject.Head.Label)
	}
	if _, err := s.git.Browse(ctx, subject.Repo.Location, subject.Base.Commit); err != nil {
		return nil, err
	}
	self := &identity{home: record.Home{Root: roots.Root, Shallow: roots.Shallow, Location: subject.Repo.Location}}
	if self.key, err = s.changeKey(ctx, subject); err == nil {
		self.roots, err = s.rootsOfChange(ctx, subject, self.key)
	}
	return self, err
}

func (s *Service) changeKey(ctx context.Context, subject api.Subject) (string, error) {
	if label := subject.Head.Label; label == "HEAD" || label == "@" {
		current, err := s.git.Browse(ctx, subject.Repo.Location, "")
		if err != nil && !source.Gone(err) {
			return "", err
		}
		if current.Head.Commit == subject.Head.Commit {
			subject.Head = current.Head
		}
	}
	return fold.ChangeKey(subject), nil
}

// rootsOfChange returns the roots under which a subject's repository has reviews with a key.
func (s *Service) rootsOfChange(ctx context.Context, subject api.Subject, key string) ([]string, error) {
	if key == "" {
		return nil, nil
	}
	var homes []record.Home
	if err := s.read(func(tx record.Tx) { homes = tx.HomesOf(key) }); err != nil {
		return nil, err
	}
	// Every repository has a main. Where many have this key, one walk rules most of them out.
	if len(homes) > maxWitnesses && !subject.Repo.Shallow {
		roots, err := s.git.Roots(ctx, subject.Repo.Location, subject.Head.Commit)
		if err != nil && !source.Gone(err) {
			return nil, err
		}
		homes = slices.DeleteFunc(homes, func(h record.Home) bool {
			return !h.Shallow && h.Location != subject.Repo.Location && !slices.Contains(roots.Roots, h.Root)
		})
	}
	return s.rootsOf(ctx, subject.Repo, homes)
}

// rootsOf returns the roots of those homes that are a repository's.
func (s *Service) rootsOf(ctx context.Context, repo api.Repository, homes []record.Home) (roots []string, err error) {
	for _, home := range homes {
		if slices.Contains(roots, home.Root) {
			continue
		}
		owns, err := s.owns(ctx, repo, home)
		if err != nil {
			return nil, err
		} else if owns {
			roots = append(roots, home.Root)
		}
	}
	return roots, nil
}

// owns decides whether the reviews with a home are a repository's: they are if it holds their root commit. That takes
// no walk, allows a repository several roots, and stays true when a shallow clone is deepened.
//
// A root can be absent by right: from a shallow clone, or because it was itself the commit under review and has been
// amended. Then the repository must be where the reviews were written, or hold a commit that they are about.
func (s *Service) owns(ctx context.Context, repo api.Repository, home record.Home) (bool, error) {
	if held, err := s.git.Holds(ctx, repo.Location, home.Root); held || err != nil {
		return held, err
	}
	here, cutOff := home.Location == repo.Location, home.Shallow || repo.Shallow
	if !here && !cutOff {
		return false, nil
	}
	var witnesses []record.Review
	if err := s.read(func(tx record.Tx) { witnesses = tx.Newest(home.Root, maxWitnesses) }); err != nil {
		return false, err
	}
	if here {
		return cutOff || slices.ContainsFunc(witnesses, func(r record.Review) bool { return r.Head.Commit == r.Root }), nil
	}
	for _, r := range witnesses {
		for _, side := range []api.Revision{r.Head, r.Base} {
			if isEmptyTree(side.Commit) {
				continue
			}
			if held, err := s.git.Holds(ctx, repo.Location, side.Commit); held || err != nil {
				return held, err
			}
		}
	}
	return false, nil
}

// isEmptyTree reports whether an id is the base of a root commit, which every repository has.
func isEmptyTree(id string) bool {
	return id == "4b825dc642cb6eb9a060e54bf8d69288fbee4904" || id == "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
}
