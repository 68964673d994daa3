package git

import (
	"fmt"
	"slices"
	"strings"

	"code-browser/lib/gitid"
)

// A Command is one of the few ways in which cb runs git.
type Command int

// The commands. Only PackObjects writes, and none but CatFile is given a revision that is not an object id.
const (
	Blame Command = iota
	CatFile
	CatMany
	DiffBlobs
	DiffFiles
	DiffTree
	ForEachRef
	Grep
	HeadID
	LsTree
	MergeBase
	PackObjects
	RevList
	SymbolicRef
)

type description struct {
	name  string
	flags string
	// config holds settings for this command alone.
	config string
	// answersWithOne is set if exit status 1 is an answer, such as "nothing found", and no failure.
	answersWithOne bool
	// characters is set if the command must read bytes as UTF-8. Loading a locale slows the others down.
	characters bool
}

const patchFlags = "--unified=0 --text --no-color --no-ext-diff --no-textconv"

var commands = [...]description{
	Blame: {name: "blame", flags: "--incremental --root --no-textconv"},
	// These processes stay, so they may not hold on to much of what they have read.
	CatFile: {
		name: "cat-file", flags: "--batch-command",
		config: "core.deltaBaseCacheLimit=2m core.packedGitWindowSize=256k core.packedGitLimit=2m core.bigFileThreshold=1m",
	},
	// This one is for one long run of ids, whose deltas share bases.
	CatMany:     {name: "cat-file", flags: "--batch-command"},
	DiffBlobs:   {name: "diff", flags: patchFlags},
	DiffFiles:   {name: "diff", flags: "--no-index " + patchFlags, answersWithOne: true},
	DiffTree:    {name: "diff-tree", flags: "-r -z --ignore-submodules=none --no-ext-diff --no-textconv"},
	ForEachRef:  {name: "for-each-ref"},
	Grep:        {name: "grep", flags: "-z -n -I --column --no-color --no-textconv", answersWithOne: true, characters: true},
	HeadID:      {name: "rev-parse", flags: "--quiet --verify HEAD", answersWithOne: true},
	LsTree:      {name: "ls-tree", flags: "-r -z --full-tree"},
	MergeBase:   {name: "merge-base", answersWithOne: true},
	PackObjects: {name: "pack-objects", flags: "--quiet --delta-base-offset --non-empty"},
	RevList:     {name: "rev-list"},
	SymbolicRef: {name: "symbolic-ref", flags: "--quiet", answersWithOne: true},
}

// A Call is a command with its arguments. The three kinds are kept apart, so that none can pass for another.
type Call struct {
	Command Command
	// Flags each start with a dash, and carry their value in the same word.
	Flags []string
	// IDs are full object ids. A leading ^ excludes a commit's history.
	IDs []string
	// Paths are literal paths, or full ref names for the commands that take those.
	Paths []string
	// Input is what git reads from its standard input.
	Input string
}

// args returns what follows "git" on the command line.
func (c Call) args() ([]string, error) {
	d := commands[c.Command]
	for _, flag := range c.Flags {
		if !strings.HasPrefix(flag, "-") || flag == "--" {
			return nil, fmt.Errorf("%q is not a flag of git %s", flag, d.name)
		}
	}
	for _, id := range c.IDs {
		if !gitid.Valid(strings.TrimPrefix(id, "^")) {
			return nil, fmt.Errorf("git %s was given %q in place of an object id", d.name, id)
		}
	}
	var global []string
	for setting := range strings.FieldsSeq(d.config) {
		global = append(global, "-c", setting)
	}
	return slices.Concat(global, []string{d.name}, strings.Fields(d.flags), c.Flags, c.IDs, []string{"--"}, c.Paths), nil
}
