package author

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestNameAgreesWithGit(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(home, "config"))
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(home, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("more", "[user]\nname = included\n")
	for _, config := range []string{
		"[user]\n\tname = two words\n",
		"\ufeff[User]\r\n\tNAME=windows\r\n",
		"[user] name = \"quoted # \\\"name\\\"\" ; comment\n",
		"# name = no\n[user]\nuseConfigOnly\nname = first\nname = joined \\\nline\n[user \"other\"]\nname = no\n",
		"[alias]\nx = \"!echo \\\n[user] name = no\"\n[user]\nname = yes\n[core]\nname = no",
		"[user]\nname = before\n[include]\npath = more\n",
		"[include]\npath = ~/more\npath = missing\n",
		"[user]\nname = plain\n[includeIf \"gitdir:/nowhere/\"]\npath = more\n",
	} {
		write("config", config)
		want, err := exec.Command("git", "config", "--global", "--includes", "user.name").Output()
		if got := Name(); err != nil || got != strings.TrimSpace(string(want)) {
			t.Errorf("%q: got %q; git says %q, %v", config, got, want, err)
		}
	}
	write("config", "[include]\npath = config\n")
	if Name() == "" {
		t.Error("with no user.name there is no name")
	}
}
