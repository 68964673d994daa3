package served

import (
	"context"
	"fmt"
	"strings"

	"code-browser/e2e/harness"
	"code-browser/e2e/standin"
	"code-browser/lib/rest"
)

// Boxes is a running server that can reach a forge and has its GitHub App, and a user of that server.
//
//	boxes := served.NewBoxes(t, repo).Create("dev", "--token-env", "FORGE_TOKEN")
//	boxes.Sh("dev", "git log")
type Boxes struct {
	Server *Server
	Forge  *standin.Forge
	// User has the token called alice. Home is hers: it uses the server, and has standin.Token in FORGE_TOKEN.
	User User
	Home *harness.Home
}

// NewBoxes takes more flags for the server. The forge has copies of the repository.
func NewBoxes(t harness.T, repo *harness.Repo, flags ...string) *Boxes {
	t.Helper()
	b := &Boxes{Forge: standin.NewForge(t, repo), Server: New(t), Home: harness.NewHome(t).With("FORGE_TOKEN=" + standin.Token)}
	b.Server.Home = b.Server.Home.With("SSL_CERT_FILE=" + b.Forge.CAFile)
	b.Server.Configure("[egress]", "presets = []", fmt.Sprintf("allow_private = [%q]", b.Forge.Host),
		"[sandbox]", "emulate = true", "memory_mib = 400", "cpus = 1", "scratch_template = false",
		// git would not use the proxy for a name under localhost.
		`env = ["no_proxy=", "NO_PROXY=", "GIT_AUTHOR_NAME=box", "GIT_COMMITTER_NAME=box", "EMAIL=box@example.invalid"]`,
	).Start(append([]string{"--github-app-id", standin.AppID, "--github-app-key", b.Forge.AppKeyFile, "--github-app-host", b.Forge.Host}, flags...)...)
	b.User = b.Server.User("alice")
	b.User.Join(b.Home)
	return b
}

// Create makes a box that has cloned standin.Project, with more flags for cb box create.
func (b *Boxes) Create(name string, flags ...string) *Boxes {
	b.Server.t.Helper()
	b.Home.Output("cb", append([]string{"box", "create", name, "--repo", b.Forge.URL(standin.Project)}, flags...)...)
	return b
}

// Try runs a script in a running box's workspace, and returns both its outputs and whether it succeeded.
func (b *Boxes) Try(name, script string) (output string, ok bool) {
	b.Server.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 4*harness.Patience) // the box may be emulated, and still booting
	defer cancel()
	var out harness.Printed
	run, err := b.User.Client.Exec(ctx, name, rest.Command{Argv: []string{"sh", "-ec", script}}, out.Streams())
	b.Server.must(err)
	return out.String() + run.Reason, run.ExitCode == 0
}

// Sh is Try for a script that must succeed. It drops the last newline.
func (b *Boxes) Sh(name, script string) string {
	b.Server.t.Helper()
	output, ok := b.Try(name, script)
	if !ok {
		b.Server.t.Fatalf("%s: %.2000s", script, output)
	}
	return strings.TrimSuffix(output, "\n")
}
