package toolbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"path"
	"strings"
	"time"

	"code-browser/cb-intel/internal/sandbox"
	"code-browser/cb-intel/internal/turns"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const installTimeout = 30 * time.Minute

//go:embed install.sh
var installScript string

// A Toolbox is safe for concurrent use. It installs each tool once, however many ask at a time.
type Toolbox struct {
	turns turns.Table
}

func script(folder string, args ...string) api.SandboxCommand {
	return api.SandboxCommand{
		Argv: append([]string{"sh", "-c", Shell(installScript), "sh"}, args...), Dir: cmp.Or(folder, "/"),
		Env: Mirrors(), TimeoutMS: installTimeout.Milliseconds(),
	}
}

// Get makes a tool available, and returns what to list among a command's tools: nothing, if the sandbox has a suitable
// one of its own. Otherwise a suitable one of the host's is copied, and failing that the pinned one is installed.
func (t *Toolbox) Get(ctx context.Context, box sandbox.Box, tool Tool, log *sandbox.Log) (folders []string, err error) {
	name := tool.folder()
	end, err := t.turns.Take(ctx, name)
	if err != nil {
		return nil, err
	}
	defer end()
	if done, err := box.Installed(ctx, name); done || err != nil {
		return []string{name}, err
	}
	if err := box.Run(ctx, script("", "suitable", tool.Program, tool.oldest()), wire.Streams{}); !sandbox.Failed(err) {
		return nil, err
	}
	install := func(manager string, input io.ReadCloser, args ...string) error {
		defer input.Close()
		return box.Install(ctx, name, manager, script(path.Join(api.SandboxTools, name), args...), wire.Streams{Stdin: input, Stdout: log, Stderr: log})
	}
	if programs, ok := onHost(append([]string{tool.Program}, tool.also...)...); ok {
		fmt.Fprintf(log, "\n$ trying the host's %s\n", tool.Program)
		if err := install("", pack(programs), "adopt", tool.Program, tool.oldest()); !sandbox.Failed(err) {
			return []string{name}, err
		}
	}
	var helpers []program
	if tool.manager == "rustup" {
		helpers, _ = onHost(tool.manager)
	}
	fmt.Fprintf(log, "\n$ installing %s with %s\n", tool, tool.manager)
	if err = install(tool.manager, pack(helpers), append([]string{"with_" + tool.manager}, tool.packages...)...); sandbox.Failed(err) {
		err = fmt.Errorf("cannot install %s (%w): %s", tool, err, log.Complaint())
	}
	return []string{name}, err
}

// Introduce lets the proxy learn the hosts of a package manager, once for each choice of mirrors. A tool that was found
// on the host has shown it none.
func (t *Toolbox) Introduce(ctx context.Context, box sandbox.Box, manager string, tools []string, log *sandbox.Log) error {
	name := fmt.Sprintf("%s-hosts-%.4x", manager, sha256.Sum256([]byte(strings.Join(Mirrors(), "\n"))))
	end, err := t.turns.Take(ctx, name)
	if err != nil {
		return err
	}
	defer end()
	if done, err := box.Installed(ctx, name); done || err != nil {
		return err
	}
	fmt.Fprintf(log, "\n$ finding the hosts of %s\n", manager)
	command := script("", "reach_"+manager)
	command.Tools = tools
	return box.Install(ctx, name, manager, command, wire.Streams{Stdout: log, Stderr: log})
}
