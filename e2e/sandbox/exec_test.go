//go:build linux

package sandbox

import (
	"bytes"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestExec(t *testing.T) {
	w := newWorld(t, `env = ["MIRROR=there", "KEPT=yes"]`)
	b := w.open()
	input := make([]byte, 3<<20)
	rand.Read(input)
	var stdout, stderr bytes.Buffer
	command := script(`cat; echo "$PWD $MIRROR $KEPT $1" >/dev/stderr; exit 7`, "$(not a command)")
	command.Dir, command.Env = "dir", []string{"MIRROR=here"}
	run, err := b.exec(t.Context(), command, wire.Streams{Stdin: bytes.NewReader(input), Stdout: &stdout, Stderr: &stderr})
	if err != nil || run.ExitCode != 7 || !bytes.Equal(stdout.Bytes(), input) {
		t.Errorf("got %+v, %v and %d bytes", run, err, stdout.Len())
	}
	w.equal("stderr", stderr.String(), "/workspace/dir here yes $(not a command)\n")

	for want, command := range map[string]api.SandboxCommand{
		"ran 143 ":                               script("kill $$"),
		"ran 3 ":                                 script("kill 1; exit 3"),
		"timed-out -1 it was killed after 200ms": {Argv: []string{"./probe", "shout", "7000"}, TimeoutMS: 200},
		"not-run -1 absent is not on the sandbox's PATH":                                    {Argv: []string{"absent"}},
		`not-run -1 "ls -l" is not on the sandbox's PATH; put sh -c before a line of shell`: {Argv: []string{"ls -l"}},
		"not-run -1 cannot run dir/a.txt: permission denied":                                {Argv: []string{"dir/a.txt"}},
		"not-run -1 cannot enter /gone: no such file or directory":                          {Argv: []string{"true"}, Dir: "/gone"},
	} {
		_, run := b.run(command)
		w.equal(command.Argv[0], fmt.Sprintf("%s %d %s", run.Status, run.ExitCode, run.Reason), want)
		if run.Fresh {
			t.Error("a later run passes for the first")
		}
	}
	_, err = b.exec(t.Context(), api.SandboxCommand{}, wire.Streams{})
	w.refused("no command", err, wire.Invalid, "empty")
}

func TestNothingOutlivesItsCommand(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	gone := func() bool { return strings.Contains(b.sh(`./probe dial tcp 127.0.0.1:7000`), "refused") }
	const daemon = `(setsid sh -c 'trap "" HUP TERM; exec ./probe shout 7000' &) | head -n 1`
	cancel, _ := b.background(script(daemon + "; cat"))
	if gone() {
		t.Fatal("the daemon never ran")
	}
	cancel()
	harness.Eventually(t, "a cancelled command's daemon to end", gone)
	w.equal("the daemon", b.sh(daemon), "listening\n")
	harness.Eventually(t, "a finished command's daemon to end", gone)
}

func TestClockAndAuthoritiesComeFromTheHost(t *testing.T) {
	w := newWorld(t)
	authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: []byte("a company's own")})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte(w.canary)})
	w.home = w.home.With("SSL_CERT_FILE=" + w.write(w.home.Dir+"/roots.pem", string(key)+string(authority)))
	b := w.open()
	if roots := b.sh(`cat "$SSL_CERT_FILE"`); !strings.Contains(roots, string(authority)) || strings.Contains(roots, "PRIVATE") {
		t.Errorf("the roots end with %q", roots[max(0, len(roots)-300):])
	}
	seconds, _ := strconv.ParseInt(strings.TrimSpace(b.sh("date +%s")), 10, 64)
	if off := time.Since(time.Unix(seconds, 0)).Abs(); off > harness.Patience {
		t.Errorf("the clock is off by %s", off)
	}
}

