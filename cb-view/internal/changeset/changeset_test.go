package changeset

import (
	"slices"
	"testing"

	"code-browser/lib/api"
)

func TestOrderCountsAndSteps(t *testing.T) {
	set := New([]api.Change{
		{Path: "a", Status: api.Deleted, Stat: &api.Stat{Deleted: 2}}, // a file that a folder replaced
		{Path: "a/x", Status: api.Added, Stat: &api.Stat{Added: 3}},
		{Path: "z/y", Status: api.Modified, Stat: &api.Stat{Added: 1}},
	}, []api.Path{"a/x", "b", "m/same", "z/y"})
	var order []api.Path
	for _, n := range set.Files {
		order = append(order, n.Path)
	}
	if !slices.Equal(order, []api.Path{"a/x", "m/same", "z/y", "a", "b"}) || set.Root.Added != 4 || set.Find("a/").Deleted != 0 {
		t.Errorf("the files are %q, with %d lines added", order, set.Root.Added)
	}
	for _, step := range []struct {
		from  api.Path
		steps int
		want  api.Path
	}{{"a/x", 1, "z/y"}, {"m/same", 1, "z/y"}, {"m/same", -1, "a/x"}, {"a/x", 9, "a"}, {"b", -9, "a/x"}, {"a", 1, "none"}} {
		if got := set.Step(step.from, step.steps); got != set.Find(step.want) {
			t.Errorf("%+v gives %+v", step, got)
		}
	}
}
