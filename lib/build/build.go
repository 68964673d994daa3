// Package build says which build of cb this program belongs to, and where its sibling programs are.
package build

import (
	"fmt"
	"os"
	"path/filepath"
)

// The channels. Each has its own review store, so that trying a branch never migrates or rotates the one in daily use.
const (
	Development = "development"
	Release     = "release"
)

// The Makefile sets these with the linker's -X flag.
var (
	// Version is the release, for people to read.
	Version = "dev"
	// ID is a digest of the sources and the channel. Programs talk only to programs with the same ID.
	ID = "unstamped"
	// Channel is Release in what make install builds. CB_STORE, set to either channel, overrides it.
	Channel = Development
)

// An override changes the id too, so that no program ever reaches a supervisor that serves the other channel's store.
func init() {
	if asked := os.Getenv("CB_STORE"); asked != Channel && (asked == Development || asked == Release) {
		Channel, ID = asked, ID+"-"+asked
	}
}

// String is what --version prints after the program's name.
func String() string { return Version + " (build " + ID + ")" }

// Sibling returns the path of one of cb's programs. It looks beside the running executable and never on PATH, which
// may lead into the repository under review.
func Sibling(name string) (string, error) {
	self, err := os.Executable()
	if err == nil {
		self, err = filepath.EvalSymlinks(self)
	}
	if err != nil {
		return "", fmt.Errorf("cannot find %s: %w", name, err)
	}
	path := filepath.Join(filepath.Dir(self), name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is missing from %s; install cb again", name, filepath.Dir(self))
	}
	return path, nil
}
