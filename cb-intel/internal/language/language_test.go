package language

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2/lexers"
)

func nameOf(l *Language) string {
	if l == nil {
		return ""
	}
	return l.Name
}

func TestForName(t *testing.T) {
	for want, files := range map[string]string{
		"Go": "a.go dir.py/a.go", "go.mod": "go.mod sub/go.work", "Python": "a.py a.pyi A.PY", "Rust": "a.rs",
		"JavaScript": "a.js a.mjs a.cjs", "react": "a.jsx", "TypeScript": "a.ts a.d.ts a.mts", "TSX": "[id].tsx",
		"C": "a.c", "C++": "a.cc a.cpp a.h a.hpp", "Objective-C": "a.m", "Java": "A.java", "Kotlin": "a.kt", "C#": "a.cs",
		"Ruby": "a.rb Gemfile Rakefile", "PHP": "a.php a.phtml", "Perl": "a.pl", "Bash": "a.sh a.zsh .bashrc",
		"YAML": "a.yml a.yaml", "JSON": "a.json a.jsonc", "TOML": "a.toml Cargo.lock", "markdown": "README.md",
		"HTML": "a.html a.htm", "XML": "a.xml a.svg", "CSS": "a.css", "SQL": "a.sql", "Makefile": "Makefile a.mk",
		"Docker": "Dockerfile Dockerfile.dev a.Dockerfile", "CMake": "CMakeLists.txt", "Swift": "a.swift",
		"": "a.txt LICENSE go.sum a.unheard-of",
	} {
		for file := range strings.FieldsSeq(files) {
			if l := ForName(file); nameOf(l) != want || l != nil && l.Eager {
				t.Errorf("%s is %+v, want a lazy lexer for %q", file, l, want)
			}
		}
	}
}

func TestForShebang(t *testing.T) {
	for text, want := range map[string]string{
		"#!/bin/sh -e\n":                      "Bash",
		"#! /usr/bin/python3.12\r\nimport os": "Python",
		"#!/usr/bin/env -S A=b node --flag":   "JavaScript",
		"#!/usr/bin/env\nruby":                "",
		"#!/opt/unheard-of":                   "",
		"# /bin/sh":                           "",
	} {
		if got := nameOf(ForShebang(text)); got != want {
			t.Errorf("%q is %q, want %q", text, got, want)
		}
	}
}

func TestTablesNameRealLexers(t *testing.T) {
	known := append(lexers.Names(false), plain)
	names := slices.Collect(maps.Keys(dialects))
	for _, table := range []map[string]string{byName, byExtension, interpreters} {
		names = slices.AppendSeq(names, maps.Values(table))
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			t.Errorf("chroma has no lexer called %q", name)
		}
	}
}
