//go:build linux

package namespace

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// system is what a sandbox sees of the host's system. It leaves out the places where people keep configuration,
// sources and secrets, such as /usr/local/etc, /usr/src and /opt. The exception is the source of Rust's
// library, which Debian keeps in /usr/src.
var system = strings.Fields(`
	/bin /sbin /lib /lib32 /lib64 /libx32
	/usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libx32 /usr/libexec /usr/include /usr/share /usr/*-linux-*
	/usr/local/bin /usr/local/sbin /usr/local/lib /usr/local/lib64 /usr/local/libexec /usr/local/include /usr/local/share
	/nix/store /usr/src/rustc-*
	/etc/alternatives /etc/ld.so.cache /etc/os-release /etc/protocols /etc/services /etc/mime.types
	/etc/crypto-policies /etc/java /etc/java-*-openjdk`)

var systemPath = []string{"/usr/local/sbin", "/usr/local/bin", "/usr/sbin", "/usr/bin", "/sbin", "/bin"}

// A toolchain is known by its layout alone. Nothing on PATH is run, since PATH may lead into a repository.
type toolchain struct {
	program string
	marker  string   // a pattern that matches under the prefix of a real installation
	parts   []string // leaves out npmrc, pip.conf and whatever else lies beside them
}

var toolchains = []toolchain{
	{"go", "src/runtime", []string{"VERSION", "go.env", "api", "bin", "lib", "misc", "pkg", "src"}},
	{"node", "include/node", []string{"bin", "include", "lib"}},
	{"python3", "lib/python3*/os.py", []string{"bin", "include", "lib", "lib64"}},
	{"rustc", "lib/rustlib", []string{"bin", "lib", "libexec"}},
	{"java", "lib/modules", []string{"release", "bin", "conf", "include", "lib"}},
}

// A view is what a sandbox sees of the host.
type view struct {
	visible []string
	path    []string
}

// survey finds the system's folders and the toolchains that the user's PATH leads to, and adds the extra folders.
func survey(getenv func(string) string, extra []string) (view, error) {
	var v view
	home, _ := filepath.EvalSymlinks(getenv("HOME"))
	for _, pattern := range system {
		found, _ := filepath.Glob(pattern)
		v.visible = append(v.visible, found...)
	}
	for _, given := range extra {
		dir, err := filepath.EvalSymlinks(given)
		if err != nil {
			return v, fmt.Errorf("sandbox.toolchains: %w", err)
		}
		if within(home, dir) {
			return v, fmt.Errorf("sandbox.toolchains has %s, which holds your home; list only the toolchain's own folder", given)
		}
		v.show(dir)
		v.path = append(v.path, filepath.Join(dir, "bin"))
	}
	for _, t := range toolchains {
		prefix := t.find(getenv, home)
		if prefix == "" || prefix == "/usr" || prefix == "/usr/local" {
			continue
		}
		for _, part := range t.parts {
			v.show(filepath.Join(prefix, part))
		}
		v.path = append(v.path, filepath.Join(prefix, "bin"))
	}
	v.path = append(v.path, systemPath...)
	return v, nil
}

func (v *view) show(path string) {
	if _, err := os.Lstat(path); err == nil && !slices.ContainsFunc(v.visible, func(dir string) bool { return within(path, dir) }) {
		v.visible = append(slices.DeleteFunc(v.visible, func(inner string) bool { return within(inner, path) }), path)
	}
}

func within(path, dir string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(dir, "/")+"/")
}

// find returns the prefix of the first installation on PATH. One that is mixed in with the user's other files is no use.
func (t toolchain) find(getenv func(string) string, home string) string {
	for _, dir := range filepath.SplitList(getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		program, err := filepath.EvalSymlinks(filepath.Join(behindShims(dir, getenv), t.program))
		if err != nil {
			continue
		}
		prefix := filepath.Dir(filepath.Dir(program))
		if marks, _ := filepath.Glob(filepath.Join(prefix, t.marker)); len(marks) > 0 && !within(home, prefix) && prefix != home+"/.local" {
			return prefix
		}
	}
	return ""
}

var defaultToolchain = regexp.MustCompile(`(?m)^default_toolchain = "([^"/]+)"`)

// behindShims returns the folder of programs that pyenv's or rustup's stand-ins choose by default, and any other as it is.
func behindShims(dir string, getenv func(string) string) string {
	if filepath.Base(dir) == "shims" {
		text, _ := os.ReadFile(filepath.Join(dir, "..", "version"))
		if versions := strings.Fields(string(text)); len(versions) > 0 {
			return filepath.Join(dir, "..", "versions", versions[0], "bin")
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "rustup")); err == nil && !slices.Contains(systemPath, dir) {
		rustup := cmp.Or(getenv("RUSTUP_HOME"), filepath.Join(getenv("HOME"), ".rustup"))
		text, _ := os.ReadFile(filepath.Join(rustup, "settings.toml"))
		if match := defaultToolchain.FindSubmatch(text); match != nil {
			return filepath.Join(rustup, "toolchains", string(match[1]), "bin")
		}
	}
	return dir
}
