package server_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

var newSample = flag.Int("sample", 0, "write the sample store of format `N` into testdata")

// sampleSubjects makes the commits that the samples are about, and opens the subjects that they review.
func sampleSubjects(world *world) (first, second, third, audit *window) {
	first = world.open()
	second = world.file("a.txt", lines("a", 0, 49)).commit().open()
	return first, second, world.file("b\xe4.txt", "odd\n").commit().open(), world.open("main")
}

func snapshot(windows ...*window) []byte {
	var all []any
	for _, w := range windows {
		state := w.look()
		state.Store = api.StoreHealth{Condition: state.Store.Condition}
		// Each is listed with its own round too, which is all that the first samples know of.
		state.Threads = slices.DeleteFunc(state.Threads, func(t api.Thread) bool { return t.Earlier != nil })
		all = append(all, state, call(w, api.StoreResume, w.subject))
	}
	w := windows[0]
	timelines, _, err := api.StoreList.Collect(w.Context(), w.client, api.ListParams{Repo: api.Path(w.repo), Discarded: true})
	w.check(err)
	encoded, err := json.Marshal(append(all, timelines))
	w.check(err)
	return encoded
}

// writeSample uses every table, and every kind of thread and entry.
func writeSample(world *world) {
	first, second, third, audit := sampleSubjects(world)
	p := first.commenting(api.Anchor{Path: "a.txt", Line: 41, EndLine: 43, Symbol: "f", SymbolKind: "function"}, "**Why** 漢字?")
	p.Suggestion, p.GeneratedBy, p.Flag = new("better"), "some-model", api.FlagBlocker
	thread := call(first, api.StoreComment, p).ID
	regret := first.reply(thread, "regretted")
	first.view(true, "a.txt", "b.txt", "same.txt")
	call(first, api.StoreSummary, first.summing("Round one."))
	first.submit()
	call(first, api.StoreEdit, first.editing(thread, "Reworded."))
	first.retract(regret)
	call(first, api.StoreFlag, api.FlagParams{Write: first.write(), Thread: thread, Flag: api.FlagNit})
	call(first, api.StoreResolve, api.ResolveParams{Write: first.write(), Thread: thread})
	call(first, api.StoreResolve, api.ResolveParams{Write: first.write(), Thread: thread, Reopen: true})
	call(first, api.StorePost, first.write())
	first.author = "somebody else"
	first.reply(thread, "Still to be posted.")

	first.comment("a.txt", 50, "outdated")
	first.comment("a.txt", 30, "moved")
	call(first, api.StoreComment, first.commenting(api.Anchor{Path: "b.txt", Line: 2, Side: api.SideBase}, "base"))
	first.keep(api.Unsent{Key: "k", Purpose: api.ForThread, Anchor: api.Anchor{Path: "a.txt", Line: 9}, Body: "half", Suggestion: new("")})
	call(second, api.StoreMove, api.MoveParams{Write: api.Write{ID: "move", Subject: second.subject, Rev: first.look().Rev}, From: first.look().Draft.ID})
	second.view(false, "b.txt")
	world.lend(first.ran("run", "--- FAIL\n\xff"))
	call(second, api.StoreCite, second.citing("run"))
	call(second, api.StoreSaveResume, api.ResumeParams{Subject: second.subject, Resume: api.Resume{Tabs: []api.Tab{{Path: "a.txt", Side: api.SideHead, Line: 3, Column: 2}}}})
	call(second, api.StoreAttach, api.AttachParams{Subject: second.subject, Address: "http://127.0.0.1:1/acme/shop/pull/7"})
	third.comment("b\xe4.txt", 0, "on a file")
	steps, _ := third.steps()
	third.in(steps[1].Part()).view(true, "a.txt")
	audit.comment("same.txt", 1, "discarded")
	call(audit, api.StoreDiscard, audit.write())

	name := fmt.Sprint("testdata/format-", *newSample)
	stored, err := os.ReadFile(string(call(first, api.StoreBackup, wire.None{}).Path))
	world.check(err)
	world.check(os.WriteFile(name+".sqlite", stored, 0o600))
	world.check(os.WriteFile(name+".json", append(snapshot(first, second, third, audit), '\n'), 0o600))
}

// covers reports whether got has all that want has. A later build may add fields.
func covers(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		got, _ := got.(map[string]any)
		for key := range want {
			if !covers(got[key], want[key]) {
				return false
			}
		}
		return true
	case []any:
		got, _ := got.([]any)
		return slices.EqualFunc(got, want, covers)
	}
	return got == want
}

func TestEveryFormatOpensWhole(t *testing.T) {
	if *newSample > 0 {
		writeSample(newWorld(t))
		return
	}
	migrations, err := filepath.Glob("../database/migrations/*.sql")
	if len(migrations) == 0 {
		t.Fatalf("no migrations: %v", err)
	}
	for n := range migrations {
		name := fmt.Sprint("testdata/format-", n+1)
		t.Run(filepath.Base(name), func(t *testing.T) {
			world := newWorld(t)
			first, second, third, audit := sampleSubjects(world)
			stored, err := os.ReadFile(name + ".sqlite")
			world.check(err)
			world.check(os.MkdirAll(world.profile.Reviews(), 0o700))
			world.check(os.WriteFile(world.storePath(), stored, 0o600))
			expected, err := os.ReadFile(name + ".json")
			world.check(err)
			found := snapshot(first, second, third, audit)
			var got, want any
			world.check(json.Unmarshal(found, &got))
			world.check(json.Unmarshal(expected, &want))
			if !covers(got, want) {
				t.Errorf("got\n%s\nwant\n%s", found, expected)
			}

			// The stored context must still find its lines.
			world.git("reset", "--hard", "main")
			world.file("a.txt", lines("a", -4, 49)).commit().collect(second.subject.Head.Commit)
			w := world.open()
			moved := call(w, api.StoreMove, api.MoveParams{Write: api.Write{ID: "later", Subject: w.subject, Rev: w.look().Rev}, From: second.look().Draft.ID})
			w.is("1 1 1", moved.Exact, moved.Moved, moved.Outdated)
		})
	}
}
