// Package profile says where one instance of cb keeps its files and sockets.
package profile

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"code-browser/lib/build"
)

const (
	// Default names the profile that is used when none is asked for.
	Default = "default"

	appName = "code-browser"
	maxName = 64
	// macOS allows a socket's path 104 bytes. This leaves room for a service's name.
	maxRunDir = 80
)

// A Profile is a set of directories. Two profiles share nothing.
type Profile struct {
	Name   string
	Config string // the user's settings file
	Data   string // what must be kept
	Cache  string // what can be made again
	Logs   string
	Run    string // sockets
}

// Load returns the named profile; for an empty name, the one that CB_PROFILE names, or else the default one.
// It creates nothing.
func Load(name string) (Profile, error) {
	if name == "" {
		name = os.Getenv("CB_PROFILE")
	}
	if name == "" {
		name = Default
	}
	if !validName(name) {
		return Profile{}, fmt.Errorf("%q is no profile name: use up to %d lower-case letters, digits, - and _", name, maxName)
	}
	p, err := roots()
	if err != nil {
		return Profile{}, err
	}
	p.Name = name
	if name != Default {
		p.Config = filepath.Join(filepath.Dir(p.Config), "config."+name+".toml")
		for _, dir := range []*string{&p.Data, &p.Cache, &p.Logs} {
			*dir = filepath.Join(*dir, "profiles", name)
		}
	}
	p.Run = runDir(p.Data)
	return p, nil
}

// validName admits no capitals, because a file system that ignores case would make two profiles one.
func validName(name string) bool {
	return len(name) <= maxName && name[0] != '-' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// roots returns the default profile's directories.
func roots() (Profile, error) {
	if dir := os.Getenv("CB_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Profile{
			Config: filepath.Join(dir, "config.toml"),
			Data:   filepath.Join(dir, "data"),
			Cache:  filepath.Join(dir, "cache"),
			Logs:   filepath.Join(dir, "logs"),
		}, err
	}
	var err error
	xdg := func(variable, fallback string) string {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return filepath.Join(dir, appName)
		}
		home := os.Getenv("HOME")
		if !filepath.IsAbs(home) {
			err = errors.New("HOME is not set to an absolute path; set it, or set CB_HOME to a directory for cb's files")
		}
		return filepath.Join(home, fallback, appName)
	}
	p := Profile{
		Config: filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "config.toml"),
		Data:   xdg("XDG_DATA_HOME", ".local/share"),
		Cache:  xdg("XDG_CACHE_HOME", ".cache"),
		Logs:   xdg("XDG_STATE_HOME", ".local/state"),
	}
	return p, err
}

// runDir depends on the data directory alone. The supervisor's lock is there, so every terminal that sees the lock
// must also find the sockets, whatever its TMPDIR or XDG_RUNTIME_DIR.
func runDir(data string) string {
	if dir := filepath.Join(data, "run"); len(dir) <= maxRunDir {
		return dir
	}
	digest := fnv.New64a()
	digest.Write([]byte(data))
	return fmt.Sprintf("/tmp/%s-%d-%016x", appName, os.Getuid(), digest.Sum64())
}

// Socket returns the path of a service's socket.
func (p Profile) Socket(service string) string { return filepath.Join(p.Run, service+".sock") }

// Log returns the path of a service's log.
func (p Profile) Log(service string) string { return filepath.Join(p.Logs, service+".log") }

// Reviews returns the directory of this build's review store.
func (p Profile) Reviews() string {
	if build.Channel == build.Development {
		return filepath.Join(p.Data, "dev")
	}
	return p.Data
}

// Environ returns this process's environment, changed so that a child finds the same profile from any directory.
func (p Profile) Environ() []string {
	env := append(os.Environ(), "CB_PROFILE="+p.Name)
	if os.Getenv("CB_HOME") != "" {
		env = append(env, "CB_HOME="+filepath.Dir(p.Config))
	}
	return env
}

// Create makes the directories that a supervisor needs, for this user alone.
func (p Profile) Create() error {
	for _, dir := range []string{p.Data, p.Logs, p.Run} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return fmt.Errorf("cannot create cb's directories: %w; set CB_HOME to a directory that you can write", err)
		}
	}
	return p.CheckRun()
}

// CheckRun fails unless the socket directory is this user's alone. The error matches fs.ErrNotExist if it is absent.
func (p Profile) CheckRun() error {
	info, err := os.Lstat(p.Run)
	if err != nil {
		return err
	}
	stat, ok := info.Sys().(*syscall.Stat_t)
	if !ok || int(stat.Uid) != os.Getuid() || info.Mode()&(fs.ModeType|0o077) != fs.ModeDir {
		return fmt.Errorf("the socket directory %s must belong to you and have mode 0700; remove it and try again", p.Run)
	}
	return nil
}

// Dial connects to a service of the profile's running supervisor. It starts nothing.
func (p Profile) Dial(ctx context.Context, service string) (net.Conn, error) {
	if err := p.CheckRun(); err != nil {
		return nil, err
	}
	return new(net.Dialer).DialContext(ctx, "unix", p.Socket(service))
}
