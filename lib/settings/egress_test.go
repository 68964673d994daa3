package settings

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"code-browser/lib/egress"
)

const credential = "[egress.credentials.app]\nhost = 'Git.test'\npaths = ['/app']\nenv = 'TOKEN'\n"

func TestEgressValues(t *testing.T) {
	got := Layers{User: Parse("user", "[egress]\nmode = 'Monitor'\nallow = ['App.test.', '*.cdn.test:8443']\n"+
		"allow_private = 'a.test:1, b.test:2'\npresets = []\n"+credential)}.Resolve()
	want := Egress{
		Mode: "monitor", Allow: []string{"app.test", "*.cdn.test:8443"}, AllowPrivate: []string{"a.test:1", "b.test:2"}, Parent: "none",
		Credentials: []egress.Credential{{
			Name: "app", Host: "git.test:443", Paths: []string{"/app"}, Methods: []string{"GET", "HEAD"}, Header: "Authorization", Env: "TOKEN",
		}},
	}
	if !reflect.DeepEqual(got.Egress, want) || got.Problems != nil {
		t.Errorf("got %+v, %v", got.Egress, got.Problems)
	}
}

func TestOnlyTheUserWidensEgress(t *testing.T) {
	const wide = "[egress]\nmode = 'allow-all'\nallow = ['a.test']\nallow_private = ['a.test:1']\npresets = ['github']\n" +
		"parent = 'http://a.test:1'\nparent_resolves = true\n" + credential
	for name, layers := range map[string]Layers{
		"a repository":   {Location: app, Repo: Parse("repo", wide)},
		"a table of one": {Location: app, User: Parse("user", strings.ReplaceAll(wide, "[egress", `[repos."`+app+`".egress`))},
	} {
		if got := layers.Resolve(); !reflect.DeepEqual(got.Egress, Layers{}.Resolve().Egress) || len(got.Problems) != 9 {
			t.Errorf("%s sets %+v, with %v", name, got.Egress, got.Problems)
		}
	}
}

func TestEgressMistakesAllowNothing(t *testing.T) {
	for source, want := range map[string]string{
		"egress.allow = ['a.test', 'https://b.test']":   "user:1: egress.allow: \"https://b.test\" is no rule",
		"egress.allow_private = ['169.254.169.254:80']": "link-local",
		"egress.presets = ['gitlab']":                   "no preset",
		credential + "expire = '2030-01-01T00:00:00Z'":  "user:5: credential \"app\": \"expire\" is no field",
		credential + "expires = 'soon'":                 "user:5:",
		credential + "methods = []":                     "one or more",
		credential + "file = 'token'":                   "one source",
		"[[egress.credentials]]\nhost = 'git.test'":     "a table with a name",
	} {
		got := Layers{User: Parse("user", source)}.Resolve()
		if e := got.Egress; len(got.Problems) == 0 || !strings.Contains(got.Problems[0].Error(), want) || e.Allow != nil || e.AllowPrivate != nil || e.Credentials != nil {
			t.Errorf("%q gives %+v, %v; want %q", source, e, got.Problems, want)
		}
	}
}

func TestAListIsWrittenAsAnArray(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	_, err := Layers{User: Read(path)}.Write(User, Edit{Key: "egress.allow", Value: "A.test, *.b.test"}, Edit{Key: "egress.presets", Value: "none"})
	check(t, err)
	if got, _ := os.ReadFile(path); string(got) != "[egress]\nallow = [\"a.test\", \"*.b.test\"]\npresets = []\n" {
		t.Errorf("wrote %q", got)
	}
}

func TestAListMayBeTypedAsAnArray(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	_, err := Layers{User: Read(path)}.Write(User, Edit{Key: "egress.allow", Value: `["a.test", '*.b.test']`}, Edit{Key: "egress.presets", Value: "[]"})
	check(t, err)
	if got, _ := os.ReadFile(path); string(got) != "[egress]\nallow = [\"a.test\", \"*.b.test\"]\npresets = []\n" {
		t.Errorf("wrote %q", got)
	}
}
