package e2e

import (
	"testing"

	"code-browser/e2e/served"
)

func TestAWindowSaysThatDevcontainersNeedAVM(t *testing.T) {
	t.Parallel()
	repo := shop(t)
	w := sandboxHome(t, byHand).Open(repo).WaitFor("basket.go").Keys("g", "e").WaitFor("sandbox is not ready")
	w.Keys(":").Type("start-devcontainer").Keys("enter").WaitFor("has no devcontainer")

	repo.Write(".devcontainer/devcontainer.json", "{}").Commit("Devcontainer")
	runIn(w.Keys("R").WaitFor("now at"), "true").WaitFor("exit 0", "not in the devcontainer")
	w.Keys("g", "x").WaitMatch(`devcontainer +unavailable\n.*devcontainers need a VM`)
	w.Keys("esc", "g", "e").WaitFor("devcontainers need a VM, and this is a namespace sandbox")
}

func TestAWindowShowsARemoteSandboxsConnection(t *testing.T) {
	t.Parallel()
	server, home := served.New(t).Start(), sandboxHome(t, byHand)
	server.User("reviewer").Join(home)
	home.Output("cb", "config", "set", "sandbox.provider", "remote")
	w := runIn(home.Open(siteRepo(t)).WaitFor("basket.go"), "echo kept >mark").WaitMatch(`exit 0 .* remote`).WaitFor("remote shared kernel")

	plug := server.Unplug()
	w.WaitFor("remote reconnecting", "the connection to the server was lost").Keys("g", "x").WaitFor("Reconnecting")
	plug()
	w.WaitFor("can be reached again", "Ready", "remote shared kernel")
	runIn(w, "cat mark; web/site :3000").WaitFor("│ kept", "serving on 3000").Keys("g", "y").WaitFor("Copied http://3000-")
	wantText(t, visit(t, w.Screen().Clipboard), "port 3000 at /")

	server.Kill()
	server.Start()
	w.WaitFor("remote sandbox lost", "the next command gets a new sandbox").WaitGone(":3000  remote")
}
