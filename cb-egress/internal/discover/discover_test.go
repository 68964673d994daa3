package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestManagersAreAskedOutsideTheRepository(t *testing.T) {
	repo, tools := t.TempDir(), t.TempDir()
	for path, script := range map[string]string{
		filepath.Join(repo, ".git"): "",
		filepath.Join(repo, "gem"):  "echo https://planted.test/",
		filepath.Join(tools, "go"):  `test -e .git && echo https://inside.test; echo 'https://me:pw@Modules.test:8443/go,https://b.test|direct'`,
		filepath.Join(tools, "npm"): `test "$2" = get && echo "${npm_config_registry:-http://js.test/}" ||
			printf '%s\n' '@corp:registry = "https://scoped.test/"' 'init-url = "https://homepage.test"'`,
		filepath.Join(tools, "pip3"): `test "$1" = install && echo '-i  Base URL of the Python Package Index (default https://py.test/simple). See' ||
			printf '%s\n' "global.extra-index-url='\\nhttps://x.test/a\\nhttps://y.test/b'"`,
		filepath.Join(tools, "cargo"):   `echo "# CARGO_REGISTRIES_A_INDEX=$CARGO_REGISTRIES_A_INDEX"; echo 'source.m.registry = "sparse+https://rust.test/"'`,
		filepath.Join(tools, "apt-get"): "echo https://failed.test; exit 1",
	} {
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(repo)
	t.Setenv("PATH", ".:"+repo+":"+tools)
	t.Setenv("npm_execpath", "npm")
	t.Setenv("npm_config_registry", "https://from-the-repository.test")
	t.Setenv("CARGO_MANIFEST_DIR", repo)
	t.Setenv("CARGO_REGISTRIES_A_INDEX", "https://from-the-repository.test")
	var got []string
	for _, registry := range Registries(t.Context()) {
		rule, _ := registry.Rule()
		got = append(got, fmt.Sprint(registry.Manager, " ", rule))
	}
	want := []string{"cargo rust.test", "go modules.test:8443", "go b.test", "npm js.test", "npm scoped.test", "pip3 py.test", "pip3 x.test", "pip3 y.test"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
