package forge

import "testing"

func TestParse(t *testing.T) {
	const plain = "https://github.com/cli/cli/pull/12"
	for typed, want := range map[string]string{
		plain: plain,
		"https://GitHub.com/CLI/cli/pull/12/files?w=1#diff-abc": plain,
		"http://www.github.com/cli/cli/pull/012/":               plain,
		"https://github.com:443/cli/cli/pull/12":                plain,
		"https://git.example:8443/a/b.js/pull/1":                "https://git.example:8443/a/b.js/pull/1",
		"http://git.example/a/pull/pull/1":                      "https://git.example/a/pull/pull/1",
		"http://127.0.0.1:81/a/b/pull/1":                        "http://127.0.0.1:81/a/b/pull/1",

		"https://github.com/cli/cli":                  "",
		"https://github.com/cli/cli/pull/0":           "",
		"https://github.com/cli/cli/pull/new":         "",
		"https://github.com/cli/cli/pull/99999999999": "",
		"https://github.com/cli/../pull/1":            "",
		"https://github.com/cli/a%0ab/pull/1":         "",
		"https://token@github.com/cli/cli/pull/1":     "",
		"ssh://github.com/cli/cli/pull/1":             "",
		"https://-x/cli/cli/pull/1":                   "",
		"https:///cli/cli/pull/1":                     "",
	} {
		if a, ok := Parse(typed); ok != (want != "") || ok && a.String() != want {
			t.Errorf("%s: got %v, %v, want %q", typed, a.Project, ok, want)
		}
	}
}

func TestProjectAt(t *testing.T) {
	const plain = "https://github.com/cli/cli"
	for remote, want := range map[string]string{
		"git@github.com:cli/cli.git":               plain,
		"ssh://git@ssh.github.com:443/cli/cli.git": plain,
		"https://ada:secret@github.com/Cli/cli/":   plain,
		"ssh://git@git.example:2222/a/b":           "https://git.example/a/b",
		"https://git.example/a/b/c":                "",
		"file:///cli/cli":                          "",
		"../cli":                                   "",
	} {
		if p, ok := GitHub.ProjectAt(remote); ok != (want != "") || ok && p.CloneURL() != want {
			t.Errorf("%s: got %v, %v, want %q", remote, p, ok, want)
		}
	}
}

func FuzzAnAddressHasOneSpelling(f *testing.F) {
	f.Add("https://github.com/cli/cli/pull/12/files#top")
	f.Add("http://[::1]:8/a/b/pull/1")
	f.Fuzz(func(t *testing.T, typed string) {
		a, ok := Parse(typed)
		if !ok {
			return
		}
		if again, ok := Parse(a.String()); !ok || again != a {
			t.Errorf("%q reads as %s, and that as %v", typed, a, again)
		}
		if _, remote, n, ok := ParseLabel("up/stream/" + a.Tracking()); !ok || remote != "up/stream" || n != a.Number {
			t.Errorf("the label of %s leads to %s, %d", a, remote, n)
		}
	})
}
