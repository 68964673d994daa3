package toolbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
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

// holds runs a test of the script's where a box's commands run.
func holds(ctx context.Context, box sandbox.Box, tools []string, test ...string) (bool, error) {
	command := script("", test...)
	command.Tools = tools
	err := box.Run(ctx, command, wire.Streams{})
	if sandbox.Failed(err) {
		return false, nil
	}
	return err == nil, err
}

// Get makes a tool available where a box's commands run, and returns what to list among a command's tools. A suitable one
// that is there already needs nothing. Otherwise a suitable one of the host's is copied, and failing that the pinned one
// is installed. A tool from npm brings a Node along, if the place has none that will do.
func (t *Toolbox) Get(ctx context.Context, box sandbox.Box, tool Tool, log *sandbox.Log) (folders []string, err error) {
	if tool.ways[0].manager == "npm" {
		if folders, err = t.runtime(ctx, box, log); err != nil {
			return nil, err
		}
	}
	installed, err := box.Installed(ctx, tool.folder())
	if err != nil {
		return nil, err
	}
	if !installed || box.Contained() { // a container's own is sure to run there
		if has, err := holds(ctx, box, folders, "suitable", tool.Program, tool.oldest()); has || err != nil {
			return folders, err
		}
	}
	if !installed {
		err = t.install(ctx, box, tool, folders, log)
	}
	return append(folders, tool.folder()), err
}

func (t *Toolbox) runtime(ctx context.Context, box sandbox.Box, log *sandbox.Log) ([]string, error) {
	if has, err := holds(ctx, box, nil, "has_node", oldestNode); has || err != nil {
		return nil, err
	}
	folder, err := t.Install(ctx, box, node(usualNode), log)
	return []string{folder}, err
}

// Install returns the folder of a toolchain, which it installs if need be.
func (t *Toolbox) Install(ctx context.Context, box sandbox.Box, toolchain Tool, log *sandbox.Log) (string, error) {
	return toolchain.folder(), t.install(ctx, box, toolchain, nil, log)
}

// install tries each way to get a tool, with the help of some others.
func (t *Toolbox) install(ctx context.Context, box sandbox.Box, tool Tool, helpers []string, log *sandbox.Log) error {
	name := tool.folder()
	end, err := t.turns.Take(ctx, name)
	if err != nil {
		return err
	}
	defer end()
	if done, err := box.Installed(ctx, name); done || err != nil {
		return err
	}
	try := func(manager string, input io.ReadCloser, args ...string) error {
		defer input.Close()
		command := script(path.Join(api.SandboxTools, name), args...)
		command.Tools = helpers
		return box.Install(ctx, name, manager, command, wire.Streams{Stdin: input, Stdout: log, Stderr: log})
	}
	if programs, ok := onHost(append([]string{tool.Program}, tool.also...)...); ok && !tool.toolchain {
		fmt.Fprintf(log, "\n$ trying the host's %s\n", tool.Program)
		if err := try("", pack(programs), "adopt", tool.Program, tool.oldest()); !sandbox.Failed(err) {
			return err
		}
	}
	for _, w := range tool.ways {
		var input []program
		args := append([]string{"with_" + w.manager}, w.args...)
		switch w.manager {
		case "rustup":
			input, _ = onHost(w.manager)
		case "debian":
			args = slices.Concat(args, strings.Fields(os.Getenv("CB_DEBIAN_MIRRORS")), debianMirrors("/etc/apt"))
		}
		fmt.Fprintf(log, "\n$ installing %s with %s\n", tool, w.manager)
		if err = try(w.manager, pack(input), args...); !sandbox.Failed(err) {
			return err
		}
	}
	return fmt.Errorf("cannot install %s (%w): %s", tool, err, log.Complaint())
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
	command := script("", "reach_"+manager)
	command.Tools = tools
	if tool, ok := NodeManagers[manager]; ok && tools == nil { // a container's own is not where this will run
		if command.Tools, err = t.Get(ctx, box.In(api.PlaceSandbox, ""), tool, log); err != nil {
			return err
		}
	}
	fmt.Fprintf(log, "\n$ finding the hosts of %s\n", manager)
	return box.Install(ctx, name, manager, command, wire.Streams{Stdout: log, Stderr: log})
}
