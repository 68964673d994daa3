package harness

import (
	"net"
	"os/exec"
	"path/filepath"
	"testing"
)

// The process holds much memory, since it is while this is freed that it looks gone and still listens.
func TestAKilledProcessNoLongerListens(t *testing.T) {
	home := shellHome(t)
	path := filepath.Join(home.Dir, "s")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	must(t, err)
	listener.SetUnlinkOnClose(false)
	socket, err := listener.File()
	must(t, err)

	holder := exec.CommandContext(t.Context(), "dd", "if=/dev/zero", "bs=268435456")
	holder.Env, holder.ExtraFiles = append(holder.Env, "CB_HOME="+home.Dir), append(holder.ExtraFiles, socket)
	filled, err := holder.StdoutPipe()
	must(t, err)
	must(t, holder.Start())
	defer func() { _ = holder.Wait() }()
	must(t, socket.Close())
	must(t, listener.Close())
	_, err = filled.Read(make([]byte, 1))
	must(t, err)

	home.Kill(holder.Process.Pid)
	if conn, err := net.Dial("unix", path); err == nil {
		conn.Close()
		t.Error("the socket of a killed process took a connection")
	}
}
