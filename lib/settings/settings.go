// Package settings resolves cb's settings from their layers: the defaults, the user's file, the part of that file for
// one repository, and the file on that repository's trusted branch.
//
//	layers := settings.Layers{User: settings.Read(profile.Config), Location: repository.Address()}
//	now := layers.Resolve()
//	layers.Repo, err = settings.ReadRepository(ctx, client, repository.Location, now.Repository)
//	go settings.Watch(ctx, layers.User, func(user settings.File) { layers.User = user; apply(layers.Resolve()) })
//
// A File never changes, so Layers can be copied and passed between goroutines freely.
package settings

import (
	"fmt"
	"strconv"
)

// Values are the settings in force.
type Values struct {
	View View
	// Keys holds, by command id, the bindings that differ from the defaults: those that the user set, and what is left
	// to a command that lost a key to one of them. An empty list leaves a command unbound.
	Keys       map[string][]string
	Repository Repository
	GitHub     GitHub
	Sandbox    Sandbox
	Index      Index
	Egress     Egress
	Remote     Remote
	MCP        MCP
	// Versions holds the toolchain versions that the user chose, by the id of a project.
	Versions map[string]string
}

// View is how a window looks when it opens.
type View struct {
	Theme            string // "auto", "dark" or "light"
	TabWidth         int
	Wrap             bool
	RemovedLines     bool
	Fold             bool
	SideBySide       bool
	IgnoreWhitespace bool
	ChangedOnly      bool
	Sidebar          string // "auto", "shown" or "hidden"
	Images           string // "auto", "kitty", "sixel" or "blocks"
}

// Repository says which of a repository's remotes and branches count. An empty name leaves the choice to cb-git.
type Repository struct {
	PrimaryRemote string
	TrustedRemote string
	TrustedBranch string
}

// Sandbox is about running the code under review.
type Sandbox struct {
	AutoStart bool
	Provider  string // "auto", "qemu", "vz", "namespace" or "remote"
	RequireVM bool
	Emulate   bool

	Devcontainer bool
	RunIn        string // "auto", "devcontainer" or "sandbox"

	MemoryMiB, CPUs, Processes, DiskGiB int
	IdleSeconds, PullSeconds            int
	PreviewPort                         int

	Toolchains []string // absolute paths
	Env        []string // NAME=VALUE
	Registries []string // NAME or NAME:PORT

	ScratchTemplate, Reuse bool
	ReuseGiB               int

	// Package images reads these.
	LanguageContainers bool
	ImageRegistry      string
	Images             []string // ECOSYSTEM=IMAGE or ECOSYSTEM:VERSION=IMAGE
}

// Index is about running indexers.
type Index struct {
	Auto bool
}

// Settings are the values in force, and what is wrong in the files that they came from.
type Settings struct {
	Values
	Problems []Problem
}

// A Scope is a layer that a value can come from. Each overrides those before it.
type Scope string

// The layers. cb writes to User and UserRepo alone.
const (
	Default  Scope = "default"
	User     Scope = "user"       // the user's file
	UserRepo Scope = "user-repo"  // [repos."<location>"] in the user's file
	Repo     Scope = "repository" // the file on the trusted branch
	// Strict stands in for a security key's value that cannot be read.
	Strict Scope = "strict"
)

// A Place is a line of a file. Line is 0 for the file as a whole.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Place) String() string {
	if p.Line == 0 {
		return p.File
	}
	return p.File + ":" + strconv.Itoa(p.Line)
}

// A Problem is something in a file that has no effect. Its text is foreign.
type Problem struct {
	Place
	// Key is empty if the whole file is at fault.
	Key     string `json:"key,omitempty"`
	Message string `json:"message"`
	// Ignored marks what a repository is not allowed to set, which is no mistake of the user's.
	Ignored bool `json:"ignored,omitempty"`
}

func (p Problem) Error() string { return fmt.Sprintf("%s: %s", p.Place, p.Message) }

// Layers are all that settings depend on. Any of them may be left out.
type Layers struct {
	// Commands are what keys can be bound to. With none, every id is taken on trust.
	Commands []Command
	User     File
	// Location is the top of a working tree, or a URL: see api.Repository.Address.
	Location string
	Repo     File
}
