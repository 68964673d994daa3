package images

import (
	"testing"

	"code-browser/lib/api"
)

func TestACommandGetsTheImageOfItsProject(t *testing.T) {
	var projects []api.ProjectState
	for _, p := range []api.Project{
		{Ecosystem: api.EcosystemNode, Root: "."}, {Ecosystem: api.EcosystemPython, Root: "api"},
		{Ecosystem: api.EcosystemNode, Root: "w"}, {Ecosystem: api.EcosystemNode, Root: "w/old"}, {Ecosystem: api.EcosystemPython, Root: "w/tool"},
	} {
		p.Image = string(p.Ecosystem) + ":" + string(p.Root)
		projects = append(projects, api.ProjectState{Project: p})
	}
	for line, want := range map[string]string{
		"npm test":                          "node:.",
		"cd w && CI=1 npm test":             "node:w",
		"(cd './w/'; cd old/src; time node": "node:w/old",
		"cd web && npm test":                "node:.",
		"python3 -m unittest":               "python:api",
		"set -e; cd w/tool\npip install .":  "python:w/tool",
		"cargo test":                        "",
		"make":                              "",
		"":                                  "",
	} {
		program, dir := Program([]string{"sh", "-c", line})
		if got := nearest(projects, Ecosystem(program), dir); got != want {
			t.Errorf("%q: got %q, want %q", line, got, want)
		}
	}
}
