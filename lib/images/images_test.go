package images

import (
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/settings"
)

func tagged(image string) string {
	name, _, _ := strings.Cut(image, "@")
	return name
}

func TestAVersionPicksItsImage(t *testing.T) {
	usual := settings.Layers{}.Resolve().Sandbox
	own := usual
	own.ImageRegistry = "mirror.example:5000/hub"
	own.Images = []string{"node:20.1=own.example/exact", "node=own.example/any", "node:2=own.example/two", "node:20=own.example/twenty"}
	for _, test := range []struct {
		config        settings.Sandbox
		ecosystem     api.Ecosystem
		version, want string
	}{
		{usual, api.EcosystemNode, "", "docker.io/library/node:20-slim"},
		{usual, api.EcosystemNode, "22.4.1", "docker.io/library/node:22-slim"},
		{usual, api.EcosystemNode, "2", ""},
		{usual, api.EcosystemPython, "3.10.2", "docker.io/library/python:3.10-slim"},
		{usual, api.EcosystemPython, "3.1", ""},
		{usual, api.EcosystemPython, "2.7", ""},
		{usual, api.EcosystemGo, "1.21.3", "docker.io/library/golang:1.26"},
		{usual, api.EcosystemRust, "nightly", "docker.io/library/rust:1.96-slim"},
		{usual, "perl", "5", ""},
		{own, api.EcosystemGo, "", "mirror.example:5000/hub/golang:1.26"},
		{own, api.EcosystemNode, "20.1.3", "own.example/exact"},
		{own, api.EcosystemNode, "20.11.0", "own.example/twenty"},
		{own, api.EcosystemNode, "", "own.example/twenty"},
		{own, api.EcosystemNode, "22", "own.example/any"},
		{settings.Sandbox{}, api.EcosystemGo, "", ""},
	} {
		if got := tagged(For(test.config, test.ecosystem, test.version)); got != test.want {
			t.Errorf("%s %s: got %q, want %q", test.ecosystem, test.version, got, test.want)
		}
	}
}

func TestEachEcosystemHasADefault(t *testing.T) {
	var got []string
	for _, image := range Defaults(settings.Layers{}.Resolve().Sandbox) {
		got = append(got, Short(image))
	}
	if want := []string{"golang:1.26", "node:20-slim", "python:3.13-slim", "rust:1.96-slim"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
