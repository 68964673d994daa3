//go:build linux

package namespace

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestToolchainsAreFoundByTheirLayout(t *testing.T) {
	home := t.TempDir()
	for file, content := range map[string]string{
		".pyenv/shims/python3": "", ".pyenv/version": "3.12.1\n3.11.0\n",
		".pyenv/versions/3.12.1/bin/python3": "", ".pyenv/versions/3.12.1/lib/python3.12/os.py": "", ".pyenv/versions/3.12.1/pip.conf": "",
		".cargo/bin/rustup": "", ".cargo/bin/rustc": "", ".cargo/credentials.toml": "",
		".rustup/settings.toml":               "version = \"12\"\ndefault_toolchain = \"stable\"\n",
		".rustup/toolchains/stable/bin/rustc": "", ".rustup/toolchains/stable/lib/rustlib/components": "",
		".local/bin/node": "", ".local/include/node/node.h": "", // among the user's other files
		"project/bin/go": "", // no toolchain at all
	} {
		path := filepath.Join(home, file)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(content), 0o755) != nil {
			t.Fatal("cannot write", path)
		}
	}
	env := map[string]string{"HOME": home, "PATH": strings.ReplaceAll("~/project/bin:.:~/.local/bin:~/.pyenv/shims:~/.cargo/bin", "~", home)}
	v, err := survey(func(name string) string { return env[name] }, nil)
	if err != nil {
		t.Fatal(err)
	}
	own := func(paths []string) string {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !within(path, home) })
		return strings.ReplaceAll(strings.Join(paths, " "), home+"/", "")
	}
	if got, want := own(v.visible), ".pyenv/versions/3.12.1/bin .pyenv/versions/3.12.1/lib .rustup/toolchains/stable/bin .rustup/toolchains/stable/lib"; got != want {
		t.Errorf("visible: %s", got)
	}
	if got, want := own(v.path), ".pyenv/versions/3.12.1/bin .rustup/toolchains/stable/bin"; got != want {
		t.Errorf("PATH: %s", got)
	}
}

func TestEachWayOfTurningNamespacesOffHasItsRemedy(t *testing.T) {
	for setting, want := range map[string]string{
		"user/max_user_namespaces=0":                     "user.max_user_namespaces=",
		"kernel/unprivileged_userns_clone=0":             "unprivileged_userns_clone=1",
		"kernel/apparmor_restrict_unprivileged_userns=1": "/bin/cb-agent and cb-vm an AppArmor profile",
		"kernel/unprivileged_userns_clone=1":             "in a container",
	} {
		name, value, _ := strings.Cut(setting, "=")
		got := remedy(func(file string) ([]byte, error) {
			if file == "/proc/sys/"+name {
				return []byte(value + "\n"), nil
			}
			return nil, os.ErrNotExist
		}, "/bin/cb-agent")
		if !strings.Contains(got, want) {
			t.Errorf("%s: %s", setting, got)
		}
	}
}
