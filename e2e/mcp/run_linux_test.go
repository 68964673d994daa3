package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

const allowRuns = "mcp.run_in_repository = 'allow'"

func (a agent) run(command string) result {
	a.t.Helper()
	return a.call("run_in_repository", args{"command": command})
}

// sandboxStarted reports whether any sandbox has been given a tree, which each is before it runs anything.
func sandboxStarted(t *testing.T, home *harness.Home) (found bool) {
	must(t, filepath.WalkDir(filepath.Join(home.Dir, "cache"), func(path string, _ os.DirEntry, _ error) error {
		found = found || strings.HasPrefix(filepath.Base(path), "tree-")
		return nil
	}))
	return found
}

func TestRunCommandsAndCiteOne(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t, allowRuns).With("AGENTS_SECRET=hunter2"), shop(t)
	a := start(t, home, repo)
	for reason, command := range map[string]string{"empty": " \n", "NUL": "a\x00b", "64 KiB": strings.Repeat("x", 70_000)} {
		want(t, a.refused("run_in_repository", args{"command": command}, reason).Status, "not-run")
	}
	configure(t, home, allowRuns, "sandbox.require_vm = true")
	want(t, a.refused("run_in_repository", args{"command": "true"}, "require_vm").Status, "not-run")
	want(t, sandboxStarted(t, home), false)
	configure(t, home, allowRuns)

	const command = `echo "it's $PWD" '"$0' $# ${BASH_VERSION:+bash}; cat; env | grep -c hunter2; echo kept >note` + "\nhead -1 README.md >&2; exit 3 # '"
	first := a.run(command)
	want(t, first.Stdout, "it's /workspace \"$0 0 bash\n0\n")
	want(t, [...]any{first.Status, *first.ExitCode, first.Stderr, first.Fresh, first.Commit}, [...]any{"ran", 3, "# The shop\n", true, repo.Rev("HEAD")})
	want(t, sandboxStarted(t, home), true)
	want(t, a.run("cat note").Stdout, "kept\n")
	want(t, repo.Git("status", "--porcelain"), "")
	wantIn(t, a.run("--version").Stderr, "--version: command not found")

	loud := a.run(`echo start; yes é | head -n 300000; echo end; head -c 20000 /dev/zero | tr '\0' x >&2`)
	if n := utf8.RuneCountInString(loud.Stdout); n > 20_000 || n < 19_900 || !loud.Truncated || !strings.HasPrefix(loud.Stdout, "start\n") || !strings.HasSuffix(loud.Stdout, "end\n") {
		t.Errorf("got %d characters, truncated %v", n, loud.Truncated)
	}
	want(t, loud.Stderr == strings.Repeat("x", 20_000), true)

	a.call("cite_run", args{"run": first.Run})
	var cited api.Citation
	must(t, json.Unmarshal([]byte(review(home, repo, "runs")), &cited))
	want(t, [...]any{cited.Author, cited.Run.Argv[2], cited.Run.ExitCode}, [...]any{"agent", command, 3})
	start(t, home, repo).refused("cite_run", args{"run": loud.Run}, "not among your last 32 runs")

	// More commits than there may be sandboxes, and then a cb-vm that has lost the lease.
	for range api.MaxSandboxes {
		repo.Write("count", repo.Rev("HEAD")).Commit("More")
		want(t, a.run("cat count note").Stdout, repo.Rev("HEAD~"))
	}
	home.Output("cb", "stop")
	want(t, a.run("true").Fresh, true)

	ctx, cancel := context.WithCancel(t.Context())
	wait := a.begin(ctx, "run_in_repository", args{"command": "touch begun; flock lock sleep 50"})
	harness.Eventually(t, "the command to hold its lock", func() bool { return *a.run("test -e begun && ! flock -n lock true").ExitCode == 0 })
	cancel()
	wait()
	want(t, *a.run("flock -w 30 lock true").ExitCode, 0)
}

func TestUntrackedFilesNeedAYesEvenIfCommandsAreAllowed(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t, allowRuns), shop(t).Write(".env", "TOKEN=1\n")
	a := start(t, home, repo, "--uncommitted")
	want(t, a.refused("run_in_repository", args{"command": "cat .env"}, "no cb window is open").Status, "not-run")
	want(t, sandboxStarted(t, home), false)
	w := inWindow(t, home, repo)
	wait := a.begin(t.Context(), "run_in_repository", args{"command": "cat .env"})
	allow(w.WaitFor("Let these untracked files", "file        .env"))
	want(t, wait().Stdout, "TOKEN=1\n")
	want(t, a.run("echo again").Stdout, "again\n")
	for name := range strings.FieldsSeq(harness.Lines("out/%d", 0, 200)) {
		repo.Write(name, "")
	}
	a.refused("run_in_repository", args{"command": "true"}, "have git ignore or track them")
}

func TestAQuestionInAWindowTakesNeitherKeysNorAHalfTypedComment(t *testing.T) {
	t.Parallel()
	home, repo := newHome(t), shop(t)
	w, a := inWindow(t, home, repo), start(t, home, repo)
	w.Keys("c").Type("half").WaitFor("│ half")

	wait := a.begin(t.Context(), "run_in_repository", args{"command": "echo one # \x1b]0;title\a \u202e\necho two"})
	w.WaitFor("robot asks to run a command", "1 │ echo one # ^[]0;title^G <U+202E>", "2 │ echo two", repo.Dir, repo.Rev("HEAD")[:12], "shares the kernel", "refused in")
	want(t, strings.Contains(w.Raw(), "\x1b]0;title"), false)
	w.Type(" y yes n").Keys("enter").Paste("y").WaitFor("half y yes n")
	// A slip onto the key, in the middle of a word.
	w.Type("\x11yo").WaitFor("│ yo", "ctrl-q answer")
	want(t, sandboxStarted(t, home), false)
	allow(w).WaitFor("Allowed robot to run a command").WaitGone("asks to")
	want(t, wait().Stdout, "one\ntwo\n")

	wait = a.begin(t.Context(), "run_in_repository", args{"command": "touch refused"})
	w.WaitFor("touch refused").Keys("ctrl-q").WaitFor("n refuse").Keys("n").WaitGone("asks to")
	refused := wait()
	want(t, refused.Status, "not-run")
	wantIn(t, refused.Reason, "the user said no")
	w.Type(" and the rest").Keys("ctrl-s").WaitFor("you · pending")
	wantIn(t, review(home, repo, "threads"), `"body":"half y yes n\nyo and the rest"`)
	configure(t, home, allowRuns)
	want(t, *a.run("test -e refused").ExitCode, 1)
}
