package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"code-browser/e2e/harness"
)

// A proxy is a running process that may reach one server on loopback, and nothing else.
type proxy struct {
	addr string
	pid  int
}

func (b *bench) freeAddr() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	defer listener.Close()
	return listener.Addr().String()
}

func (b *bench) startProxy(addr string, cmd *exec.Cmd) proxy {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	b.check(cmd.Start())
	b.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	b.tether(cmd.Process.Pid)
	harness.Eventually(b, cmd.Path+" to listen", func() bool {
		conn, err := net.Dial("tcp", addr)
		return err == nil && conn.Close() == nil
	})
	return proxy{addr, cmd.Process.Pid}
}

// tether ends a process group when the benchmark does, even by a signal that leaves no time to clean up.
func (b *bench) tether(group int) {
	guard := exec.Command("sh", "-c", "read -r _; kill -s KILL 0")
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: group}
	lifeline, err := guard.StdinPipe()
	b.check(err)
	b.check(guard.Start())
	b.Cleanup(func() {
		lifeline.Close()
		_ = guard.Wait()
	})
}

// startEgress logs every decision to a file. Its peers are spared that.
func (b *bench) startEgress(origin string) proxy {
	addr := b.freeAddr()
	log, err := os.Create(filepath.Join(harness.TempDir(b), "log"))
	b.check(err)
	defer log.Close()
	cmd := b.home.Command("cb-egress", "serve", "--listen", addr, "--preset", "containers,github", "--allow-private", origin)
	cmd.Stdout = log
	return b.startProxy(addr, cmd)
}

func (b *bench) startSquid(origin string) proxy {
	addr := b.freeAddr()
	config := b.writeConfig("squid.conf", fmt.Sprintf(`http_port %s
acl origin dst -n 127.0.0.1
acl originport port %s
http_access allow origin originport
http_access deny all
cache deny all
access_log none
cache_log /dev/null
pid_filename none
pinger_enable off
dns_nameservers 127.0.0.1
visible_hostname bench.test
max_filedescriptors 8192
`, addr, port(origin)))
	return b.startProxy(addr, b.home.Command(b.peer("squid"), "-N", "-n", "cbbench", "-f", config))
}

func (b *bench) startTinyproxy(origin string) proxy {
	addr := b.freeAddr()
	config := b.writeConfig("tinyproxy.conf", fmt.Sprintf(`Listen 127.0.0.1
Port %s
MaxClients 4096
Timeout 600
LogLevel Critical
ConnectPort %s
Filter %q
FilterDefaultDeny Yes
`, port(addr), port(origin), b.writeConfig("filter", `^127\.0\.0\.1$`+"\n")))
	return b.startProxy(addr, b.home.Command(b.peer("tinyproxy"), "-d", "-c", config))
}

func port(addr string) string { return addr[strings.LastIndexByte(addr, ':')+1:] }

func (b *bench) writeConfig(name, content string) string {
	path := filepath.Join(harness.TempDir(b), name)
	b.check(os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (b *bench) peer(name string) string {
	for _, candidate := range []string{name, "/usr/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path
		}
	}
	b.Fatalf("these rows compare cb with %s; install it", name)
	return ""
}
