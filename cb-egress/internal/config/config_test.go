package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/egress"
	"code-browser/lib/settings"
)

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoad(t *testing.T) {
	for _, c := range []struct {
		Source
		file, want string
	}{
		{Source{}, "", "enforce []"},
		{Source{DefaultPresets: true}, "", "mirror.test]"},
		{Source{}, "egress.presets = ['packages']", "enforce [mirror.test]"},
		{Source{Flags: settings.Egress{Mode: "enforce", Allow: []string{"b.test"}}}, "[egress]\nmode = 'allow-all'\nallow = ['a.test']", "enforce [a.test b.test]"},
		{Source{}, "view.theme = 'pink'\negress.allow = ['a.test']", "enforce [a.test]"},
		{Source{Dedicated: true}, "allow = ['a.test']", ":1: "},
		{Source{DefaultPresets: true}, "egress.alow = ['a.test']", ":1: "},
		{Source{Flags: settings.Egress{Allow: []string{"b.test"}}}, "[egress", ":1: "},
	} {
		c.Path = write(t, filepath.Join(t.TempDir(), "config.toml"), c.file)
		c.Packages = func() []egress.Rule { return []egress.Rule{{Host: "mirror.test"}} }
		rules, _, err := c.Load()
		if got := fmt.Sprint(rules.Mode, " ", rules.Allow, err); !strings.Contains(got, c.want) || err != nil && rules.Allow != nil {
			t.Errorf("%q gives %s, want %s", c.file, got, c.want)
		}
	}
}

func TestABrokenEditAppliesNothing(t *testing.T) {
	source := Source{Path: write(t, filepath.Join(t.TempDir(), "config.toml"), "egress.allow = ['a.test']")}
	_, file, err := source.Load()
	if err != nil {
		t.Fatal(err)
	}
	reports := make(chan string, 1)
	go source.Watch(t.Context(), file, func(r proxy.Rules) { reports <- fmt.Sprint(r.Allow) }, func(error) { reports <- "broken" })
	for _, step := range [][2]string{{"egress.allow = [", "broken"}, {"egress.allow = ['*']", "broken"}, {"egress.allow = ['b.test']", "[b.test]"}} {
		if err := os.Rename(write(t, source.Path+".new", step[0]), source.Path); err != nil {
			t.Fatal(err)
		}
		if got := <-reports; got != step[1] {
			t.Errorf("%q gives %s", step[0], got)
		}
	}
}
