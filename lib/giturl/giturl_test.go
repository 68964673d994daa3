package giturl

import (
	"fmt"
	"strings"
	"testing"
)

func TestIs(t *testing.T) {
	for want, all := range map[bool][]string{
		true: {
			"https://git.example/a", "ftp://git.example/a", "file:///src/a", "git@git.example:a", "git.example:team/a",
			"box:a.git", "ext::sh -c x", "helper::https://git.example/a", "git@[::1]:a",
		},
		false: {
			"", "main", "a..b", "main.go:12", "main.go:12:3", "icon@2x.png:3-9", "src/a.go:Store/get", "HEAD:a/b", ":/fix it",
			"./git@host:a", "main@{2020-01-01 10:00}", "std::vector", "settings user/view", "v1.0^{/a:b/c}",
		},
	} {
		for _, s := range all {
			if Is(s) != want {
				t.Errorf("Is(%q) = %v", s, !want)
			}
		}
	}
}

func TestParse(t *testing.T) {
	for typed, want := range map[string][5]string{ // shown, key, name, user, password
		"HTTPS://Git.Example/Team/App.git/":  {"https://git.example/Team/App.git", "https://git.example/Team/App", "App"},
		"https://ada:p%2Fw@d@git.example/a":  {"https://git.example/a", "https://git.example/a", "a", "ada", "p/w@d"},
		"http://token@git.example:8080/a":    {"http://git.example:8080/a", "http://git.example:8080/a", "a", "token"},
		"ssh://git:secret@[::1]:2222/a.git":  {"ssh://git@[::1]:2222/a.git", "ssh://git@[::1]:2222/a", "a"},
		"git@git.example:team/app.git":       {"git@git.example:team/app.git", "git@git.example:team/app", "app"},
		"git@[::1]:app":                      {"git@[::1]:app", "git@[::1]:app", "app"},
		"file:///src/my app/.git":            {"file:///src/my app/.git", "file:///src/my app/.git", "my app"},
		"https://git.example/":               {"https://git.example/", "https://git.example/", "git.example"},
		"https://git.example/@team/app@next": {"https://git.example/@team/app@next", "https://git.example/@team/app@next", "app@next"},
	} {
		u, err := Parse(typed)
		user, password := u.Credentials()
		if got := [5]string{fmt.Sprint(u), u.Key(), u.Name(), user, password}; got != want || err != nil {
			t.Errorf("%s gives %q, %v; want %q", typed, got, err, want)
		}
	}
}

func TestRefusalsNameTheCauseAndNotThePassword(t *testing.T) {
	for typed, want := range map[string]string{
		"ext::sh -c secret":                     "names a program",
		"helper::https://a:secret@git.example/": "names a program",
		"--upload-pack=secret:a":                "like an option",
		"ssh://-oProxyCommand=secret/a":         "like an option",
		"ssh://%2Dsecret@git.example/a":         "like an option",
		"git@-secret:a":                         "like an option",
		"git@git.example:-secret":               "like an option",
		"ftp://a:secret@git.example/a":          "protocol",
		"https://a:secret/x@git.example/a":      "%2F",
		"https://a:1234/secret@git.example/a":   "%2F",
		"https://a:secret%0a@git.example/a":     "control character",
		"https://git.example/a?token=secret":    "query",
		"ada:secret@git.example/a":              "no protocol",
		"https://a:secret@/a":                   "no host",
		"https://a:secret@git.example":          "no repository",
		"secret":                                "no protocol or host",
		strings.Repeat("secret:", MaxLength):    "limit",
	} {
		if _, err := Parse(typed); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%.50s gives %v, want %q", typed, err, want)
		}
	}
}

func FuzzWhatIsPassedOnReadsTheSame(f *testing.F) {
	for _, seed := range []string{"https://a:b@git.example/c", "git@[::1]:a/", "ssh://a:b@git.example:22/c", "ssh://:@a/b", "file:///a",
		"ssh://@a:1/b@", "ssh://:p@a:1/b@", "https://@a:1/b@"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		u, err := Parse(typed)
		if err != nil {
			return
		}
		if again, err := Parse(u.Reveal()); len(u.Reveal()) <= MaxLength && (again != u || err != nil) {
			t.Errorf("%q is passed on as %q, which gives %#v, %v", typed, u.Reveal(), again, err)
		}
	})
}
