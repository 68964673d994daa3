//go:build linux

package docker

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/api"
)

// FindConfig returns the path in the workspace of the devcontainer's configuration, or "".
func FindConfig() string {
	workspace, err := os.OpenRoot(rootfs.Sandbox + api.SandboxWorkspace)
	if err != nil {
		return ""
	}
	defer workspace.Close()
	return configIn(workspace.FS())
}

// configIn looks in the order of the specification. Of several in subfolders, it takes the first by name.
func configIn(tree fs.FS) string {
	places := []string{".devcontainer/devcontainer.json", ".devcontainer.json"}
	// Opening anything but a folder could block.
	if info, err := fs.Stat(tree, ".devcontainer"); err == nil && info.IsDir() {
		folders, _ := fs.ReadDir(tree, ".devcontainer")
		for _, folder := range folders {
			places = append(places, path.Join(".devcontainer", folder.Name(), "devcontainer.json"))
		}
	}
	for _, place := range places {
		if info, err := fs.Stat(tree, place); err == nil && info.Mode().IsRegular() {
			return place
		}
	}
	return ""
}

// An outcome is what devcontainer up prints.
type outcome struct {
	Message, Description string
	ContainerID          string
	MergedConfiguration  struct {
		// These are as the repository wrote them, and the CLI checks neither.
		ForwardPorts, PortsAttributes json.RawMessage
		PostAttachCommands            []json.RawMessage
	}
}

// failure takes the most telling of what the CLI said and what Docker did.
func (o outcome) failure(complaint string) string {
	switch {
	case o.Description != "" && !strings.HasPrefix(o.Description, "An error occurred"):
		return o.Description
	case strings.HasPrefix(o.Message, "Command failed: docker") && complaint != "": // the rest is only a long command line
		return complaint
	}
	return cmp.Or(o.Message, o.Description)
}

// ports takes numbers, and strings such as "db:5432". It skips what is neither.
func (o outcome) ports() (ports []api.ForwardPort) {
	var entries []json.RawMessage
	var attributes map[string]struct{ Label string }
	_ = json.Unmarshal(o.MergedConfiguration.ForwardPorts, &entries)
	_ = json.Unmarshal(o.MergedConfiguration.PortsAttributes, &attributes)
	for _, entry := range entries {
		text := strings.Trim(string(entry), `"`)
		service, number := "", text
		if before, after, ok := strings.Cut(text, ":"); ok {
			service, number = before, after
		}
		port, err := strconv.ParseUint(number, 10, 16)
		if err == nil && port != 0 && !slices.ContainsFunc(ports, func(p api.ForwardPort) bool { return p.Port == uint16(port) }) {
			ports = append(ports, api.ForwardPort{Port: uint16(port), Label: cmp.Or(attributes[text].Label, attributes[number].Label, service)})
		}
	}
	return ports
}

// devcontainer runs the CLI as the commands' user, to whose uid it maps the container's.
func (j job) devcontainer(ctx context.Context) (c container, ports []api.ForwardPort, err error) {
	config := FindConfig()
	if config == "" {
		return c, nil, errors.New("its configuration is gone from the workspace")
	}
	// Configurations count on the folder having the repository's name.
	folder := path.Join("/workspaces", cmp.Or(j.Project, "workspace"))
	if err := rootfs.ShowWorkspace(folder); err != nil {
		return c, nil, err
	}
	cli := func(verb string, args ...string) []string {
		return slices.Concat([]string{"devcontainer", verb, "--workspace-folder", folder, "--config", path.Join(folder, config)}, args)
	}

	fmt.Fprintln(j.log, "Reading", config)
	downloads, err := keepDownloads()
	if err != nil {
		return c, nil, err
	}
	// The built-in frontend does all that features need, and the directive would fetch another from Docker Hub.
	up := cli("up", "--remove-existing-container", "--include-merged-configuration", "--omit-syntax-directive", "--skip-post-attach")
	text, err := j.run(ctx, append(up, downloads...)...)
	var result outcome
	if unreadable := json.Unmarshal(text, &result); err != nil && result.Message != "" {
		return c, nil, errors.New(result.failure(j.log.complaint))
	} else if err = cmp.Or(err, unreadable); err != nil {
		return c, nil, err
	}

	// The CLI alone knows the user, and what its login shell and remoteEnv make of the environment.
	fmt.Fprintln(j.log, "Reading the container's environment")
	c = container{id: result.ContainerID, grafts: []string{api.SandboxHome, api.SandboxTools}}
	if text, err = j.run(ctx, cli("exec", "--container-id", c.id, kit+kitAgent, ModeDescribe)...); err == nil {
		err = json.Unmarshal(text, &c.setting)
	}
	if err != nil {
		return c, nil, fmt.Errorf("nothing can run in it: %w", err)
	}
	c.Env = without(c.Env, "PWD", "OLDPWD", "SHLVL", "_")
	if !strings.HasPrefix(c.Dir+"/", api.SandboxWorkspace+"/") {
		c.grafts = append(c.grafts, api.SandboxWorkspace)
	}

	if len(result.MergedConfiguration.PostAttachCommands) > 0 {
		c.attachment = j.attach(ctx, cli("run-user-commands", "--container-id", c.id))
	}
	return c, result.ports(), nil
}
