package fold

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/lib/api"
)

func TestThread(t *testing.T) {
	say := func(id, author string) Entry {
		return Entry{ID: id, Kind: Comment, Author: author, Posted: time.Unix(1, 0), Content: api.Content{Body: id}}
	}
	act := func(kind Kind, target string) Entry {
		return Entry{Kind: kind, Target: target, Posted: time.Unix(1, 0), Content: api.Content{Body: "new"}}
	}
	for _, c := range []struct {
		name    string
		entries []Entry
		want    string
	}{
		{"my own", []Entry{say("a", "me")}, "open a"},
		{"answered", []Entry{say("a", "me"), say("b", "you")}, "open a b needs-reply"},
		{"answered back", []Entry{say("a", "me"), say("b", "you"), say("c", "me")}, "open a b c"},
		{"not my thread", []Entry{say("a", "you"), say("b", "them")}, "open a b"},
		{"resolved", []Entry{say("a", "me"), say("b", "you"), act(Resolve, "")}, "resolved a b"},
		{"reopened", []Entry{say("a", "me"), say("b", "you"), act(Resolve, ""), act(Reopen, "")}, "open a b needs-reply"},
		{"the answer withdrawn", []Entry{say("a", "me"), say("b", "you"), act(Retract, "b")}, "open a (retracted)"},
		{"edited", []Entry{say("a", "me"), act(Edit, "a")}, "open new(edited)"},
		{"no edit undoes a retraction", []Entry{say("a", "me"), act(Retract, "a"), act(Edit, "a")}, "open (retracted)"},
		{"a pending flag", []Entry{say("a", "me"), {Kind: Flag, Flag: api.FlagNit}}, "open a nit pending"},
		{"a kind from a later format", []Entry{say("a", "me"), act("cite", "a")}, "open a"},
	} {
		thread := Thread(api.Thread{}, c.entries, "me")
		word := func(holds bool, word string) string { return map[bool]string{true: word}[holds] }
		words := []string{string(thread.State)}
		for _, comment := range thread.Comments {
			words = append(words, comment.Body+word(comment.Edited, "(edited)")+word(comment.Retracted, "(retracted)"))
		}
		words = append(words, string(thread.Flag), word(thread.NeedsReply, "needs-reply"), word(thread.Pending, "pending"))
		if got := strings.Join(strings.Fields(strings.Join(words, " ")), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestCoverage(t *testing.T) {
	now := Sides{api.ModeFile, api.ModeFile, "old", "new"}
	tick := func(s Sides) Mark { return Mark{Path: "a", Viewed: true, Sides: s} }
	earlier := Sides{api.ModeFile, api.ModeFile, "old", "earlier"}
	for _, c := range []struct {
		name  string
		marks []Mark
		want  string
	}{
		{"viewed", []Mark{tick(now)}, "[a] []"},
		{"edited since", []Mark{tick(earlier)}, "[] [a]"},
		{"its base changed", []Mark{tick(Sides{api.ModeFile, api.ModeFile, "older", "new"})}, "[] [a]"},
		{"its mode changed", []Mark{tick(Sides{api.ModeFile, api.ModeExecutable, "old", "new"})}, "[] [a]"},
		{"changed back", []Mark{tick(earlier), tick(now)}, "[a] []"},
		{"taken back", []Mark{{Path: "a", Sides: now}, tick(now)}, "[] []"},
		{"taken back, then edited", []Mark{{Path: "a", Sides: earlier}, tick(earlier)}, "[] []"},
		{"gone", []Mark{{Path: "b", Viewed: true, Sides: now}}, "[] []"},
	} {
		if got := fmt.Sprint(Coverage(c.marks, map[api.Path]Sides{"a": now})); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func TestChangeKey(t *testing.T) {
	for _, c := range []struct{ label, base, want string }{
		{"fix", "b", "ref:fix"},
		{"refs/heads/fix", "b", "ref:fix"},
		{"origin/fix", "b", "ref:origin/fix"},
		{"c0ffee12", "b", ""},
		{"c0f", "b", "ref:c0f"},
		{"HEAD", "b", ""},
		{"fix~2", "b", ""},
		{"fix@{1}", "b", ""},
		{"main", "b", "ref:main onto:b"},
		{"main", "c0ffee1234", "ref:main"},
	} {
		subject := api.Subject{
			Repo: api.Repository{DefaultBranch: "origin/main"},
			Base: api.Revision{Commit: c.base}, Head: api.Revision{Label: c.label, Commit: "c0ffee1234"},
		}
		if got := ChangeKey(subject); got != c.want {
			t.Errorf("%s: got %q, want %q", c.label, got, c.want)
		}
	}
}

func TestTimelines(t *testing.T) {
	var rounds []Round
	add := func(id, key, supersedes, base string) {
		n := int64(len(rounds))
		rounds = append(rounds, Round{Key: key, Review: api.Review{
			ID: id, Rev: n, Created: time.Unix(n, 0), Supersedes: supersedes, Base: api.Revision{Commit: base}, Head: api.Revision{Commit: "h"},
		}})
	}
	add("a", "fix", "", "b")
	add("b", "", "", "b")
	add("c", "", "", "b")
	add("d", "fix", "", "h")
	add("e", "fix", "", "b")
	add("f", "renamed", "e", "b")
	add("g", "renamed", "", "b")
	var got []string
	for _, timeline := range Timelines(rounds) {
		var ids []string
		for _, r := range timeline.Reviews {
			ids = append(ids, r.ID)
		}
		got = append(got, strings.Join(ids, ""))
	}
	if want := []string{"gfea", "d", "c", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
