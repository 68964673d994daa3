//go:build linux && qemu

package boxes

import (
	"testing"

	"code-browser/e2e/standin"
	"code-browser/lib/rest"
)

func TestAVMsFilesOutlastAKill(t *testing.T) {
	w := newWorld(t, "--provider", "qemu")
	// A script waits longer than cb box is given to, which an emulated boot may need.
	_, err := w.User.Client.Create(t.Context(), rest.CreateSandbox{
		Name: "dev", Mode: rest.ModeBox, Repository: &rest.CreateRepository{URL: w.Forge.URL(standin.Project), Token: standin.Token},
	})
	w.must(err)
	w.contains(w.Sh("dev", "cat /proc/version"), "(cb@guest)")
	w.Home.Output("scp", w.client("config.toml", "dev.cb:copied")...)
	w.sshOutput("echo last words >>/workspace/README")
	w.Server.Kill()
	w.Server.Start()
	w.equal(w.Sh("dev", "cat README ~/copied")+"\n", "private\nlast words\n"+w.Home.Output("cat", "config.toml"))
}
