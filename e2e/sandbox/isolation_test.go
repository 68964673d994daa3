//go:build linux

package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

func TestHostFilesAreOutOfReach(t *testing.T) {
	w := newWorld(t)
	outside := harness.TempDir(t)
	w.must(os.Chmod(outside, 0o755))
	node := filepath.Join(outside, "node")
	w.write(node+"/bin/node", "#!/bin/sh\necho the toolchain\n")
	w.write(node+"/include/node/node.h", "")
	w.home = w.home.With("PATH=" + node + "/bin:" + os.Getenv("PATH"))
	canaries := []string{
		w.write(w.home.Dir+"/.npmrc", w.canary), w.write(node+"/etc/npmrc", w.canary), w.write(outside+"/beside", w.canary),
		w.write(w.repo.Dir+"/.git/secret", w.canary),
	}
	if os.Getuid() == 0 {
		canaries = append(canaries, w.write("/etc/"+w.canary, w.canary))
		t.Cleanup(func() { os.Remove("/etc/" + w.canary) })
	}
	paths := []string{"/etc/passwd"}
	for i, file := range canaries {
		w.repo.Symlink(fmt.Sprint("absolute", i), file).Symlink(fmt.Sprint("relative", i), strings.Repeat("../", 20)+file[1:])
		paths = append(paths, file, fmt.Sprint("absolute", i), fmt.Sprint("relative", i), "/proc/1/root"+file)
	}
	w.repo.Commit("Links")

	b := w.open()
	out := b.sh(`cat dir/a.txt "$@" 2>/dev/null; ls /run 2>/dev/null | grep sock; echo x >absolute0; echo x >relative0`, paths...)
	if provider == "qemu" {
		out = strings.Replace(out, "docker.sock\n", "", 1) // a VM has a Docker of its own
	}
	users, err := os.ReadFile("/etc/passwd")
	w.must(err)
	if !strings.HasPrefix(out, "committed\n") || strings.Contains(out, w.canary) || strings.Contains(out, string(users)) || strings.Contains(out, "sock") {
		t.Errorf("the sandbox read %q", out)
	}
	if text, _ := os.ReadFile(canaries[0]); string(text) != w.canary {
		t.Errorf("a write through a symlink reached the host: %q", text)
	}
	if provider == "namespace" {
		w.equal("node", b.sh("node"), "the toolchain\n")
		w.contains("changing the toolchain", b.sh(`touch "$1/bin/new" /usr/bin/new /new`, node), "'/new': Read-only")
		w.equal("what was changed", b.sh(`ls "$1/bin"`, node), "node\n")
	}
}

func TestWritesReachNeitherTheSnapshotNorTheRepository(t *testing.T) {
	w := newWorld(t)
	w.repo.Write(".gitattributes", "* export-ignore export-subst eol=crlf\n").Write("odd \xff\n.txt", "$Format:%H$\n").
		Write(".wh.probe", "").Write("empty", "").Symlink("link", "dir/a.txt").Submodule("module", strings.Repeat("1", 40)).Commit("More")
	w.repo.Write("dir/a.txt", "uncommitted\n")
	const list = `find . ! -type l -printf '%y %m %p\n' -o -printf '%p to %l\n' | LC_ALL=C sort; cat odd* link`
	const tree = "\n./link to dir/a.txt\n.txt\nd 755 .\nd 755 ./dir\nd 755 ./module\nf 644 ./.gitattributes\nf 644 ./.wh.probe\nf 644 ./dir/a.txt\n" +
		"f 644 ./empty\nf 644 ./odd \xff\nf 755 ./probe\n$Format:%H$\ncommitted\n"
	first := w.open()
	w.equal("the tree", "\n"+first.sh(list), tree)
	w.equal("writing", first.sh(`echo changed >dir/a.txt && rm probe && chmod 0 empty && mkdir -p new/sub && chmod 0 new && cat link`), "changed\n")
	w.equal("a later command", first.sh(`cat link`), "changed\n")
	w.equal("another sandbox's tree", "\n"+w.open().sh(list), tree)
	w.equal("the repository", w.repo.Git("status", "--porcelain", "dir", "probe", "empty", "new"), " M dir/a.txt")

	first.close()
	w.home.Output("cb", "stop")
	if left, _ := os.ReadDir(w.home.Dir + "/cache/sandbox/spool"); len(left) > 0 {
		t.Errorf("stopping left %v", left)
	}
}

func TestHostEnvironmentProcessesAndSocketsAreAbsent(t *testing.T) {
	w := newWorld(t)
	process := w.home.Command("sh", "-c", "read -r _", w.canary)
	input, err := process.StdinPipe()
	w.must(err)
	w.must(process.Start())
	t.Cleanup(func() { input.Close(); _ = process.Wait() })
	b := w.open()
	out := b.sh(`env; cat /proc/[0-9]*/cmdline /proc/[0-9]*/environ 2>/dev/null`)
	if !strings.Contains(out, "HOME=/home/cb") || strings.Contains(out, w.canary) || strings.Contains(out, w.home.Dir) {
		t.Errorf("the sandbox saw %q", out)
	}
	w.equal("open files", b.sh(`ls /proc/$$/fd`), "0\n1\n2\n")
	w.equal("network devices", b.sh(`sed -n 's/^ *\([a-z0-9]*\):.*/\1/p' /proc/net/dev | grep -v 'sit0\|tunl0'`), "lo\n")
	w.contains("the terminal", b.sh(`echo >/dev/tty`), "No such device")

	for _, address := range [][2]string{{"unix", harness.TempDir(t) + "/s"}, {"unix", "@" + w.canary}, {"tcp", "127.0.0.1:0"}} {
		l, err := net.Listen(address[0], address[1])
		w.must(err)
		defer l.Close()
		w.contains(address[1], b.sh(`./probe dial "$@"`, address[0], l.Addr().String()), "dial "+address[0])
	}
}

