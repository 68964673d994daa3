package project

import "golang.org/x/mod/modfile"

func readGo(files Files, dir string) manifest {
	m := manifest{manager: "go"}
	read := func(name string, language *modfile.Go, toolchain *modfile.Toolchain, replaced []*modfile.Replace) {
		if toolchain != nil && toolchain.Name != "default" {
			m.pin.state(toolchain.Name, dir, name)
		}
		if language != nil {
			m.pin.state(language.Version, dir, name)
		}
		for _, r := range replaced {
			if r.New.Version == "" {
				m.depend(dir, r.New.Path)
			}
		}
	}
	if work, err := modfile.ParseWork("line", []byte(files.read(dir, "go.work")), nil); m.check(err, dir, "go.work") {
		read("go.work", work.Go, work.Toolchain, work.Replace)
		for _, use := range work.Use {
			m.members = append(m.members, use.Path)
			m.depend(dir, use.Path) // one outside the folder is not folded in
		}
	}
	source := []byte(files.read(dir, "go.mod"))
	if mod, err := modfile.Parse("line", source, nil); m.check(err, dir, "go.mod") {
		read("go.mod", mod.Go, mod.Toolchain, mod.Replace)
		m.name = modfile.ModulePath(source)
	}
	return m
}
