//go:build linux

package sshd

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"code-browser/lib/api"
)

const (
	shProfile = `# /etc/profile may have replaced the box's PATH.
PATH=${CB_PATH:-$PATH}
`
	// bashProfile is a file apart, since a template's installers often leave a .profile.
	bashProfile = shProfile + `PS1='$CB_BOX:\w\$ '
if [ -f ~/.profile ]; then . ~/.profile; fi
if [ -f ~/.bashrc ]; then . ~/.bashrc; fi
`
)

// findShell prefers bash, which editors expect.
func findShell() string {
	if path, err := exec.LookPath("/bin/bash"); err == nil {
		return path
	}
	return "/bin/sh"
}

// seedProfile writes the shell's profile, unless the home has one. A shell works without it, so a failure stops nothing.
func seedProfile(shell string) {
	name, profile := ".profile", shProfile
	if filepath.Base(shell) == "bash" {
		name, profile = ".bash_profile", bashProfile
	}
	file, err := os.OpenFile(filepath.Join(api.SandboxHome, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err == nil {
		_, _ = file.WriteString(profile)
		file.Close()
	}
}

// environment is what each session starts with. Some programs take the SSH variables to mean that they are remote.
func (s *server) environment() []string {
	return append(os.Environ(),
		"SHELL="+s.shell, "CB_PATH="+os.Getenv("PATH"), "SSH_CONNECTION=127.0.0.1 0 127.0.0.1 22", "SSH_CLIENT=127.0.0.1 0 22")
}

// acceptsVariable turns away the client's locale, which stock configurations send and a box is unlikely to have.
func acceptsVariable(name string) bool {
	return name != "" && name != "LANG" && !strings.HasPrefix(name, "LC_") && !strings.Contains(name, "=")
}

// login is the shell of a session with no command. A person at a terminal starts in the checkout.
func (s *session) login() *exec.Cmd {
	cmd := &exec.Cmd{Path: s.shell, Args: []string{"-" + filepath.Base(s.shell)}, Dir: enterable(api.SandboxHome)}
	if s.terminal != nil {
		cmd.Dir = enterable(api.SandboxWorkspace)
	}
	return cmd
}

func atHome(argv ...string) *exec.Cmd {
	return &exec.Cmd{Path: argv[0], Args: argv, Dir: enterable(api.SandboxHome)}
}

// enterable falls back on the root, so that a user whose chmod went astray can come in and mend it.
func enterable(dir string) string {
	if unix.Access(dir, unix.X_OK) != nil {
		return "/"
	}
	return dir
}
