package images

import (
	"context"
	"path"
	"regexp"
	"strings"
	"sync"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// preamble is what a line of shell may start with before the program that matters.
var preamble = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*((cd|set|export)\s([^;&|\n]*)(&&|;|\n)|[A-Za-z_]\w*=("[^"]*"|'[^']*'|\S*)\s|(env|exec|time)\s|\()`)
})

// Program returns the program whose toolchain a command needs, and the folder of the tree in which that seems to run.
// For a line of shell it is the first program.
func Program(argv []string) (program, dir string) {
	if dir = "."; len(argv) < 3 || argv[1] != "-c" || argv[0] != "sh" && argv[0] != "bash" {
		return argv[0], dir
	}
	line := argv[2]
	for found := preamble().FindStringSubmatch(line); found != nil; found = preamble().FindStringSubmatch(line) {
		if line = line[len(found[0]):]; found[2] == "cd" {
			dir = path.Join(dir, strings.Trim(found[3], " \t'\""))
		}
	}
	for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>()", r) }) {
		return word, dir
	}
	return argv[0], dir
}

// ForCommand asks cb-intel for the image of the project that a command is about. It is only a hint for api.PlaceAuto, so
// it is "" if there is no such project or no answer.
func ForCommand(ctx context.Context, client *wire.Client, box api.Sandbox, argv []string) string {
	program, dir := Program(argv)
	ecosystem := Ecosystem(program)
	if ecosystem == "" || box.Isolation != api.IsolationVM {
		return ""
	}
	projects, _, _ := api.IntelProjects.Collect(ctx, client, api.RevParams{Repo: box.Repo, Rev: box.Commit})
	return nearest(projects, ecosystem, dir)
}

// nearest returns the image of the innermost project around a folder, or else of the ecosystem's first.
func nearest(projects []api.ProjectState, ecosystem api.Ecosystem, dir string) (image string) {
	depth := -2
	for _, p := range projects {
		root, fit := string(p.Root), -1
		if root == "." {
			fit = 0
		} else if strings.HasPrefix(dir+"/", root+"/") {
			fit = 1 + strings.Count(root, "/")
		}
		if p.Ecosystem == ecosystem && fit > depth {
			image, depth = p.Image, fit
		}
	}
	return image
}
