package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// workspaces are a list of patterns, which yarn also takes inside an object.
type workspaces []string

// UnmarshalJSON implements json.Unmarshaler.
func (w *workspaces) UnmarshalJSON(data []byte) error {
	var nested struct{ Packages []string }
	if json.Unmarshal(data, &nested) != nil {
		_ = json.Unmarshal(data, &nested.Packages)
	}
	*w = nested.Packages
	return nil
}

func readNode(files Files, dir string) manifest {
	var pkg struct {
		Name, PackageManager                                                  string
		Workspaces                                                            workspaces
		Engines, Volta                                                        struct{ Node string }
		Dependencies, DevDependencies, OptionalDependencies, PeerDependencies map[string]string
	}
	var pnpm struct{ Packages []string }
	m := manifest{named: map[string]bool{}}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(cmp.Or(files.read(dir, "package.json"), "{}")), &pkg)); ok {
		m.check(syntax, dir, "package.json") // a field of another type spoils only itself
	}
	m.check(yaml.Unmarshal([]byte(files.read(dir, "pnpm-workspace.yaml")), &pnpm), dir, "pnpm-workspace.yaml")

	m.name, m.manager = pkg.Name, nodeManager(files, dir, pkg.PackageManager)
	m.requires.state(pkg.Engines.Node, dir, "package.json")
	m.pin.state(pkg.Volta.Node, dir, "package.json")
	for _, pattern := range slices.Concat(pkg.Workspaces, pnpm.Packages) {
		if excluded, ok := strings.CutPrefix(pattern, "!"); ok {
			m.excluded = append(m.excluded, excluded)
		} else {
			m.members = append(m.members, pattern)
		}
	}
	for _, table := range []map[string]string{pkg.Dependencies, pkg.DevDependencies, pkg.OptionalDependencies, pkg.PeerDependencies} {
		for name, spec := range table {
			switch protocol, target, _ := strings.Cut(spec, ":"); {
			case protocol == "workspace" && !strings.HasPrefix(target, "."):
				m.named[name] = true
			case protocol == "workspace", protocol == "file", protocol == "link", protocol == "portal":
				m.depend(dir, target)
			}
		}
	}
	return m
}

// nodeManager tells yarn 1 from its successors, which take other flags.
func nodeManager(files Files, dir, declared string) string {
	name, version, _ := strings.Cut(declared, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, name) {
		switch name = "npm"; {
		case files.has(dir, "pnpm-lock.yaml"), files.has(dir, "pnpm-workspace.yaml"):
			name = "pnpm"
		case files.has(dir, "yarn.lock"):
			name = "yarn"
		case files.has(dir, "bun.lock"), files.has(dir, "bun.lockb"):
			name = "bun"
		}
	}
	if name == "yarn" && (files.has(dir, ".yarnrc.yml") || version != "" && !strings.HasPrefix(version, "1.")) {
		return "yarn-berry"
	}
	return name
}
