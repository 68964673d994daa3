package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/text"
)

const app = "https://git.example/app"

var commands = []Command{
	{ID: "down", Keys: []string{"j", "down"}}, {ID: "top", Keys: []string{"g g"}}, {ID: "next-change", Keys: []string{"]"}}, {ID: "theme"},
}

func layersOf(user, repo string) Layers {
	return Layers{Commands: commands, User: Parse("user", user), Location: app, Repo: Parse("repo", repo)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLayers(t *testing.T) {
	const own = `[repos."` + app + `.git/"]` + "\n"
	const off = "sandbox.auto_start = false\n"
	for _, c := range []struct{ user, repo, key, want, problem string }{
		{"", "", "view.tab_width", "4 default ", ""},
		{"view.tab_width = 2", "", "view.tab_width", "2 user user:1", ""},
		{own + "view.tab_width = 3\n[view]\ntab_width = 2", "", "view.tab_width", "3 user-repo user:2", ""},
		{`repos."https://git.example/other".view.tab_width = 3`, "", "view.tab_width", "4 default ", ""},
		{own + "view.tab_width = 3", "view.tab_width = 8", "view.tab_width", "8 repository repo:1", ""},
		{"view.tab_width = 2", "view.tab_width = 17", "view.tab_width", "2 user user:1", "repo:1: view.tab_width cannot be \"17\"; give a whole number from 1 to 16"},
		{"view.tab_width = 2.5", "", "view.tab_width", "4 default ", "whole number"},
		{"view.wrap = [false]", "", "view.wrap", "true default ", "give true or false"},
		{"view.theme = 'pink'", "", "view.theme", "auto default ", "give auto, dark or light"},
		{"\n[view]\ntabwidth = 2", "", "view.tab_width", "4 default ", "user:3: there is no setting \"view.tabwidth\"; did you mean view.tab_width?"},
		{"theme = 'dark'", "", "view.theme", "auto default ", "did you mean view.theme?"},
		{"zzz = 1", "", "view.theme", "auto default ", "cb config list"},
		{"[[view]]\ntheme = 'dark'", "", "view.theme", "auto default ", `no setting "view"`},
		{"repos.'/elsewhere'.view.wrapp = true", "", "view.wrap", "true default ", "did you mean view.wrap?"},
		{"repos.app.view.wrap = false", "", "view.wrap", "true default ", "absolute path or a URL"},
		{"repository.trusted_branch = 'x'", "", "repository.trusted_branch", " default ", "belongs to one repository"},
		{own + "repository.trusted_branch = 'HEAD^'", "", "repository.trusted_branch", " default ", "give a name"},

		{"", "keys.down = 'x'", "keys.down", "j, down default ", "ignored"},
		{"", own + "view.fold = true", "view.fold", "false default ", "ignored"},
		{"", off, "sandbox.auto_start", "false repository repo:1", ""},
		{off, "sandbox.auto_start = true", "sandbox.auto_start", "false user user:1", "may only set it to false"},
		{"", off + "locks.keys = ['sandbox.auto_start']", "sandbox.auto_start", "false repository repo:1 locked", ""},
		{"", "locks.keys = ['sandbox.auto_start']", "sandbox.auto_start", "true default ", "does not set it to false"},
		{"", "view.tab_width = 8\nlocks.keys = 'view.tab_width'", "view.tab_width", "8 repository repo:1", "cannot be locked"},
		{"sandbox.auto_start = 'never'", "", "sandbox.auto_start", "false strict user:1", "true or false"},
		{"view.tab_width = 2\n[view", "", "sandbox.auto_start", "false strict user:2", "user:2: "},
		{"view.tab_width = 2\n[view", "", "view.tab_width", "4 default ", "user:2: "},
		{"", "=", "sandbox.auto_start", "false strict repo:1", "repo:1: "},
	} {
		layers := layersOf(c.user, c.repo)
		row, err := layers.Row(c.key)
		check(t, err)
		got := fmt.Sprint(row.Value, " ", row.Source, " ", row.Place, map[bool]string{true: " locked"}[row.Locked])
		problems := layers.Resolve().Problems
		if got != c.want || len(problems) != min(len(c.problem), 1) || !strings.Contains(fmt.Sprint(problems), c.problem) {
			t.Errorf("user %q, repo %q: %s is %q with %v; want %q with %q", c.user, c.repo, c.key, got, problems, c.want, c.problem)
		}
	}
}

// A key that is added for repositories must be shown harmless, and then be added here.
func TestARepositorySetsOnlyHarmlessKeys(t *testing.T) {
	want := layersOf("", "").Resolve().Values
	want.View.TabWidth, want.Sandbox.AutoStart = 7, false
	var repo strings.Builder
	for _, key := range Schema() {
		other := "7"
		for _, choice := range key.Choices {
			if choice != key.Default {
				other = choice
			}
		}
		fmt.Fprintln(&repo, key.Name, "=", key.literal(other))
	}
	got := layersOf("", repo.String()).Resolve()
	if !reflect.DeepEqual(got.Values, want) || len(got.Problems) != len(Schema())-2 {
		t.Errorf("got %+v", got)
	}
	if row, _ := layersOf("", repo.String()).Row("view.fold"); len(row.Problems) != 1 || !row.Problems[0].Ignored {
		t.Errorf("view.fold has %+v", row.Problems)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "# café\n[view]\ntheme = \"light\"\ntab_width = 8\nwrap = false\n"
	want := layersOf("", "").Resolve()
	want.View.Theme, want.View.TabWidth, want.View.Wrap = "light", 8, false
	for _, content := range []string{
		clean, strings.ReplaceAll(clean, "\n", "\r\n"),
		encode(clean, text.UTF8BOM), encode(clean, text.UTF16LE), encode(clean, text.UTF16BE), encode(clean, text.Latin1),
		"view.theme = 'Light'\nview . 'tab_width' = '8'\n\"view.wrap\" = 'No'",
		"view = { theme = '''LIGHT''', tab_width = 0x8, \"wr\\u0061p\" = false }",
		"view = {\n  theme = ' light ', # }\n  tab_width = 8.0,\n  wrap = 0,\n}",
	} {
		if got := layersOf(content, "").Resolve(); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gives %+v", content, got)
		}
	}
	for content, want := range map[string]string{
		"[view]\nwrap = False":                   "write false in lower case",
		"[view]\ntheme = dark\n":                 "put the value in quotes",
		"[view]\ntheme = “dark”":                 "straight quotes",
		"[view]\n; note":                         "comment with #",
		"[view]\nwrap\u00a0= true":               "invisible",
		"\n[view]\rwrap = true":                  "line endings",
		"view.wrap = true\nview.wrap = true":     "already been defined",
		"\nv = " + strings.Repeat("[", 100_000):  "nested",
		"\n" + strings.Repeat("a.", 100) + "a=1": "nested",
	} {
		if err := Parse("user", content).Err(); err == nil || !strings.HasPrefix(err.Error(), "user:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want line 2 and %q", content, err, want)
		}
	}
	for content, want := range map[string]string{encode(clean, text.UTF16LE)[2:]: "save it as UTF-8", strings.Repeat("#", MaxFile+1): "limit"} {
		if err := Parse("user", content).Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %q", content, err, want)
		}
	}
}

