// Package toolbox gets indexers, language servers and package managers into sandboxes.
package toolbox

import (
	"cmp"
	"strings"
)

// A Tool is a program at a pinned version.
type Tool struct {
	// Program is what it is run as.
	Program, Version string
	// least is the oldest version that will do if the host has one. It defaults to Version.
	least string
	// ways are tried in order.
	ways []way
	// toolchain marks one that is more than a program, so that no copy of the host's will do.
	toolchain bool
	// also are the other programs that a copy of the host's must have.
	also []string
}

// A way is the function of install.sh for a package manager, with its arguments.
type way struct {
	manager string
	args    []string
}

func (t Tool) String() string { return t.Program + " " + t.Version }

// folder names it for cb-vm.
func (t Tool) folder() string { return t.Program + "-" + t.Version }

func (t Tool) oldest() string { return cmp.Or(t.least, t.Version) }

func npm(program, spec string, also ...string) Tool {
	return Tool{Program: program, Version: spec[strings.LastIndexByte(spec, '@')+1:], ways: []way{{"npm", []string{spec}}}, also: also}
}

func goTool(program, path, version string) Tool {
	return Tool{Program: program, Version: version, ways: []way{{"go", []string{path + "@v" + version}}}}
}

// The tools. .ci/indexers installs the same versions for the tests.
var (
	ScipGo = goTool("scip-go", "github.com/scip-code/scip-go/cmd/scip-go", "0.2.9")
	Gopls  = goTool("gopls", "golang.org/x/tools/gopls", "0.23.0")

	ScipTypeScript   = npm("scip-typescript", "@sourcegraph/scip-typescript@0.4.0")
	TypeScriptServer = Tool{
		Program: "typescript-language-server", Version: "5.3.0", also: []string{"tsc"},
		ways: []way{{"npm", []string{"typescript-language-server@5.3.0", "typescript@5.9.3"}}},
	}

	ScipPython = npm("scip-python", "@sourcegraph/scip-python@0.6.6")
	Pyright    = npm("pyright", "pyright@1.1.414", "pyright-langserver")
	UV         = Tool{Program: "uv", Version: "0.13.15", ways: []way{{"pip", []string{"uv==0.13.15"}}}}

	RustAnalyzer = Tool{
		Program: "rust-analyzer", Version: "1.96.0", least: "1.85.0",
		ways: []way{{"rustup", []string{"1.96.0"}}, {"debian", []string{debianPins}}},
	}

	// NodeManagers are those other than npm, by the names that projects have for them.
	NodeManagers = map[string]Tool{
		"pnpm":       npm("pnpm", "pnpm@10.34.10"),
		"yarn":       npm("yarn", "yarn@1.22.22"),
		"yarn-berry": npm("yarn", "@yarnpkg/cli-dist@4.18.1"),
		"bun":        npm("bun", "bun@1.5.0"),
	}
)
