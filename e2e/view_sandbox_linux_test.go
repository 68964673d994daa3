package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// sandboxHome returns a home whose sandboxes are namespaces that can reach nothing, with some more settings.
func sandboxHome(t *testing.T, settings ...string) *harness.Home {
	home := harness.NewHome(t)
	putFile(t, filepath.Join(home.Dir, "config.toml"), "sandbox.provider = 'namespace'\negress.presets = []\nindex.auto = false\n"+strings.Join(settings, "\n"))
	return home
}

const byHand = "sandbox.auto_start = false"

func runIn(w *harness.Terminal, line string) *harness.Terminal {
	return w.Keys("!").Paste(line).Keys("enter")
}

func TestRunATestJumpToItsFailureAndCiteIt(t *testing.T) {
	t.Parallel()
	home := sandboxHome(t, byHand)
	repo := shop(t).Write("test.sh", `printf '\033[31mFAIL\033[m \033]0;title\a\n'; echo '    basket.go:7: negative'; echo /workspace/shop/long.txt:121 >&2; exit 3`).Commit("Test")
	repo.Write("test.sh", "echo from the working tree")
	w := home.Open(repo).WaitFor("basket.go")
	if pid := home.Service(api.ServiceVM).PID; pid != 0 {
		t.Errorf("cb-vm runs unasked, as %d", pid)
	}
	runIn(w, "sh test.sh 2>&1").WaitFor("exit 3", "│ FAIL ^[]0;title^G", "shared kernel")
	w.Keys("c").WaitFor("Cited in the draft", "cited")
	w.Keys("]", "enter").WaitFor("sum += price - discount", " 7:")
	w.Keys("g", "n").WaitFor("special offer", " 121:")
	w.Keys("g", "t").ClickOn("basket.go:7").WaitFor("sum += price - discount").Keys("q").WaitExit(0)

	shown := reviewOf(home, repo, "show", "--format", "markdown")
	for _, want := range []string{"## Run of `sh test.sh 2>&1`", "**exit 3**", "sharing the host's kernel", "    basket.go:7: negative\n"} {
		wantText(t, shown, want)
	}
	var cited api.Citation
	if err := json.Unmarshal([]byte(reviewOf(home, repo, "runs")), &cited); err != nil || cited.Run.Commit != repo.Rev("HEAD") {
		t.Fatalf("got %+v, %v", cited, err)
	}
	wantText(t, reviewOf(home, repo, "runs", cited.ID[:5]), "FAIL ^[]0;title^G\n")

	// The lease has gone, and the draft moves on.
	repo.Commit("More")
	w = home.Open(repo).WaitFor("You have a draft on").Keys("M").WaitFor("The draft is here")
	w.Keys("P").WaitFor("exit 3 at "+cited.Run.Commit[:8]).ClickOn("exit 3").WaitFor("not this head", "│ FAIL")
	w.Keys("X").WaitFor("Remove the citation?").Keys("y").WaitFor("The citation is removed")
	if left := reviewOf(home, repo, "runs"); left != "" {
		t.Errorf("got %s", left)
	}
}

func TestARunOfAnEarlierHeadSaysSo(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t, byHand), shop(t)
	w, earlier := openWide(home, repo).WaitFor("basket.go"), repo.Rev("HEAD")[:8]
	runIn(w, "true").WaitFor("exit 0").Keys("g", "x").WaitMatch(`✓ true +exit 0 *\n`)
	repo.Write("more.txt", "more\n").Commit("More")
	w.WaitFor("has moved").Keys("R").WaitMatch(`✓ true +exit 0 at ` + earlier)
}

