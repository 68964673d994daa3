package address

import (
	"testing"

	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
)

func TestPlace(t *testing.T) {
	for text, want := range map[string]intent.Place{
		"42":             {Line: 42},
		"42:7":           {Line: 42, Column: 7},
		"a/b.go":         {Path: "a/b.go"},
		"a/b.go:42:7:":   {Path: "a/b.go", Line: 42, Column: 7},
		"b.go:10-20":     {Path: "b.go", Line: 10},
		"2024-notes.md":  {Path: "2024-notes.md"},
		":colon.txt:3":   {Path: ":colon.txt", Line: 3},
		`"caf\351.go":2`: {Path: "caf\xe9.go", Line: 2},
	} {
		if got := Place(text); got != want {
			t.Errorf("Place(%q) = %+v, want %+v", text, got, want)
		}
	}
}

func TestURLsAreToldFromPlaces(t *testing.T) {
	for text, want := range map[string]string{
		"https://git.example/a.git main..up": "https://git.example/a.git",
		"git@git.example:a/b.git":            "git@git.example:a/b.git",
		"main.go:42":                         "",
	} {
		if got, _ := Repository(text, "/", "/"); got.URL != want {
			t.Errorf("%q has the URL %q, want %q", text, got.URL, want)
		}
	}
}

func TestRepository(t *testing.T) {
	for text, want := range map[string]api.OpenParams{
		"~/my src":          {Repo: "/home/u/my src"},
		"../other main..up": {Repo: "/other", Range: "main..up"},
		"/a/b v1...v2":      {Repo: "/a/b", Range: "v1...v2"},
		".":                 {Repo: "/here"},
		"main..up":          {},
		".github/ci.yml":    {},
	} {
		if got, ok := Repository(text, "/home/u", "/here"); got.OpenParams != want || ok != (want.Repo != "") {
			t.Errorf("Repository(%q) = %+v, %t; want %+v", text, got, ok, want)
		}
	}
}
