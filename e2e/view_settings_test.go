package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func saveSettings(t *testing.T, home *harness.Home, content string) (path string) {
	t.Helper()
	path = filepath.Join(home.Dir, "config.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSettingsApplyAtStartAndWhenEditedByHand(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	saveSettings(t, home, "[view]\nremoved_lines = true\n[keys]\nnext-change = \"J\"\n")
	w := home.Open(shop(t)).WaitFor("5 −     debug", "J next").Keys("J").WaitFor("change 2/2")
	saveSettings(t, home, "[view]\nremoved_lines = true\ntab_width = 2\n")
	w.WaitFor("5 −   debug", "] next")
	saveSettings(t, home, "[view]\ntab_width = = 8\n")
	w.WaitFor("config.toml:2", "5 −   debug")
}

func TestSettingsPage(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).Write(".code-browser/config.toml", "[view]\ntab_width = 8\nfold = true\n").Write("README", "\tindented\n").Commit("one")
	path := saveSettings(t, home, "# Mine.\n[view]\nwrap = true # keep\n")
	w := home.Open(repo).WaitFor("1           indented")
	w.Keys(",").WaitFor("settings user/view").Keys("j", "j", "enter").WaitMatch(`wrap +false +yours`)
	w.Keys("k", "enter", "ctrl-u").Type("99").Keys("enter").WaitFor("16").Keys("esc", "esc")
	w.Keys(":").Type("settings repo/view").Keys("enter").WaitMatch(`tab_width +8 +the repository's`).WaitMatch(`fold +false +a value is ignored`)
	if got, _ := os.ReadFile(path); string(got) != "# Mine.\n[view]\nwrap = false # keep\n" {
		t.Errorf("the file is now %q", got)
	}
}

func TestOpenAURLAndFetchInTheWindow(t *testing.T) {
	t.Parallel()
	home, repo := harness.NewHome(t), shop(t).Switch("main")
	w := home.Start(harness.Options{}, "cb", "open", "file://"+repo.Dir, "discount").WaitFor("3 files", "price - discount")
	repo.Switch("discount").Write("new.txt", "new\n").Commit("More").Switch("main")
	w.Keys("g", "F").WaitFor("1 ref changed", "discount has moved").Keys("R").WaitFor("4 files")
	w.Keys(":").Type("https://me:hunter2@git.example/a").WaitFor("@git.example/a")
	if strings.Contains(w.Screen().String(), "hunter2") {
		t.Errorf("the password is on the screen:\n%s", w.Screen())
	}
}
