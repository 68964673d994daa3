package profile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// setEnv sets KEY=value pairs, and clears every other variable that Load reads.
func setEnv(t *testing.T, settings ...string) {
	for key := range strings.FieldsSeq("CB_HOME CB_PROFILE HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME") {
		t.Setenv(key, "")
	}
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		t.Setenv(key, value)
	}
}

func load(t *testing.T, name string) Profile {
	t.Helper()
	p, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestDirectories(t *testing.T) {
	for _, c := range []struct {
		env  []string
		name string
		want Profile
	}{
		{[]string{"HOME=/u", "XDG_DATA_HOME=/d", "XDG_CACHE_HOME=relative"}, "", Profile{
			"default", "/u/.config/code-browser/config.toml", "/d/code-browser", "/u/.cache/code-browser",
			"/u/.local/state/code-browser", "/d/code-browser/run",
		}},
		{[]string{"CB_HOME=/h", "CB_PROFILE=work"}, "", Profile{
			"work", "/h/config.work.toml", "/h/data/profiles/work", "/h/cache/profiles/work", "/h/logs/profiles/work",
			"/h/data/profiles/work/run",
		}},
		{[]string{"CB_HOME=/h", "CB_PROFILE=work"}, "default", Profile{
			"default", "/h/config.toml", "/h/data", "/h/cache", "/h/logs", "/h/data/run",
		}},
	} {
		setEnv(t, c.env...)
		if got := load(t, c.name); got != c.want {
			t.Errorf("with %q:\n got %+v\nwant %+v", c.env, got, c.want)
		}
	}
}

func TestLoadRefuses(t *testing.T) {
	setEnv(t, "CB_HOME=/h")
	for _, name := range []string{"..", "a/b", "a b", "Work", "-x", strings.Repeat("a", maxName+1)} {
		if _, err := Load(name); err == nil {
			t.Errorf("the name %q was accepted", name)
		}
	}
	setEnv(t, "HOME=relative")
	if _, err := Load(""); err == nil || !strings.Contains(err.Error(), "CB_HOME") {
		t.Errorf("without a home: %v", err)
	}
}

func TestDeepHomesGetShortSeparateSockets(t *testing.T) {
	setEnv(t, "CB_HOME=/"+strings.Repeat("deep/", 30))
	a, b := load(t, "a").Socket("regcache"), load(t, "b").Socket("regcache")
	if len(a) >= 104 || a == b {
		t.Errorf("the sockets are %s and %s", a, b)
	}
}

func TestEnvironHoldsInAnyDirectory(t *testing.T) {
	setEnv(t, "CB_HOME=relative")
	p := load(t, "work")
	setEnv(t, slices.DeleteFunc(p.Environ(), func(s string) bool { return !strings.HasPrefix(s, "CB_") })...)
	t.Chdir("/")
	if child := load(t, ""); child != p {
		t.Errorf("the child has %+v, want %+v", child, p)
	}
}

func TestSocketDirectoryMustBePrivate(t *testing.T) {
	dir := t.TempDir()
	p := Profile{Data: dir, Logs: dir, Run: filepath.Join(dir, "run")}
	if err := p.CheckRun(); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("before it exists: %v", err)
	}
	if err := p.Create(); err != nil {
		t.Fatal(err)
	}
	link := Profile{Run: filepath.Join(dir, "link")}
	if err := os.Symlink(p.Run, link.Run); err != nil {
		t.Fatal(err)
	}
	if link.CheckRun() == nil {
		t.Error("a symlink was accepted")
	}
	if err := os.Chmod(p.Run, 0o750); err != nil {
		t.Fatal(err)
	}
	if _, err := p.Dial(t.Context(), "git"); err == nil || !strings.Contains(err.Error(), "0700") {
		t.Errorf("a dial through a shared directory: %v", err)
	}
}
