package forge

import (
	"strings"
	"testing"
)

func TestParseRepository(t *testing.T) {
	for address, want := range map[string]string{
		"https://GitHub.com/Acme/Shop.git/":  "https://github.com/Acme/Shop https://api.github.com",
		"https://github.com:443/a/b":         "https://github.com/a/b https://api.github.com",
		"https://github.com:8443/a/b":        "https://github.com:8443/a/b https://github.com:8443/api/v3",
		"https://acme.ghe.com/a/b":           "https://acme.ghe.com/a/b https://api.acme.ghe.com",
		"https://git.example/group/~sub/app": "https://git.example/group/~sub/app https://git.example/api/v3",
	} {
		if r, err := ParseRepository(address); err != nil || r.String()+" "+r.api() != want {
			t.Errorf("%s: got %s %s, %v", address, r, r.api(), err)
		}
	}
	for _, address := range []string{
		"", "a/b", "http://git.example/a", "https://git.example", "https://git.example/a/../b", "https://git.example/a//b", "https://git.example/a%2Fb",
		"https://git.example/a/.git", "https://git.example/a?hunter2", "https://me:hunter2@git.example/a", "https://hunter2@git.example/a",
		"https://me:hunter2@git.example:x/a", "https://10.0.0.1/a", "https://git.example/a b", "https://git.example/" + strings.Repeat("a", 2000),
	} {
		if r, err := ParseRepository(address); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %s, %v", address, r, err)
		}
	}
}

func TestGrants(t *testing.T) {
	var grants []string
	for _, text := range []string{"Acme/Shop.git", "tools/*"} {
		grant, err := ParseGrant(text)
		if err != nil {
			t.Fatal(err)
		}
		grants = append(grants, grant)
	}
	for path, want := range map[string]bool{
		"acme/shop": true, "ACME/SHOP": true, "tools/x": true, "acme/shop2": false, "acme/shop/x": false, "tools/x/y": false, "tools2/x": false, "tools": false,
	} {
		if got := (Repository{Path: path}).Among(grants); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
	for _, text := range []string{"", "*", "*/*", "acme", "acme/", "acme/sh*", "a/b/c", "https://github.com/a/b"} {
		if _, err := ParseGrant(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
