package fold

import (
	"cmp"
	"slices"
	"strings"

	"code-browser/lib/api"
)

// ChangeKey names a change in a way that outlasts amending and rebasing, or is empty if nothing does. The subject's
// head must be labelled with its branch rather than with HEAD.
func ChangeKey(s api.Subject) string {
	label, _ := s.Head.Uncommitted() // work on a branch becomes that branch's next commit
	label = strings.TrimPrefix(strings.TrimPrefix(label, "refs/"), "heads/")
	switch {
	case label == "HEAD" || label == "@" || strings.ContainsAny(label, "~^:") || strings.Contains(label, "@{"):
		return ""
	case label == "" || len(label) >= minAbbreviation && strings.HasPrefix(s.Head.Commit, strings.ToLower(label)):
		return ""
	// The default branch carries one change after another. Only an amend leaves the base as it was.
	case !s.Browsing() && (label == s.Repo.DefaultBranch || label == strings.TrimPrefix(s.Repo.DefaultBranch, "origin/")):
		return "ref:" + label + " onto:" + s.Base.Commit
	}
	return "ref:" + label
}

// minAbbreviation is the fewest digits that git takes for a commit id.
const minAbbreviation = 4

// A Round is a review and the key of its change.
type Round struct {
	api.Review
	Key string
}

// Timelines groups reviews that supersede each other or have the same key. A key never joins an audit to a change.
func Timelines(rounds []Round) []api.Timeline {
	type label struct {
		id, key string
		audit   bool
	}
	parent := map[label]label{}
	find := func(l label) label {
		top := l
		for up, ok := parent[top]; ok; up, ok = parent[top] {
			top = up
		}
		for l != top {
			l, parent[l] = parent[l], top
		}
		return top
	}
	join := func(a, b label) {
		if a, b = find(a), find(b); a != b {
			parent[a] = b
		}
	}
	for _, r := range rounds {
		if r.Supersedes != "" {
			join(label{id: r.ID}, label{id: r.Supersedes})
		}
		if r.Key != "" {
			join(label{id: r.ID}, label{key: r.Key, audit: r.Audit()})
		}
	}

	rounds = slices.SortedFunc(slices.Values(rounds), func(a, b Round) int { return cmp.Compare(b.Rev, a.Rev) })
	var timelines []api.Timeline
	index := map[label]int{}
	for _, r := range rounds {
		top := find(label{id: r.ID})
		if _, ok := index[top]; !ok {
			index[top], timelines = len(timelines), append(timelines, api.Timeline{})
		}
		timelines[index[top]].Reviews = append(timelines[index[top]].Reviews, r.Review)
	}
	for _, t := range timelines {
		slices.SortStableFunc(t.Reviews, func(a, b api.Review) int { return b.Created.Compare(a.Created) })
	}
	return timelines
}
