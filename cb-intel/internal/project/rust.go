package project

import "strings"

type cargoTables struct {
	Dependencies requirements
	Dev          requirements `toml:"dev-dependencies"`
	Build        requirements `toml:"build-dependencies"`
}

type cargo struct {
	cargoTables
	Package   struct{ Name string }
	Target    map[string]cargoTables
	Patch     map[string]requirements
	Workspace *struct {
		Members, Exclude []string
		Dependencies     requirements
	}
}

func readRust(files Files, dir string) manifest {
	c, err := parseTOML[cargo](files.read(dir, "Cargo.toml"))
	m := manifest{name: c.Package.Name, manager: "cargo"}
	m.check(err, dir, "Cargo.toml")
	m.dependAll(dir, c.Dependencies, c.Dev, c.Build)
	for _, t := range c.Target {
		m.dependAll(dir, t.Dependencies, t.Dev, t.Build)
	}
	if w := c.Workspace; w != nil {
		m.dependAll(dir, w.Dependencies)
		m.members, m.excluded = w.Members, w.Exclude
		for _, local := range m.local { // Cargo makes members of the path dependencies below a workspace
			m.members = append(m.members, strings.TrimPrefix(local, dir+"/"))
		}
	}
	for _, patched := range c.Patch {
		m.dependAll(dir, patched)
	}
	return m
}
