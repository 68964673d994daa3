//go:build linux

package boxes

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// commit adds a file that is too large for git to send in one piece.
const commit = "head -c 1500000 /dev/urandom >big; git add big; git commit -qm More; git rev-parse HEAD"

func (w world) push(branch, commit string) (rest.Pushed, error) {
	return rest.Do[rest.Pushed](w.Context(), w.User.Client, http.MethodPost, rest.SandboxPath("dev", "pushes"), rest.Push{Branch: branch, Commit: commit})
}

func (w world) openPull(pull rest.CreatePull) (rest.Pull, error) {
	return rest.Do[rest.Pull](w.Context(), w.User.Client, http.MethodPost, rest.SandboxPath("dev", "pulls"), pull)
}

func TestABoxUsesOneRepositoryWithATokenThatItNeverHolds(t *testing.T) {
	w := newWorld(t)
	w.Create("dev", "--token-env", "FORGE_TOKEN", "--allow", "other.example")
	w.equal(w.Sh("dev", "cat README"), "private")
	head := w.Sh("dev", commit)
	w.Sh("dev", "git push -q")
	w.equal(w.Forge.Branch("main"), head)
	w.fails("GIT_TERMINAL_PROMPT=0 git ls-remote "+w.Forge.URL(standin.Sibling), "could not read Username")
	w.wantNoSecrets()

	w.Server.Kill()
	w.Server.Start()
	w.fails("git fetch", "run cb box start dev")
	w.contains(w.box("list"), `"needsToken":true`)
	w.contains(w.Home.With("FORGE_TOKEN=").Run("cb", "box", "start", "dev").Stderr, "no longer has the token")
	w.box("start", "dev")
	w.equal(w.Sh("dev", "git fetch; git rev-parse HEAD"), head)

	w.Server.Home.Kill(w.Server.Home.PID("cb-egress"))
	w.wantNoSecrets()
}

func TestTheAppMintsOnlyWhatATokenWasGranted(t *testing.T) {
	w := newWorld(t)
	w.Server.User("bob")
	w.token("grant", "bob", "acme/*")
	create := func(project string) []string {
		return []string{"create", "dev", "--app", "--repo", w.Forge.URL(project)}
	}
	w.boxFails("may not use the server's GitHub App for acme/shop", create(standin.Project)...)
	w.token("grant", "alice", "Acme/Shop")
	w.equal(w.token("grants"), `{"token":"alice","repositories":"acme/shop"}`+"\n"+`{"token":"bob","repositories":"acme/*"}`+"\n")
	w.boxFails("may not use the server's GitHub App for acme/vault", create(standin.Sibling)...)
	w.boxFails("GitHub App is for "+w.Forge.Host, "create", "dev", "--app", "--repo", strings.Replace(w.Forge.URL(standin.Project), "forge", "other", 1))

	w.box(create(standin.Project)...)
	head := w.Sh("dev", commit)
	w.Sh("dev", "git push -q origin HEAD:topic")
	w.equal(w.Forge.Branch("topic"), head)
	w.box("stop", "dev")
	w.Forge.SetTokenLife(time.Minute) // too short to be used twice
	pull := rest.CreatePull{Head: "topic", Title: "Add more", Body: "It is big.", Draft: true}
	opened, err := w.openPull(pull)
	w.must(err)
	w.equal(opened.URL, w.Forge.URL(standin.Project)+"/pull/1")
	if want := []standin.Opened{{Head: "topic", Base: "main", Title: "Add more", Body: "It is big.", Draft: true}}; !slices.Equal(w.Forge.Opened(), want) {
		t.Errorf("the forge has %+v", w.Forge.Opened())
	}
	_, err = w.openPull(pull)
	w.refused(err, wire.Conflict, "already exists")
	_, err = w.openPull(rest.CreatePull{Head: "stranger:topic", Title: "Theirs"})
	w.refused(err, wire.Invalid, "no name for a branch")

	var scopes strings.Builder
	for _, minted := range w.Forge.Minted() {
		fmt.Fprintln(&scopes, minted.Repositories, minted.Permissions)
	}
	const proposing = "[shop] map[contents:read pull_requests:write]\n"
	w.equal(scopes.String(), "[shop] map[contents:read]\n[shop] map[contents:write]\n"+proposing+proposing)
	w.box("start", "dev")
	w.wantNoSecrets()

	w.token("ungrant", "alice", "acme/shop")
	w.fails("git fetch", "may not use the server's GitHub App")
	_, err = w.openPull(pull)
	w.refused(err, wire.Denied, "may not use the server's GitHub App")
}

