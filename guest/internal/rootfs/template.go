//go:build linux

package rootfs

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"code-browser/lib/api"
)

// templates holds the layers of a namespace's template, by number. Each was the scratch space of an earlier sandbox. In a
// VM it is empty, since the host stacks the disks.
const templates = "/templates"

func (b *builder) bindTemplate(top string, layers []string) {
	for n, layer := range layers {
		target := fmt.Sprint(top, templates, "/", n)
		b.bind(layer, target)
		b.seal(target, unix.AT_RECURSIVE)
	}
}

// inherited lists a folder of the scratch space in each layer of the template that has it, newest first.
func inherited(folder string) (dirs []string) {
	layers, _ := os.ReadDir(templates)
	for n := range layers {
		dir := fmt.Sprint(templates, "/", n, "/", folder)
		if info, err := os.Lstat(dir); err == nil && info.IsDir() {
			dirs = append(dirs, dir)
		}
	}
	slices.Reverse(dirs)
	return dirs
}

// inheritHome puts the template's home under the sandbox's own.
func (b *builder) inheritHome() {
	if lower := inherited("home"); len(lower) > 0 {
		b.layer(strings.Join(lower, ":"), scratch+"/home", scratch+"/home.work", sandbox+api.SandboxHome, "userxattr")
	}
}

// mountWorkspace shows source under all that was written to the workspace before.
func (r *Root) mountWorkspace(b *builder, source string) {
	// A user namespace may have neither redirects nor copies of metadata alone.
	options := "userxattr"
	if r.vm {
		options = "metacopy=on"
	}
	b.userDir(scratch + "/workspace/upper")
	b.overlay(strings.Join(append(inherited("workspace/upper"), source), ":"), scratch+"/workspace", sandbox+api.SandboxWorkspace, options)
}
