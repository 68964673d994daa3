// Package token gets a secret from another program on this machine, and keeps it out of text.
package token

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"code-browser/lib/bounded"
	"code-browser/lib/subprocess"
)

const (
	// maxToken bounds what a tool may print, in bytes.
	maxToken = 4 << 10
	// patience leaves time to answer a keychain's dialog.
	patience = time.Minute
	// service is the name under which cb's tokens are in the keychain.
	service = "code-browser"
)

// passed lists the variables that a tool is given. No token is among them, since gh would hand that to any host.
var passed = []string{
	"HOME", "USER", "LOGNAME", "LANG", "TMPDIR", "GH_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME",
	"XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY",
}

// homebrew lists the prefixes that are git repositories only because that is how Homebrew updates itself.
var homebrew = []string{"/opt/homebrew", "/usr/local", "/usr/local/Homebrew", "/home/linuxbrew/.linuxbrew"}

// FromKeychain returns the token that the system's keychain holds for a host, or "".
func FromKeychain(ctx context.Context, host string) string {
	if runtime.GOOS == "darwin" {
		return FromTool(ctx, "security", "find-generic-password", "-s", service, "-a", host, "-w")
	}
	return FromTool(ctx, "secret-tool", "lookup", "service", service, "host", host)
}

// FromTool returns the token that a program prints, or "". Nothing else that it says is kept, as that may hold one too.
func FromTool(ctx context.Context, name string, args ...string) string {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !trusted(dir) })
	at := slices.IndexFunc(path, func(dir string) bool {
		info, err := os.Stat(filepath.Join(dir, name))
		return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 && trusted(filepath.Join(dir, name))
	})
	if at < 0 {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	out := bounded.NewBuffer(maxToken, io.ErrShortWrite)
	cmd := exec.CommandContext(ctx, filepath.Join(path[at], name), args...)
	cmd.Stdout = out
	cmd.Env = []string{"PATH=" + strings.Join(path, string(filepath.ListSeparator)), "GH_NO_UPDATE_NOTIFIER=1", "GH_PROMPT_DISABLED=1"}
	for _, variable := range passed {
		if value, ok := os.LookupEnv(variable); ok {
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
	}
	if err := subprocess.Run(cmd); err != nil {
		return ""
	}
	return Clean(out.String())
}

// Clean returns a token without the space around it, or "" if it could not stand in a header.
func Clean(token string) string {
	token = strings.TrimSpace(token)
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return ""
	}
	return token
}

// trusted reports whether a path lies outside every repository, both as it is spelled and as its links lead.
func trusted(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && filepath.IsAbs(path) && !inRepository(path) && !inRepository(resolved)
}

func inRepository(path string) bool {
	for dir := filepath.Clean(path); dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && !slices.Contains(homebrew, dir) {
			return true
		}
	}
	return false
}
