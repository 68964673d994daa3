package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

// origins returns each setting's value, source and place, as cb config list gives them.
func origins(t *testing.T, listing string) map[string]string {
	t.Helper()
	all := map[string]string{}
	for line := range strings.Lines(listing) {
		var row struct {
			Key, Value, Source, File string
			Line                     int
		}
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		all[row.Key] = fmt.Sprintf("%s %s %s:%d", row.Value, row.Source, filepath.Base(row.File), row.Line)
	}
	return all
}

func wantFailure(t *testing.T, result harness.Result, code int, words string) {
	t.Helper()
	if result.Code != code || !strings.Contains(result.Stderr, words) {
		t.Errorf("got %+v, want exit code %d and %q", result, code, words)
	}
}

func TestConfigListsAndCompletesTheSettingsOfTheWholeMachine(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	for key, value := range map[string]string{"egress.mode": "monitor", "github.auth": "none", "remote.url": "https://boxes.example"} {
		home.Output("cb", "config", "set", key, value)
		if got := origins(t, home.Output("cb", "config", "list"))[key]; !strings.HasPrefix(got, value+" user config.toml:") {
			t.Errorf("%s is listed as %q", key, got)
		}
		if got := home.Output("cb", "__complete", "config", "get", ""); !strings.Contains(got, key+"\t") {
			t.Errorf("%s is not offered", key)
		}
	}
}

func TestConfigTakesTheRepositorysFileFromTheTrustedBranchAlone(t *testing.T) {
	t.Parallel()
	const file = ".code-browser/config.toml"
	home := harness.NewHome(t)
	repo := harness.NewRepo(t).
		Write(file, "view.tab_width = 2\nview.fold = true\nsandbox.auto_start = false\nlocks.keys = ['sandbox.auto_start']\n").Commit("base").
		Branch("feature").Write(file, "view.tab_width = 3\n").Commit("head").
		Write(file, "view.tab_width = 5\n")
	home.Output("cb", "config", "set", "view.theme", "Light", "view.tab_width", "8")
	home.Output("cb", "config", "set", "-C", repo.Dir, "view.wrap", "off")

	result := home.Run("sh", "-c", `cd "$0/.code-browser" && cb config list`, repo.Dir)
	wantFailure(t, result, 0, "main:"+file+":2: view.fold is ignored")
	for key, want := range map[string]string{
		"view.theme": "light user config.toml:2", "view.wrap": "false user-repo config.toml:6",
		"view.tab_width": "2 repository config.toml:1", "view.fold": "false default .:0", "keys.down": "j, down default .:0",
	} {
		if got := origins(t, result.Stdout)[key]; got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	wantFailure(t, home.Run("cb", "config", "set", "-C", repo.Dir, "sandbox.auto_start", "true"), 1, "locked by main:")

	home.Output("cb", "config", "set", "-C", repo.Dir, "repository.trusted_branch", "feature")
	if got := home.Output("cb", "config", "get", "-C", repo.Dir, "view.tab_width") + home.Output("cb", "config", "get", "view.tab_width"); got != "3\n8\n" {
		t.Errorf("with another trusted branch, and outside: %q", got)
	}

	for want, commit := range map[string]func(){
		"is a symlink":      func() { repo.Symlink(file, "elsewhere").Commit("link") },
		"is over the limit": func() { repo.Write(file, strings.Repeat("#", 300<<10)).Commit("large") },
	} {
		commit()
		result := home.Run("cb", "config", "get", "-C", repo.Dir, "sandbox.auto_start")
		if wantFailure(t, result, 0, want); result.Stdout != "false\n" {
			t.Errorf("with a file that %s, sandbox.auto_start is %q", want, result.Stdout)
		}
	}
}

func TestConfigWorksAloneAndNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	wantFailure(t, home.Run("cb", "config", "set", "view.fold", "true", "keys.next-chnage", "x"), 1, "did you mean keys.next-change?")
	wantFailure(t, home.Run("cb", "config", "set", "keys.top", "g", "g"), 2, "quote a value")
	taken := home.Run("cb", "config", "set", "keys.top", "g")
	if wantFailure(t, taken, 0, "definition (gd)"); strings.Contains(taken.Stderr, "top (") {
		t.Errorf("the command that was set is said to have lost its key: %s", taken.Stderr)
	}
	home.Output("cb", "config", "set", "--profile", "work", "view.fold", "true")
	if got := home.Output("cb", "config", "get", "view.fold") + home.Output("cb", "config", "get", "--profile", "work", "view.fold"); got != "false\ntrue\n" {
		t.Errorf("in the two profiles: %q", got)
	}

	if err := os.WriteFile(strings.TrimSpace(home.Output("cb", "config", "path")), []byte("[view]\ntheme = dark\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantFailure(t, home.Run("cb", "config", "unset", "view.theme"), 1, "config.toml:2: ")
	result := home.Run("cb", "config", "get", "sandbox.auto_start")
	if wantFailure(t, result, 1, "put the value in quotes"); result.Stdout != "false\n" {
		t.Errorf("with a broken file, sandbox.auto_start is %q", result.Stdout)
	}
	if home.Status().PID != 0 {
		t.Error("cb config started the supervisor outside a repository")
	}
}
