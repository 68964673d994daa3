package boxcommand

import "testing"

func TestWebAddress(t *testing.T) {
	for given, want := range map[string]string{
		"acme/shop":                          "https://github.com/acme/shop",
		"acme/shop.js":                       "https://github.com/acme/shop.js",
		"git.example/team/app":               "https://git.example/team/app",
		"git.example:8443/team/app":          "https://git.example:8443/team/app",
		"git@github.com:acme/shop.git":       "https://github.com/acme/shop",
		"ssh://git@git.example:22/acme/shop": "https://git.example/acme/shop",
		"http://git.example/acme/shop":       "http://git.example/acme/shop",
		"../shop":                            "../shop",
		".":                                  ".",
		"/shop":                              "/shop",
	} {
		if got := webAddress(given); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