func TestAnotherWindowsRunCannotBeCited(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t, byHand), shop(t)
	home.Output("cb", "run", "-C", repo.Dir, "--cite", "--", "true")
	runIn(home.Open(repo).WaitFor("basket.go"), "echo mine").WaitFor("exit 0").Keys("c").WaitFor("Cited in the draft")
	runs := strings.Split(strings.TrimSpace(reviewOf(home, repo, "runs")), "\n")
	var byWindow api.Citation
	if len(runs) != 2 || json.Unmarshal([]byte(runs[1]), &byWindow) != nil {
		t.Fatalf("got %q", runs)
	}
	reviewOf(home, repo, "uncite", byWindow.ID)

	other := home.Start(harness.Options{Width: 200, Height: 5}, "cb", "call", "vm.lease").WaitFor(`"runs"`)
	var lease api.SandboxLease
	if err := json.Unmarshal([]byte(other.Screen().Row(0)), &lease); err != nil {
		t.Fatal(err)
	}
	subject := home.Output("cb", "call", "git.open", fmt.Sprintf(`{"repo":%q}`, repo.Dir))
	for token, refusal := range map[string]string{lease.Token: "not among this window's", "": "lease"} {
		params := fmt.Sprintf(`{"id":"x","subject":%s,"token":%q,"run":%q}`, subject, token, byWindow.Run.ID)
		wantFailure(t, home.Run("cb", "call", "store.cite", params), 1, refusal)
	}
	if left := reviewOf(home, repo, "runs"); strings.TrimSpace(left) != runs[0] {
		t.Errorf("got %s", left)
	}
}

func TestOutputIsLiveAndEndlessOutputCanBeStopped(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t, byHand), shop(t)
	w := home.Open(repo).WaitFor("basket.go")
	runIn(w, "printf 'so %s' far; until test -e /tmp/go; do sleep 0.05; done").WaitFor("│ so far", "▸ running")
	w.Keys("c").WaitFor("once it has ended").Keys("space", "esc").WaitFor("func Total")
	runIn(w, "touch /tmp/go; yes").WaitFor("only the end of the output", "✓ printf")
	w.Keys("ctrl-c").WaitFor("✕ cancelled").Keys("ctrl-c").WaitFor("No command is running")
	w.Keys("c").WaitFor("cannot be cited")
	runIn(w, `while grep -qx yes /proc/[0-9]*/comm; do sleep 0.05; done; echo "it has" gone`).WaitFor("│ it has gone")
	if listed := reviewOf(home, repo, "list"); listed != "" {
		t.Errorf("a key in a run's tab marked the file behind it: %s", listed)
	}

	// What was written lasts until the sandbox is stopped.
	runIn(w, "test -e /tmp/go").WaitMatch(`test -e /tmp/go\n ✓ exit 0`)
	w.Keys(":").Type("stop-sandbox").Keys("enter").WaitFor("The sandbox has stopped").Keys(".").WaitFor("✕ exit 1")
}

func TestAnAutomaticStartAsksOnceForEachLocation(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t), shop(t)
	w := home.Open(repo).WaitFor("sandbox? gx")
	w.Keys("g", "x", "enter").WaitFor("Not started", "unasked?").Keys("j", "enter").WaitFor("Ready", "shared kernel")
	w.Keys("q").WaitExit(0)
	home.Open(repo).WaitFor("shared kernel")

	clone := *repo
	clone.Dir = filepath.Join(harness.TempDir(t), "clone")
	repo.Git("clone", "-q", repo.Dir, clone.Dir)
	w = home.Open(&clone, "HEAD").WaitFor("sandbox? gx").ClickOn("sandbox?").WaitFor("unasked?").ClickOn("› No").WaitGone("sandbox?")
	w.Keys("q").WaitExit(0)
	w = home.Open(&clone, "HEAD").WaitFor("basket.go").Keys("g", "x").WaitFor("Not started", "you chose")
	runIn(w, "true").WaitFor("exit 0")
}

func TestUntrackedFilesEnterASandboxOnlyOnceAgreed(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t, byHand), shop(t).Write("notes.env", "canary\n")
	w := home.Open(repo, "--uncommitted").WaitFor("canary")
	runIn(w, "wc -c notes.env").WaitFor("Start the sandbox?", "They are: notes.env").Keys("enter", "n").WaitGone("Start the sandbox?")
	w.Keys("g", "x").WaitFor("Not started").Keys("esc")
	runIn(w, "wc -c notes.env").WaitFor("They are: notes.env").Keys("y").WaitFor("│ 7 notes.env", "exit 0")
	runIn(w, "echo asked once").WaitFor("│ asked once")
}