func TestCommandsHaveNoPrivileges(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	const none = "0000000000000000\n"
	w.equal("privileges", b.sh(`id -u; id -g; sed -n 's/^\(Cap...\|NoNewPrivs\):\t//p' /proc/self/status`), "1000\n1000\n"+strings.Repeat(none, 5)+"1\n")
	w.contains("the keeper's memory", b.sh(`cat /proc/1/mem`), "Permission denied")
}

func TestOnlyTheProxyLeadsOut(t *testing.T) {
	w := newWorld(t)
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, _ *http.Request) {
		hits.Add(1)
		_, _ = io.WriteString(rw, "from the host")
	}))
	defer server.Close()
	port := uint16(server.Listener.Addr().(*net.TCPAddr).Port)
	target := fmt.Sprint("localhost:", port)
	b := w.open()

	out, run := b.run(script(`./probe get ` + target))
	w.contains("at first", out, " 403 ")
	if want := []api.RunHost{{Host: "localhost", Port: port, Verdict: egress.Blocked}}; hits.Load() != 0 || !slices.Equal(run.Hosts, want) {
		t.Errorf("%d requests arrived, and the run lists %v", hits.Load(), run.Hosts)
	}
	w.contains("cb run", w.cb("run", "./probe", "get", target).Stderr, "the proxy refused "+target)

	w.home.Output("cb", "config", "set", "egress.allow_private", target)
	harness.Eventually(t, "the new rule", func() bool {
		out, run = b.run(script(`./probe get ` + target))
		return strings.Contains(out, "from the host")
	})
	if want := []api.RunHost{{Host: "localhost", Port: port, Verdict: egress.Allowed}}; !slices.Equal(run.Hosts, want) || run.HostsCut {
		t.Errorf("the run lists %v, cut: %v", run.Hosts, run.HostsCut)
	}
	if _, run := b.run(script("true")); len(run.Hosts) != 0 {
		t.Errorf("a later run lists %v", run.Hosts)
	}

	w.home.Kill(w.home.Service(api.ServiceEgress).PID)
	harness.Eventually(t, "a new proxy", func() bool { return strings.Contains(b.sh(`./probe get `+target), "from the host") })
}

func TestSandboxesCannotSeeEachOther(t *testing.T) {
	w := newWorld(t)
	w.repo.Write("private", w.canary).Commit("Second")
	window := w.window()
	first, second := window.open("HEAD"), window.open("HEAD~")
	first.background(script(`for dir in . /tmp /dev/shm ~; do echo "$1" >$dir/mark; done; ./probe shout 7000 "$1"`, w.canary))
	w.equal("its own port", first.sh(`./probe dial tcp 127.0.0.1:7000`), "")
	w.contains("the other's port", second.sh(`./probe dial tcp 127.0.0.1:7000`), "refused")
	out := second.sh(`cat private mark /tmp/mark /dev/shm/mark ~/mark /proc/[0-9]*/cmdline 2>&1; ls -R /layers /scratch /../layers 2>/dev/null`)
	if strings.Contains(out, w.canary) || strings.Contains(out, "tree-") {
		t.Errorf("the other sandbox saw %q", out)
	}
}

func TestAnotherWindowsTokenIsRefused(t *testing.T) {
	w := newWorld(t)
	mine, other := w.open(), w.window()
	_, run := mine.run(script("echo secret"))
	for token, code := range map[string]wire.Code{other.token: wire.NotFound, "": wire.Denied, "guess": wire.Denied} {
		params := api.SandboxParams{Token: token, Sandbox: mine.Sandbox}
		_, err := box{other, params}.exec(t.Context(), script("true"), wire.Streams{})
		w.refused("exec", err, code, "")
		_, err = api.VMDial.Call(t.Context(), w.client, api.VMDialParams{SandboxParams: params, Port: 3128}, wire.Streams{})
		w.refused("dial", err, code, "")
		_, err = api.VMStop.Call(t.Context(), w.client, params)
		w.refused("stop", err, code, "")
		_, err = api.VMRun.Call(t.Context(), w.client, api.VMRunParams{Token: token, Run: run.ID})
		w.refused("run", err, code, "")
	}
	record, err := api.VMRun.Call(t.Context(), w.client, api.VMRunParams{Token: mine.token, Run: run.ID})
	w.must(err)
	w.equal("its own record", fmt.Sprintln(string(record.Output), record.Commit, record.Fresh), fmt.Sprintln("secret\n", w.repo.Rev("HEAD"), true))
	w.equal("opening again", mine.open("main").Sandbox, mine.Sandbox)
}