func TestALocationHasManySpellings(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	check(t, os.Mkdir(filepath.Join(home, "app"), 0o700))
	check(t, os.Symlink("app", filepath.Join(home, "link")))
	for name, want := range map[string]bool{"~/app": true, home + "/app/": true, "~/link": true, "~": false, "~/gone": false} {
		layers := Layers{User: Parse("user", "repos."+quote(name)+".view.fold = true"), Location: filepath.Join(home, "app")}
		if got := layers.Resolve(); got.View.Fold != want || got.Problems != nil {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}

func TestBindings(t *testing.T) {
	type keys = map[string][]string
	for _, c := range []struct {
		table   string
		want    keys
		problem string
	}{
		{"down = []", keys{"down": {}}, ""},
		{`theme = ["Shift+Ctrl+F4", "Ctrl-D", "shift-a", "alt--", " ", ",", "z  Return", "-"]`,
			keys{"theme": {"ctrl-shift-f4", "ctrl-d", "A", "alt--", "space", ",", "z enter", "-"}}, ""},
		{"theme = 'j'", keys{"theme": {"j"}, "down": {"down"}}, ""},
		{"theme = ['g', '] x']", keys{"theme": {"g", "] x"}, "top": {}, "next-change": {}}, ""},
		{"theme = 'x'\ndown = 'x'", keys{"theme": {}, "down": {"x"}}, "user:2: keys.theme loses a key to keys.down"},
		{"next_chnage = 'x'", nil, "did you mean keys.next-change?"},
		{"top = 'gg'", nil, `such as "g d"`},
		{"top = 'a b c'", nil, "too long"},
		{"top = 5", nil, "count"},
	} {
		got := layersOf("[keys]\n"+c.table, "").Resolve()
		if !reflect.DeepEqual(got.Keys, c.want) || len(got.Problems) != min(len(c.problem), 1) || !strings.Contains(fmt.Sprint(got.Problems), c.problem) {
			t.Errorf("%s gives %q with %v", c.table, got.Keys, got.Problems)
		}
	}
}

func TestThePageForEveryRepositoryLeavesOutThisOne(t *testing.T) {
	layers := layersOf("view.tab_width = 2", "view.tab_width = 8")
	for scope, want := range map[Scope]string{User: "view keys github sandbox index egress remote mcp 2", UserRepo: "view keys repository sandbox index mcp 8"} {
		got, page := "", layers.Sections(scope)
		for _, section := range page {
			got += section.Name + " "
		}
		if got += page[0].Rows[1].Value; got != want {
			t.Errorf("%s: got %q, want %q", scope, got, want)
		}
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	check(t, err)
	var table strings.Builder
	table.WriteString("\n| key | values | default | set in | meaning |\n|---|---|---|---|---|\n")
	for _, key := range Schema() {
		where := strings.ReplaceAll(strings.Trim(fmt.Sprint(key.Scopes), "[]"), " ", ", ")
		if key.Strictest != "" && slices.Contains(key.Scopes, Repo) {
			where += " (only to " + key.Strictest + ")"
		}
		if key.Lockable {
			where += "; lockable"
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s | %s |\n", key.Name, key.Takes(), key.Default, where, key.Help)
	}
	if !strings.Contains(string(manual), table.String()+"\n") {
		t.Errorf("docs/settings.md needs this table:%s", &table)
	}
}

func BenchmarkStartWithNoFile(b *testing.B) {
	path := filepath.Join(b.TempDir(), "config.toml")
	for b.Loop() {
		Layers{Commands: commands, User: Read(path), Location: "/src/app"}.Resolve()
	}
}