func TestAToolIsInstalledOnceAndSharedReadOnly(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	install := func(tool, text string) (api.Run, error) {
		return api.VMInstall.Call(t.Context(), w.client, api.VMInstallParams{Token: b.token, Tool: tool, SandboxCommand: script(text)}, wire.Streams{})
	}
	if run, err := install("broken", "touch /tools/broken/half; exit 4"); err != nil || run.ExitCode != 4 {
		t.Errorf("a failing installation: %+v, %v", run, err)
	}
	_, err := install("../up", "true")
	w.refused("a bad name", err, wire.Invalid, "no name for a tool")
	run, err := install("greet-1.0", `test -z "$(ls -A /workspace)" && cd /tools/greet-1.0 && mkdir bin lib &&
		printf '#!/bin/sh\necho hello\n' >lib/main && chmod 4700 lib/main && ln -s ../lib/main bin/greet && chmod 500 lib`)
	if err != nil || run.ExitCode != 0 {
		t.Fatalf("installing: %+v, %v", run, err)
	}
	tools, _, err := api.VMTools.Collect(t.Context(), w.client, api.VMProvidersParams{})
	w.equal("the tools", fmt.Sprint(tools, err), "[greet-1.0] <nil>")

	command := script(`greet; stat -c %a /tools/*/lib/main; touch /tools/greet-1.0/bin/new`)
	command.Tools = tools
	out, _ := b.run(command)
	w.contains("using it", out, "hello\n755\n")
	w.contains("changing it", out, "Read-only")
	command.Tools = []string{"broken"}
	_, err = b.exec(t.Context(), command, wire.Streams{})
	w.refused("a tool that is not there", err, wire.Invalid, "not installed")
}

func TestRunBehavesLikeItsCommand(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("dir/a.txt", "second\n").Commit("Second")
	cmd := w.home.Command("cb", "run", "-C", w.repo.Dir, "--rev", "HEAD~", "-e", "A=b", "sh", "-c", `cat dir/a.txt -; printf '\033]0;%s' "$A"; exit 9`)
	cmd.Stdin = strings.NewReader("piped\n")
	out, _ := cmd.Output()
	w.equal("output and exit code", fmt.Sprint(string(out), cmd.ProcessState.ExitCode()), "committed\npiped\n\x1b]0;b9")

	if r := w.report("sh", "-c", "echo out; echo err >&2"); r.Status != "ran" || *r.ExitCode != 0 || r.Stdout+r.Stderr != "out\nerr\n" {
		t.Errorf("got %+v", r)
	}
	if r := w.report("--timeout", "100ms", "./probe", "shout", "7000"); r.Status != "timed-out" || r.ExitCode != nil || r.code != 124 {
		t.Errorf("got %+v", r)
	}
	for _, flag := range []string{"--rev=nonesuch", "--provider=nonesuch"} {
		if r := w.report(flag, "true"); r.Status != "not-run" || !strings.Contains(r.Reason, "nonesuch") || r.code != 125 {
			t.Errorf("%s: got %+v", flag, r)
		}
	}
	for _, args := range [][]string{{"run"}, {"run", "-e", "HOME", "true"}, {"run", "--forward", "x", "true"}, {"shell"}} {
		if result := w.cb(args...); result.Code != 2 {
			t.Errorf("%q: got %+v", args, result)
		}
	}
}

func TestRunForwardsAPort(t *testing.T) {
	w := newWorld(t)
	term := w.home.Start(harness.Options{Dir: w.repo.Dir}, "cb", "run", "--forward", "0:7000", "./probe", "shout", "7000").WaitFor("listening")
	conn, err := net.Dial("tcp", regexp.MustCompile(`127.0.0.1:\d+`).FindString(term.Screen().String()))
	w.must(err)
	defer conn.Close()
	fmt.Fprint(conn, "hello")
	w.must(conn.(*net.TCPConn).CloseWrite())
	answer, _ := io.ReadAll(conn)
	w.equal("the answer", string(answer), "HELLO")
}

func TestShell(t *testing.T) {
	w := newWorld(t)
	term := w.home.Start(harness.Options{Dir: w.repo.Dir}, "cb", "shell").WaitFor("sandbox:/workspace$")
	term.Type("stty size; ./probe shout 7000\n").WaitFor("24 80", "listening").Keys("ctrl-c")
	term.Resize(100, 30).Type(`until [ "$(stty size)" = "30 100" ]; do :; done; echo $((6*7))` + "\n").WaitFor("42")
	term.Type(`printf '\033]52;c;aGk=\007\033]2;forged\007\033[?1000h\033[?25l'; exit 5` + "\n").WaitExit(5).AssertRestored()
	if screen := term.Screen(); screen.Clipboard != "" || screen.Title != "" {
		t.Errorf("the sandbox set the clipboard to %q and the title to %q", screen.Clipboard, screen.Title)
	}
}
