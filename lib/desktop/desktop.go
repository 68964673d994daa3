// Package desktop finds and starts the user's own programs, and never one from a repository.
package desktop

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
)

// LookOutside finds a program on PATH, unless it is under the untrusted directory.
func LookOutside(name, untrusted string) (string, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(program)
	if rel, relErr := filepath.Rel(untrusted, resolved); relErr == nil && filepath.IsLocal(rel) {
		return "", exec.ErrNotFound
	}
	return program, err
}

// RepositoryOf returns the top of the outermost working tree that holds a path, or "". A home under version control is
// not one.
func RepositoryOf(path string) (top string) {
	for ; path != filepath.Dir(path) && path != os.Getenv("HOME"); path = filepath.Dir(path) {
		if _, err := os.Lstat(filepath.Join(path, ".git")); err == nil {
			top = path
		}
	}
	return top
}

// Browse hands an address to BROWSER, or else to the desktop, and waits for that program to end. It has no terminal,
// and outlives its caller.
func Browse(address, untrusted string) error {
	name := os.Getenv("BROWSER")
	switch {
	case name != "":
	case runtime.GOOS == "darwin" && os.Getenv("SSH_CONNECTION") == "":
		name = "open"
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		name = "xdg-open"
	default:
		return errors.New("there is no desktop")
	}
	program, err := LookOutside(name, untrusted)
	if err != nil {
		return err
	}
	cmd := exec.Command(program, address)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	return cmd.Run()
}