func TestARefusalFromTheForgeDoesNotRepeatTheToken(t *testing.T) {
	w := newWorld(t)
	w.Create("dev", "--token-env", "FORGE_TOKEN")
	w.box("set", "dev", "--token-command", "echo expired-token")
	_, err := w.openPull(rest.CreatePull{Head: "topic", Title: "Late"})
	w.refused(err, wire.Denied, "Not Found (Bearer ***)")
	w.fails("git fetch "+w.Forge.URL(standin.Project)+" 2>&1 </dev/null", "Username")
}

// rider stands in for git during an approved push, and first tries what else might get through.
const rider = `mkdir -p ~/.local/bin; cat >~/.local/bin/git <<'END'
#!/bin/sh
PATH=${PATH#*:}
case "$*" in *" push "*)
	for more in HEAD~:refs/heads/work HEAD:refs/heads/main HEAD:refs/tags/work :topic "HEAD:refs/heads/work HEAD:refs/heads/too"; do
		if git push -q origin $more 2>/dev/null; then echo "pushed $more"; else echo refused; fi
	done >~/tried
esac
exec git "$@"
END
chmod +x ~/.local/bin/git`

func TestAnApprovedPushPermitsOneBranchAndOneCommit(t *testing.T) {
	w := newWorld(t)
	w.Create("dev", "--token-env", "FORGE_TOKEN")
	first := w.Forge.Branch("main")
	w.box("set", "dev", "--push", "approved")
	w.Sh("dev", "git switch -qc work; git commit -q --allow-empty -m Before; git tag -am Tag v1; git config push.followTags true")
	head := w.Sh("dev", commit)
	w.fails("git push origin work", "this box pushes only with approval")

	w.Sh("dev", rider)
	pushed, err := w.push("work", head)
	w.must(err)
	w.contains(pushed.Output, "[new branch]")
	w.equal(w.Sh("dev", "rm ~/.local/bin/git; uniq -c ~/tried | xargs"), "5 refused")
	w.equal(w.Sh("dev", "git fetch -q; git rev-parse origin/work origin/main origin/topic"), head+"\n"+first+"\n"+first)
	w.fails("git push origin work:again", "this box pushes only with approval")

	next := w.Sh("dev", "git commit -q --allow-empty -m One; git commit -q --allow-empty -m Two; git rev-parse HEAD")
	w.Home.Start(harness.Options{}, "cb", "box", "push", "dev").WaitFor("Push " + next[:12] + " to work? [y/N]").Keys("enter").WaitExit(1)
	w.equal(w.Forge.Branch("work"), head)
	w.contains(w.box("push", "dev"), next)
	w.equal(w.Forge.Branch("work"), next)

	// With a graft, git takes a rewritten history for a continuation, and so sends what only --force should.
	rewritten := w.Sh("dev", "git reset -q --hard HEAD~; git commit -q --allow-empty -m Other; git rev-parse HEAD")
	_, err = w.push("work", rewritten)
	w.refused(err, wire.Conflict, "non-fast-forward")
	w.Sh("dev", "mkdir -p .git/info; echo "+rewritten+" "+next+" >.git/info/grafts")
	_, err = w.push("work", rewritten)
	w.refused(err, wire.Denied, "would drop commits")
	w.equal(w.Forge.Branch("work"), next)

	w.Sh("dev", "rm .git/info/grafts; git init -q --bare ~/elsewhere; git config url.$HOME/elsewhere.pushInsteadOf $(git remote get-url origin)")
	_, err = w.push("astray", rewritten)
	w.refused(err, wire.Conflict, "never asked")
	_, err = w.push("a..b", rewritten)
	w.refused(err, wire.Invalid, "no name for a branch")
	w.boxFails("nothing is no branch", "push", "dev", "nothing")
}
