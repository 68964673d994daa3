// Package build says which build of cb this program belongs to, and where its sibling programs are.
package build

import (
	"fmt"
	"os"
	"path/filepath"
)

// The Makefile sets both with the linker's -X flag.
var (
	// Version is the release, for people to read.
	Version = "dev"
	// ID is a digest of the sources. Programs talk only to programs with the same ID.
	ID = "unstamped"
)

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
		return "", fmt.Errorf("%s is missing from %s; run make install again", name, filepath.Dir(self))
	}
	return path, nil
}
