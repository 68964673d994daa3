package server_test

import (
	"bytes"
	"context"
	"net"
	"strings"
	"testing"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// lend stands in for cb-vm, with one lease whose token is "mine". The tests in e2e use the real one.
func (w *world) lend(runs ...api.RunRecord) (stop func()) {
	listener, err := net.Listen("unix", w.profile.Socket(api.ServiceVM))
	w.check(err)
	var server wire.Server
	api.VMRun.Handle(&server, func(_ context.Context, p api.VMRunParams) (api.RunRecord, error) {
		for _, run := range runs {
			if p.Token == "mine" && run.ID == p.Run {
				return run, nil
			}
		}
		return api.RunRecord{}, wire.Errorf(wire.NotFound, "the lease has no such run")
	})
	go func() { _ = server.Serve(w.Context(), listener) }()
	return func() { listener.Close() }
}

func (w *window) ran(id, output string) api.RunRecord {
	return api.RunRecord{Output: []byte(output), OutputBytes: int64(len(output)), Run: api.Run{
		ID: id, Argv: []string{"go", "test", "-run", "A B"}, Status: api.RunRan, ExitCode: 1, Started: time.Unix(1e9, 0).UTC(), DurationMS: 1500,
		Repo: w.subject.Repo.Location, Commit: w.subject.Head.Commit, Provider: "qemu", Isolation: api.IsolationVM, EgressMode: "enforce",
		Hosts: []api.RunHost{{Host: "mod.test", Port: 443, Verdict: egress.Allowed}},
	}}
}

func (w *window) citing(run string) api.CiteParams {
	return api.CiteParams{Write: w.write(), Token: "mine", Run: run}
}

func TestACitedRunIsKeptWholeThroughMovesAndBackups(t *testing.T) {
	world := newWorld(t)
	first := world.open()
	second := world.file("c.txt", "c\n").commit().open()
	long := first.ran("long", strings.Repeat("\xff\x00line\n", api.MaxRunOutput/7)+"\x1b[31mFAIL\x1b[m\n")
	stop := world.lend(long, second.ran("silent", ""))
	cite := first.citing("long")
	id := call(first, api.StoreCite, cite).ID
	refused(first, api.StoreCite, first.citing("long"), wire.Conflict, "already")
	from := first.look().Draft.ID
	call(second, api.StoreCite, second.citing("silent"))
	call(second, api.StoreCite, second.citing("long"))
	stop()
	first.is(id, call(first, api.StoreCite, cite).ID)

	second.look()
	call(second, api.StoreMove, api.MoveParams{Write: second.write(), From: from})
	backup := call(second, api.StoreBackup, wire.None{})
	call(second, api.StoreUncite, api.UnciteParams{Write: second.write(), Citation: id})
	second.is("1", second.look().Draft.Counts.Runs)
	call(second, api.StoreRestore, api.RestoreParams{Backup: backup.Path})

	cited := second.look().Citations
	if len(cited) != 2 || cited[0].ID != id || !cited[0].TailCut || !strings.HasSuffix(cited[0].Tail, "line\nFAIL\n") || cited[1].TailCut {
		t.Fatalf("got %+v", cited)
	}
	kept := call(second, api.StoreCitation, api.CitationParams{Citation: id})
	if !bytes.Equal(kept.Output, long.Output) || kept.Commit != first.subject.Head.Commit {
		t.Errorf("got %d bytes at %s", len(kept.Output), kept.Commit)
	}
	second.submit()
	refused(second, api.StoreUncite, api.UnciteParams{Write: second.write(), Citation: id}, wire.Conflict, "submitted")
	second.is("2", len(second.look().Citations))
}

func TestOnlyTheLeasesOwnRunsOfThisRepositoryAreCited(t *testing.T) {
	world := newWorld(t)
	w, fork := world.open(), world.clone("fork").open("origin/main..fix")
	unstarted := w.ran("unstarted", "")
	unstarted.Status = api.RunNotRun
	world.lend(w.ran("here", "ok"), fork.ran("there", "ok"), unstarted)
	refused(w, api.StoreCite, w.citing("there"), wire.Denied, "another repository")
	refused(w, api.StoreCite, w.citing("unstarted"), wire.Invalid, "has run")
	refused(w, api.StoreCite, api.CiteParams{Write: w.write(), Token: "theirs", Run: "here"}, wire.NotFound, "no such run")
	w.is("true", w.look().Draft == nil)

	// A citation alone keeps a draft, and one that another window has not seen stops it from submitting.
	other := world.open()
	other.look()
	id := call(w, api.StoreCite, w.citing("here")).ID
	refused(other, api.StoreSubmit, other.approving(), wire.Conflict, "changed")
	w.view(true, "a.txt")
	w.view(false, "a.txt")
	audit := world.open("main")
	refused(audit, api.StoreUncite, api.UnciteParams{Write: audit.write(), Citation: id}, wire.NotFound, "no citation")
	call(w, api.StoreUncite, api.UnciteParams{Write: w.write(), Citation: id})
	w.is("true", w.look().Draft == nil)
}
