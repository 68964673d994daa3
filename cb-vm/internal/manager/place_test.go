package manager

import (
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestCheckPlace(t *testing.T) {
	for _, test := range []struct {
		in    api.Place
		image string
		ok    bool
	}{
		{"", "", true},
		{api.PlaceAuto, "node:22-slim", true},
		{api.PlaceImage, "registry.example:8443/a/b_c@sha256:" + strings.Repeat("0", 64), true},
		{api.PlaceImage, "", false},
		{api.PlaceImage, "--privileged", false},
		{api.PlaceImage, ".", false},
		{api.PlaceImage, "a/../../info", false},
		{api.PlaceImage, "a b", false},
		{api.PlaceImage, "https://registry.example/a", false},
		{api.PlaceDevcontainer, "node", false},
		{"vm", "", false},
	} {
		if err := checkPlace(api.SandboxCommand{In: test.in, Image: test.image}); (err == nil) != test.ok {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestProjectName(t *testing.T) {
	for repo, want := range map[api.Path]string{
		"/src/shop": "shop", "/src/shop/.git": "shop", "/cache/cli.git": "cli", "/src/my shop,v2": "my-shop-v2", "/src/..": "workspace", "/": "workspace",
	} {
		if got := projectName(repo); got != want {
			t.Errorf("%s: got %q, want %q", repo, got, want)
		}
	}
}
