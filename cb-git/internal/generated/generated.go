// Package generated decides from names and contents whether a program wrote a file.
package generated

import (
	"bytes"
	"path"
)

// HeaderLength is how far into a file a header is looked for. A licence often comes before it.
const HeaderLength = 4 << 10

// IsLockfile reports whether a path has the name of a file in which a package manager records what it chose.
func IsLockfile(file string) bool {
	switch path.Base(file) {
	case "go.sum", "go.work.sum", "Gopkg.lock", "glide.lock",
		"package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb", "deno.lock",
		"poetry.lock", "Pipfile.lock", "pdm.lock", "uv.lock", "pylock.toml", "pixi.lock", "conda-lock.yml",
		"Cargo.lock", "Gemfile.lock", "composer.lock", "mix.lock", "rebar.lock", "pubspec.lock", "renv.lock",
		"Podfile.lock", "Package.resolved", "Cartfile.resolved", "packages.lock.json", "paket.lock", "gradle.lockfile",
		"flake.lock", "MODULE.bazel.lock", ".terraform.lock.hcl", "Chart.lock", "stack.yaml.lock", "conan.lock":
		return true
	}
	return false
}

// HasHeader reports whether a comment near the start of content opens with "@generated", or opens with
// "Code generated" and goes on to "DO NOT EDIT". A comment that only mentions those words does not count.
func HasHeader(content []byte) bool {
	for line := range bytes.Lines(content[:min(len(content), HeaderLength)]) {
		line = bytes.TrimLeft(line, " \t\uFEFF")
		comment := bytes.TrimLeft(line, "/*#;%<!-({' \t")
		switch {
		case len(comment) == len(line):
		case bytes.HasPrefix(comment, []byte("Code generated ")) && bytes.Contains(comment, []byte("DO NOT EDIT")):
			return true
		case claimsGenerated(bytes.Fields(comment)):
			return true
		}
	}
	return false
}

// claimsGenerated accepts "@generated …" and "This file is automatically @generated …".
func claimsGenerated(words [][]byte) bool {
	for _, word := range words {
		switch string(bytes.ToLower(bytes.TrimRight(word, ".,:"))) {
		case "@generated":
			return true
		case "this", "file", "is", "was", "automatically":
		default:
			return false
		}
	}
	return false
}