func TestTheNetworkTabAllowsWhatWasBlocked(t *testing.T) {
	t.Parallel()
	site := helloServer(t)
	_, port, _ := strings.Cut(site, ":")
	home, repo := sandboxHome(t, byHand, fmt.Sprintf("egress.allow_private = [%q]", site)), shop(t)
	allowed := func(host string) {
		t.Helper()
		harness.Eventually(t, "the proxy to allow "+host, func() bool {
			return strings.Contains(home.Output("cb", "call", "egress.check", fmt.Sprintf(`{"target":"%s:%s"}`, host, port)), `"allowed":true`)
		})
	}
	// Every name is one for the test's own server.
	w := home.Start(harness.Options{Dir: repo.Dir, Width: 150, Height: 40}, "cb", "open").WaitFor("basket.go")
	runIn(w, "for h in site one a.cdn; do no_proxy= NO_PROXY= git ls-remote http://$h.localhost:"+port+"/; done").WaitFor("1 host reached", "net 2 blocked")
	w.ClickOn("net 2 blocked").WaitMatch(`✓ site.localhost:\d+ +\d+ bytes`).WaitMatch(`✕ one.localhost:\d+ +blocked\n.*› Allow\n.*✕ a.cdn`)
	w.Keys("j", "j", "j", "j", "enter", "enter").WaitFor("now allowed", "net 1 blocked")
	allowed("one.localhost")
	w.ClickOn("Allow *.cdn.localhost").WaitGone("net 1 blocked")
	allowed("b.cdn.localhost")
	w.ClickOn("Add a host").Type("*").WaitFor("is no rule").Type(".more.test").Keys("enter").WaitFor("Allowed *.more.test")
	wantText(t, contentOf(filepath.Join(home.Dir, "config.toml")), fmt.Sprintf(`allow = ["one.localhost:%s", "*.cdn.localhost:%[1]s", "*.more.test"]`, port))

	// No key allows a private address.
	if w.Keys(".").WaitFor("net 2 blocked", "egress.allow_private"); w.Screen().Contains("› Allow") {
		t.Errorf("a private host is on offer:\n%s", w.Screen())
	}
	home.Output("cb", "config", "set", "egress.mode", "monitor")
	w.WaitFor("net open: monitor", "can reach any")

	const broken = "egress.allow = ['kept.test', 'http://mistake']\n"
	putFile(t, filepath.Join(home.Dir, "config.toml"), broken)
	w.WaitFor("is no rule").Keys(":").Type("allow-host").Keys("enter").Type("new.test").Keys("enter").WaitFor("nothing was allowed")
	wantText(t, contentOf(filepath.Join(home.Dir, "config.toml")), broken)
}

func TestAWindowOutlivesItsSandboxes(t *testing.T) {
	t.Parallel()
	home, repo := sandboxHome(t, byHand), shop(t)
	w := runIn(home.Open(repo).WaitFor("basket.go"), "echo started; sleep 1000").WaitFor("│ started")
	home.Kill(home.Service(api.ServiceVM).PID)
	w.WaitFor("✕ cancelled", "the vm service stopped", "│ started").WaitUntil("no badge", func(s harness.Screen) bool { return !strings.Contains(s.Row(0), "kernel") })
	runIn(w, "echo again").WaitFor("│ again", "exit 0")

	// More commits than there are places for sandboxes.
	for i := range api.MaxSandboxes + 1 {
		head := repo.Write("n", fmt.Sprint("commit ", i, "\n")).Commit("n").Rev("HEAD")
		w.Keys("R").WaitFor("now at " + head[:8])
		runIn(w, "cat n").WaitFor(fmt.Sprint("│ commit ", i), "exit 0")
	}

	home.Output("cb", "config", "set", "sandbox.require_vm", "true")
	runIn(home.Open(repo).WaitFor("basket.go"), "true").WaitFor("require_vm")
}
