package review

import (
	"cmp"
	"context"
	"slices"

	"code-browser/cb-store/internal/fold"
	"code-browser/cb-store/internal/source"
	"code-browser/lib/api"
)

// A cover is what some marks say about a subject's files.
type cover struct {
	viewed, stale []api.Path
	carried       []api.Carried
}

// covered asks git only about files that have no mark that was made on this very subject.
func (s *Service) covered(ctx context.Context, subject api.Subject, marks []fold.Mark) (c cover, err error) {
	now := map[api.Path]fold.Sides{}
	for _, m := range marks {
		if m.Base == subject.Base.Commit && m.Head == subject.Head.Commit {
			now[m.Path] = m.Sides
		}
	}
	var unknown []api.Path
	for _, m := range marks {
		if _, known := now[m.Path]; !known {
			unknown = append(unknown, m.Path)
		}
	}
	changes, err := s.git.Changes(ctx, subject.Range(), unknown)
	if err != nil {
		return c, err
	}
	for path, change := range changes {
		if change.Path == path {
			now[path] = fold.SidesOf(change)
		}
	}
	c.viewed, c.stale = fold.Coverage(marks, now)
	if subject.Browsing() {
		return c, nil
	}
	return c, s.carry(ctx, subject, marks, now, &c)
}

// carry keeps the marks of the files that only upstream has changed since they were viewed.
func (s *Service) carry(ctx context.Context, subject api.Subject, marks []fold.Mark, now map[api.Path]fold.Sides, c *cover) error {
	marked, failed := map[api.Path]bool{}, map[string]bool{}
	for _, m := range marks {
		newest := !marked[m.Path]
		marked[m.Path] = true
		_, exists := now[m.Path]
		_, stale := slices.BinarySearch(c.stale, m.Path)
		if !newest || !m.Viewed || exists && !stale || m.Base == subject.Base.Commit || m.Base == m.Head || failed[m.Head] {
			continue
		}
		since, err := s.git.Since(ctx, subject.Range(), m.Base, m.Head)
		if err != nil { // the marks stay stale, which only shows more
			failed[m.Head] = true
			continue
		}
		path := cmp.Or(since.Renamed[m.Path], m.Path)
		if !exists {
			file, err := s.git.File(ctx, subject.Range(), path)
			if err != nil && !source.Gone(err) {
				return err
			}
			exists = file.Path == path && !marked[path]
		}
		if exists && !since.Touched[path] {
			c.carried = append(c.carried, api.Carried{Path: path, From: m.Head})
		}
	}
	slices.SortFunc(c.carried, func(a, b api.Carried) int { return cmp.Compare(a.Path, b.Path) })
	for _, file := range c.carried {
		if i, stale := slices.BinarySearch(c.stale, file.Path); stale {
			c.stale = slices.Delete(c.stale, i, i+1)
		}
		c.viewed = append(c.viewed, file.Path)
	}
	slices.Sort(c.viewed)
	c.viewed = slices.Compact(c.viewed)
	return ctx.Err()
}
