// Package recipe says how each ecosystem's projects get their dependencies, their index and their language server. It
// only makes commands; a sandbox runs them.
package recipe

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"code-browser/cb-intel/internal/lsp"
	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/toolbox"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
)

const fetchTimeout, indexTimeout = 20 * time.Minute, time.Hour

//go:embed scripts/*.sh
var scripts embed.FS

// A Recipe is for one project.
type Recipe struct {
	// Manager is the package manager whose hosts its dependencies come from. Fetchers are the tools that fetch them.
	Manager  string
	Fetchers []toolbox.Tool
	// Indexer counts columns in Unit, unless its index says otherwise.
	Indexer, Server toolbox.Tool
	Unit            xref.Unit
	// Version is that of the toolchain to ask for.
	Version string
	// Toolchain is the tool that is to stand in for the place's own, if any.
	Toolchain string

	place   api.Place
	project *project.Project
	all     *project.Set
}

// For returns the recipe for one of a commit's projects, in a place.
func For(p *project.Project, all *project.Set, place api.Place) Recipe {
	r := map[api.Ecosystem]Recipe{
		api.EcosystemGo:     {Manager: "go", Indexer: toolbox.ScipGo, Server: toolbox.Gopls, Unit: xref.UTF8},
		api.EcosystemNode:   {Manager: "npm", Indexer: toolbox.ScipTypeScript, Server: toolbox.TypeScriptServer, Unit: xref.UTF16},
		api.EcosystemPython: {Manager: "pip", Fetchers: []toolbox.Tool{toolbox.UV}, Indexer: toolbox.ScipPython, Server: toolbox.Pyright, Unit: xref.UTF16},
		api.EcosystemRust: {
			Manager: "cargo", Fetchers: []toolbox.Tool{toolbox.RustAnalyzer}, Indexer: toolbox.RustAnalyzer, Server: toolbox.RustAnalyzer, Unit: xref.UTF8,
		},
	}[p.Ecosystem]
	if manager, ok := toolbox.NodeManagers[p.Manager]; ok {
		if r.Fetchers = []toolbox.Tool{manager}; manager.Program == "yarn" { // which has a registry of its own
			r.Manager = manager.Program
		}
	}
	r.project, r.all, r.place, r.Version = p, all, place, p.Version
	return r
}

func inside(dirs ...string) (absolute []string) {
	for _, dir := range dirs {
		absolute = append(absolute, path.Join(api.SandboxWorkspace, dir))
	}
	return absolute
}

// Root returns the project's folder in a sandbox.
func (r Recipe) Root() string { return inside(string(r.project.Root))[0] }

// state returns a folder outside the tree for what the project's tools make. Each place has its own.
func (r Recipe) state() string {
	parent := api.SandboxHome
	if r.place == api.PlaceDevcontainer { // whose user may be another
		parent = "/tmp"
	}
	return fmt.Sprintf("%s/.cb/%s-%.8x", parent, r.place, sha256.Sum256([]byte(r.project.ID)))
}

// command passes whatever came from the repository as arguments and variables, never as code.
func (r Recipe) command(timeout time.Duration, function string, args ...string) api.SandboxCommand {
	common, _ := scripts.ReadFile("scripts/common.sh")
	own, _ := scripts.ReadFile("scripts/" + string(r.project.Ecosystem) + ".sh")
	env := append(toolbox.Mirrors(), "CB_STATE="+r.state(), "CB_VERSION="+r.Version, "CB_MANAGER="+r.project.Manager,
		"CB_PLACE="+string(r.place))
	if r.Toolchain != "" {
		env = append(env, "CB_TOOLCHAIN="+path.Join(api.SandboxTools, r.Toolchain))
	}
	if r.place == api.PlaceImage { // downloads are shared with the VM and the other containers
		env = append(env, "GOPATH="+api.SandboxHome+"/go", "CARGO_HOME="+api.SandboxHome+"/.cargo")
	}
	if r.project.VersionFrom == project.FromSettings {
		env = append(env, "CB_CHOSEN=1")
	}
	return api.SandboxCommand{
		Argv: append([]string{"sh", "-c", toolbox.Shell(string(common) + string(own)), "sh", function}, args...),
		Dir:  r.Root(), Env: env, TimeoutMS: timeout.Milliseconds(),
	}
}

// AtHand returns the command that prints the version of the place's own toolchain.
func (r Recipe) AtHand() api.SandboxCommand { return r.command(time.Minute, "at_hand") }

// InUse returns the command that prints the version that the project gets, once it has been fetched for.
func (r Recipe) InUse() api.SandboxCommand { return r.command(time.Minute, "in_use") }

// Fetch returns the command that gets the dependencies, with lifecycle scripts off where the manager allows.
func (r Recipe) Fetch() api.SandboxCommand {
	if r.project.Ecosystem != api.EcosystemPython {
		return r.command(fetchTimeout, "fetch", inside(r.project.Units...)...)
	}
	var dirs, names []string
	for own, i := []*project.Project{r.project}, 0; i < len(own); i++ {
		dirs, names = append(dirs, string(own[i].Root)), append(names, own[i].Packages...)
		for _, member := range own[i].Members {
			dirs = append(dirs, string(member))
		}
		for _, id := range own[i].DependsOn {
			if p := r.all.Find(id); !slices.Contains(own, p) {
				own = append(own, p)
			}
		}
	}
	command := r.command(fetchTimeout, "fetch", inside(dirs...)...)
	command.Env = append(command.Env, "CB_OWN="+strings.Join(names, "\n"))
	return command
}

// A Pass is one run of an indexer. It prints SCIP whose paths are relative to Dir, a folder of the repository.
type Pass struct {
	api.SandboxCommand
	Dir string
}

// Passes returns the runs that index the project: one for each Go module, and otherwise one.
func (r Recipe) Passes() (passes []Pass) {
	if r.project.Ecosystem != api.EcosystemGo {
		return []Pass{{r.command(indexTimeout, "index", inside(r.project.Units...)...), string(r.project.Root)}}
	}
	for _, unit := range r.project.Units {
		passes = append(passes, Pass{r.command(indexTimeout, "index", inside(unit)...), unit})
	}
	return passes
}

// Serve returns the command that is the language server.
func (r Recipe) Serve() api.SandboxCommand { return r.command(0, "serve") }

// Config returns what to tell the language server. None is asked for diagnostics, which cb would not show.
func (r Recipe) Config() lsp.Config {
	config := lsp.Config{Root: r.Root(), Limits: lsp.UsualLimits}
	switch r.project.Ecosystem {
	case api.EcosystemGo:
		config.Options = json.RawMessage(`{"linksInHover": false, "staticcheck": false}`)
	case api.EcosystemNode:
		// The syntax server answers while the project loads, and names the import instead of the definition.
		config.Options = json.RawMessage(`{"tsserver": {"useSyntaxServer": "never"}, "disableAutomaticTypingAcquisition": true}`)
	case api.EcosystemPython:
		config.Settings = map[string]json.RawMessage{"python": fmt.Appendf(nil, `{"pythonPath": "%s/venv/bin/python"}`, r.state())}
	case api.EcosystemRust:
		config.Options = json.RawMessage(`{"checkOnSave": false, "cachePriming": {"enable": false}, "diagnostics": {"enable": false}}`)
		config.Settings, config.Loads = map[string]json.RawMessage{"rust-analyzer": config.Options}, true
	}
	return config
}
