package ask

import "testing"

func TestHidePassword(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:pa/ss@git.example/a": "https://••••••••@git.example/a",
		"https://token@git.example/a":    "https://•••••@git.example/a",
		"https://me:half":                "https://me:••••",
		"ssh://git:pw@git.example/a":     "ssh://git:••@git.example/a",
		"ssh://git@git.example:22/a":     "ssh://git@git.example:22/a",
		"https://git.example:8443/a":     "https://git.example:8443/a",
		"main.go:12":                     "main.go:12",
	} {
		if got := hidePassword(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}
