//go:build linux

package server

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

func TestASandboxsLife(t *testing.T) {
	u := start(t)
	u.upload("tree", "dir/deep/b.txt", "", "dir/", "", "dir/a.txt", "uploaded\n") // directories may come late, or never
	created := u.ask("POST", "/v1/sandboxes", `{"name":"one","workspace":"tree","env":["A=b"],"limits":{"memoryMiB":256}}`)
	s, err := u.Client.Get(t.Context(), "one")
	u.must(err)
	u.equal("creating", fmt.Sprint(created.status, created.header.Get("Location")), "201/v1/sandboxes/"+s.ID)
	u.contains("the log", u.server.Log(), "sandbox="+s.ID+" token=alice")
	u.equal("what it is", fmt.Sprint(s.Mode, " ", s.Isolation, s.Limits, s.TTLSeconds), "sandbox namespace{256 4 2048 20} 3600")
	u.equal("a command that waits for the boot", u.sh("one", "echo $A >>dir/a.txt; cat dir/a.txt"), "uploaded\nb\n")
	other := u.create(rest.CreateSandbox{Workspace: "tree"})
	u.equal("another from the layer", u.sh(other, "cat dir/a.txt"), "uploaded\n")
	_, err = u.Client.Create(t.Context(), rest.CreateSandbox{Name: "one"})
	u.refused("the same name", err, rest.Conflict, "is taken")

	ended := u.hold("one")
	u.equal("stopping", fmt.Sprint(u.ask("PATCH", "/v1/sandboxes/one", `{"desiredState":"stopped"}`).status), "202")
	u.equal("its command", ended(), "cancelled the sandbox is gone: it was stopped <nil>")
	u.equal("then", u.settled("one"), "stopped: it was stopped")
	_, err = u.Client.Exec(t.Context(), "one", script("true"), wire.Streams{})
	u.refused("a later command", err, rest.Conflict, "is stopped")
	_, err = u.Client.SetState(t.Context(), "one", rest.Running)
	u.refused("starting it again", err, rest.Conflict, "its disk went")

	for _, id := range []string{s.ID, other, other} {
		u.equal("destroying", u.set(id, rest.Destroyed), "destroyed: it was destroyed")
	}
	u.equal("the list", u.ask("GET", "/v1/sandboxes", "").body, `{"data":[]}`+"\n")
	u.nothingLeft()
	u.equal("the name again, with an empty workspace", u.sh(u.create(rest.CreateSandbox{Name: "one", Template: rest.DefaultBase}), "touch new; ls -A"), "new\n")
}

func TestATTLRunsOutUnlessItIsPutOff(t *testing.T) {
	u := start(t)
	kept, lost := u.create(rest.CreateSandbox{TTLSeconds: 600}), u.create(rest.CreateSandbox{})
	before, err := u.Client.Get(t.Context(), kept)
	u.must(err)
	after, err := rest.Do[rest.Sandbox](t.Context(), u.Client, http.MethodPatch, rest.SandboxPath(kept), rest.ChangeSandbox{TTLSeconds: 1200})
	if err != nil || after.Expires.Sub(before.Expires).Seconds() < 600 {
		t.Errorf("it expired at %s, and now at %s: %v", before.Expires, after.Expires, err)
	}
	ended := u.hold(lost)
	u.ask("PATCH", "/v1/sandboxes/"+lost, `{"ttlSeconds":1}`)
	u.contains("a command does not keep it", ended(), "its TTL of 1s ran out")
	u.equal("one", u.settled(lost), "destroyed: its TTL of 1s ran out")
	u.equal("the other", u.settled(kept), "running: ")
}

func TestAFullHostRefusesRatherThanQueues(t *testing.T) {
	alice := start(t, "--max-machines", "3", "--max-token-machines", "2", "--max-memory-mib", "1000")
	bob := join(t, alice.server, "bob")
	small := rest.CreateSandbox{Limits: rest.Limits{MemoryMiB: 200}}
	statuses := make([]int, 8)
	var asking sync.WaitGroup
	for i := range statuses {
		asking.Go(func() { statuses[i] = alice.ask("POST", "/v1/sandboxes", `{"limits":{"memoryMiB":200}}`).status })
	}
	asking.Wait()
	slices.Sort(statuses)
	alice.equal("eight at once", fmt.Sprint(statuses), "[201 201 422 422 422 422 422 422]")

	_, err := bob.Client.Create(t.Context(), rest.CreateSandbox{Limits: rest.Limits{MemoryMiB: 601}})
	bob.refused("too much memory", err, rest.Full, "600 MiB of memory to spare")
	last := bob.create(small)
	_, err = bob.Client.Create(t.Context(), small)
	bob.refused("one too many", err, rest.Full, "the host is full, with 3 machines")
	bob.set(last, rest.Stopped)
	bob.create(small)
}

