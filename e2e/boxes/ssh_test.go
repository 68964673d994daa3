//go:build linux && (clients || qemu)

package boxes

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/rest"
)

// client returns the arguments for one of OpenSSH's programs. ssh finds a home without looking at HOME.
func (w world) client(args ...string) []string {
	config := filepath.Join(w.Home.Dir, "ssh_config")
	if _, err := os.Stat(config); err != nil {
		w.must(os.WriteFile(config, []byte(w.box("ssh-config")), 0o600))
	}
	return append([]string{"-F", config}, args...)
}

// ssh runs a line in the box dev as an editor would: without cb's variables.
func (w world) ssh(line string) harness.Result {
	w.Helper()
	return w.Home.With("CB_HOME=").Run("ssh", w.client("dev.cb", line)...)
}

func (w world) sshOutput(line string) string {
	w.Helper()
	got := w.ssh(line)
	if got.Code != 0 || got.Stderr != "" {
		w.Fatalf("ssh %s: %+v", line, got)
	}
	return got.Stdout
}

func TestSSHRunsCommandsAndCopiesFiles(t *testing.T) {
	w := newWorld(t)
	w.Create("dev", "--token-env", "FORGE_TOKEN")
	if got, want := w.ssh("id -un; pwd; echo oops >&2; exit 7"), (harness.Result{Stdout: "cb\n/home/cb\n", Stderr: "oops\n", Code: 7}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	w.equal(fmt.Sprint(w.ssh("kill -9 $$").Code), "255")
	w.equal(w.sshOutput("cat /proc/$PPID/comm; readlink /proc/$PPID/fd/0 || echo hidden"), "cb-sshd\nhidden\n")
	w.equal(w.box("ssh", "dev", "-F", "none", "--", "cat", "/workspace/README"), "private\n")
	w.equal(w.Home.Output("sh", "-c", "ssh -F ssh_config dev.cb yes | head -1"), "y\n")
	editor := w.Home.Command("ssh", w.client("-T", "dev.cb")...)
	editor.Stdin = strings.NewReader("echo $SHELL | grep -c bash; echo $https_proxy")
	out, err := editor.Output()
	w.must(err)
	w.equal(string(out), "1\nhttp://127.0.0.1:3128\n")

	content := make([]byte, 3<<20)
	rand.Read(content)
	w.must(os.MkdirAll(filepath.Join(w.Home.Dir, "tree/a b"), 0o755))
	w.must(os.WriteFile(filepath.Join(w.Home.Dir, "tree/a b/tool"), content, 0o755))
	w.Home.Output("scp", w.client("-r", "tree", "dev.cb:")...)
	w.must(os.WriteFile(filepath.Join(w.Home.Dir, "batch"), []byte("rename tree /home/cb/moved\nget -r moved back\n"), 0o644))
	w.Home.Output("sftp", w.client("-b", "batch", "dev.cb")...)
	w.Home.Output("diff", "-r", "tree", "back")
	w.equal(w.sshOutput("stat -c %a moved/a\\ b/tool"), "755\n")

	head := w.sshOutput("cd /workspace; git commit -q --allow-empty -m More; git push -q; git rev-parse HEAD")
	w.equal(w.Forge.Branch("main")+"\n", head)

	// Connecting starts the box, and sends the token again. A new box of the same name has a new key.
	w.box("stop", "dev")
	w.Server.Kill()
	w.Server.Start()
	known := w.Home.Output("cat", "data/boxes/known_hosts")
	w.equal(w.sshOutput("git -C /workspace ls-remote origin main | cut -f1"), head)
	w.equal(w.Home.Output("cat", "data/boxes/known_hosts"), known)
	w.wantNoSecrets()
	w.box("rm", "dev")
	w.contains(w.ssh("true").Stderr, "there is no box called")
	w.box("create", "dev")
	w.equal(w.sshOutput("ls"), "")

	// A stranger can choose a host's name, as in a submodule's URL.
	if got := w.Home.Run("ssh", w.client("-G", "a'b.cb")...); strings.Contains(got.Stdout, "proxycommand") {
		t.Errorf("a name with a quote reaches the shell:\n%s", got.Stdout)
	}
}

func TestSSHConfigWarnsOfWhatWouldOverrideIt(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	ssh, err := exec.LookPath("ssh")
	if err == nil { // ssh finds its configuration without looking at HOME
		err = os.WriteFile(filepath.Join(home.Dir, "ssh"), []byte("#!/bin/sh\nexec "+ssh+` -F none -o "ForwardAgent $FORWARD" "$@"`), 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	for forward, warns := range map[string]bool{"yes": true, "no": false} {
		got := home.With("PATH="+home.Dir, "FORWARD="+forward).Run("cb", "box", "ssh-config")
		if got.Code != 0 || strings.Contains(got.Stderr, "sets forwardagent") != warns {
			t.Errorf("with ForwardAgent %s, got %+v", forward, got)
		}
	}
}

func TestSSHGivesATerminalWhoseJobsCanOutliveIt(t *testing.T) {
	w := newWorld(t)
	w.Home.Output("cb", "template", "build", "tools", "--install", "echo A=profile >>~/.profile; echo B=bashrc >>~/.bashrc")
	w.box("create", "dev", "--template", "tools")
	shell := w.Home.Start(harness.Options{}, "cb", "box", "ssh", "dev", "-F", "none").WaitFor("dev:/workspace$")
	shell.Type("echo $A $B\r").WaitFor("profile bashrc")
	shell.Type("echo $PWD $(stty size)\r").WaitFor("/workspace 24 80").Resize(100, 30)
	shell.Type("until [ \"$(stty size)\" = '30 100' ]; do :; done; echo re''sized\r").WaitFor("resized")
	shell.Type("mkfifo ~/in ~/out; sh -c 'echo wait$0; exec cat ~/in' ing\r").WaitFor("waiting").Keys("ctrl-c")
	shell.Type("echo status $?\r").WaitFor("status 130")
	// The job keeps the terminal open.
	shell.Type("(trap '' HUP; exec cat ~/in >~/out) & seq 3000; exit 3\r").WaitExit(3).WaitFor("3000").AssertRestored()
	w.equal(w.sshOutput("echo alive >in & cat out"), "alive\n")

	// One that loses its terminal is hung up on. Its read may fail before the signal comes.
	const waits = "trap 'echo hung up >out; exit' HUP; echo ready; while :; do read -r line; done"
	dropped := w.Home.Start(harness.Options{}, "ssh", w.client("-t", "dev.cb", waits)...).WaitFor("ready")
	dropped.Hangup()
	w.equal(w.sshOutput("cat out"), "hung up\n")

	w.sshOutput("chmod 600 ~")
	w.equal(w.ssh("pwd; chmod 700 ~").Stdout, "/\n")

	w.ssh("kill -9 -1")
	w.equal(w.sshOutput("echo again"), "again\n")
}

func TestSSHForwardsPortsAndKeepsABoxFromBeingIdle(t *testing.T) {
	w := newWorld(t, "--box-stop-after", "1s")
	w.Create("dev", "--token-env", "FORGE_TOKEN")
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer site.Close()
	local, socks := filepath.Join(w.Home.Dir, "local"), freeAddress(w)
	// -R puts the site on a port in the box, and -L and -D lead to that port.
	ssh := w.Home.Command("ssh", w.client("-o", "ExitOnForwardFailure=yes", "-R", "8080:"+site.Listener.Addr().String(),
		"-L", local+":localhost:8080", "-D", socks, "dev.cb", "echo ready; cat")...)
	input, err := ssh.StdinPipe()
	w.must(err)
	output, err := ssh.StdoutPipe()
	w.must(err)
	w.must(ssh.Start())
	defer input.Close()
	_, err = bufio.NewReader(output).ReadString('\n')
	w.must(err)

	// Once another box has stopped, this one has had as long to.
	_, err = w.User.Client.Create(t.Context(), rest.CreateSandbox{Name: "idle", Mode: rest.ModeBox})
	w.must(err)
	w.await("idle", "the idle box to stop", func(s rest.Sandbox) bool { return s.State == rest.Stopped })

	viaSocks := &http.Transport{Proxy: http.ProxyURL(&url.URL{Scheme: "socks5", Host: socks}), DisableKeepAlives: true}
	w.equal(get(viaSocks, "http://127.0.0.1:8080"), "hello")
	w.equal(get(&http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", local)
	}}, "http://box"), "hello")

	// Any other host is reached through the box's proxy.
	w.equal(fmt.Sprint(w.Home.With("GIT_SSL_NO_VERIFY=1").Run("git", "-c", "http.proxy=socks5h://"+socks, "ls-remote", w.Forge.URL(standin.Project)).Code), "0")
	w.contains(w.Home.Run("ssh", w.client("-W", strings.Replace(w.Forge.Host, "forge", "other", 1), "dev.cb")...).Stderr, "is not on the allow-list")

	input.Close()
	w.must(ssh.Wait())
	w.await("dev", "the box to stop", func(s rest.Sandbox) bool { return s.State == rest.Stopped })
}

func freeAddress(w world) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	w.must(err)
	defer listener.Close()
	return listener.Addr().String()
}

// get returns a page, or what went wrong.
func get(via *http.Transport, address string) string {
	reply, err := (&http.Client{Transport: via, Timeout: harness.Patience}).Get(address)
	if err != nil {
		return err.Error()
	}
	defer reply.Body.Close()
	page, _ := io.ReadAll(reply.Body)
	return string(page)
}