func TestDestroyingWhileStartingLeavesNothing(t *testing.T) {
	u := start(t)
	var asking sync.WaitGroup
	for range 10 {
		asking.Go(func() {
			s, err := u.Client.Create(t.Context(), rest.CreateSandbox{})
			if err == nil {
				_, err = u.Client.SetState(t.Context(), s.ID, rest.Destroyed)
			}
			if err == nil {
				s, err = u.Client.Await(t.Context(), s.ID)
			}
			if err != nil || s.State != rest.Destroyed {
				t.Errorf("got %+v, %v", s, err)
			}
		})
	}
	asking.Wait()
	u.nothingLeft()
	u.contains("the room", u.ask("GET", "/v1/host", "").body, `"machines":0,`)
}

func TestARestartIsReconciled(t *testing.T) {
	for name, end := range map[string]func(user){"killed": func(u user) { u.server.Kill() }, "stopped": func(u user) { u.server.Stop() }} {
		t.Run(name, func(t *testing.T) {
			u := start(t, "--max-machines", "2")
			u.upload("tree", "a.txt", "kept")
			stopped, destroyed := u.create(rest.CreateSandbox{}), u.create(rest.CreateSandbox{})
			u.set(stopped, rest.Stopped)
			u.set(destroyed, rest.Destroyed)
			running := u.create(rest.CreateSandbox{Name: "running"})
			u.sh(running, "mkdir -p locked/in; chmod 0 locked")
			ended, machines := u.hold(running), u.server.Machines()

			end(u)
			if got := ended(); !strings.Contains(got, "was lost") && !strings.Contains(got, "the server is stopping") {
				t.Errorf("its command ended as %s", got)
			}
			harness.Eventually(t, "the machine to die with the server", func() bool { return !slices.ContainsFunc(machines, harness.Running) })
			u.server.Start()
			u.nothingLeft()
			u.equal("what ran", u.settled("running"), "failed: the server was restarted")
			u.equal("what had stopped", u.settled(stopped), "stopped: it was stopped")
			u.equal("what had gone", u.settled(destroyed), "destroyed: it was destroyed")
			u.equal("the room, and the layer", u.sh(u.create(rest.CreateSandbox{Workspace: "tree"}), "cat a.txt"), "kept")
			u.create(rest.CreateSandbox{})
			u.equal("clearing up", u.set(running, rest.Destroyed), "destroyed: it was destroyed")
		})
	}
}

func TestHealthAndMetrics(t *testing.T) {
	u := start(t)
	u.equal("health, with no token", u.ask("GET", "/v1/health", "", "Authorization", "").body, `{"data":{"status":"ok"}}`+"\n")
	u.equal("the description", u.ask("GET", "/v1/openapi.yaml", "", "Authorization", "").body, rest.OpenAPI)
	id := u.create(rest.CreateSandbox{Name: "hidden"})
	u.ask("GET", "/v1/sandboxes/hidden/absent", "")
	metrics := u.ask("GET", "/metrics", "").body
	for _, want := range []string{
		`cb_sandboxes{mode="sandbox",state="running"} 1`, `cb_sandboxes{mode="sandbox",state="failed"} 0`, "cb_machines 1", "cb_machines_max 16",
		"cb_boot_seconds_count 1", `cb_requests_total{route="POST /v1/sandboxes",status="201"} 1`, `cb_requests_total{route="unknown",status="404"} 1`,
	} {
		u.contains("the metrics", metrics, "\n"+want+"\n")
	}
	for _, private := range []string{id, "hidden", "alice"} {
		if strings.Contains(metrics, private) {
			t.Errorf("the metrics name %s", private)
		}
	}
}
