package settings

import (
	"strings"
	"testing"
)

func TestImagesAreCheckedAsTheyAreSet(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0f", 32)
	for choice, valid := range map[string]bool{
		"go=golang": true, "node:20.1=host.example:5000/a/b_c:20-slim": true, "rust:nightly=rustlang/rust:nightly" + digest: true,
		"python=python" + digest: true, "perl=perl:5": false, "golang:1.26": false, "go=": false, "go=--privileged": false,
		"go=https://host.example/go": false, "go=golang@sha256:0f": false,
	} {
		if _, err := spellImage(choice); (err == nil) != valid {
			t.Errorf("%s: %v", choice, err)
		}
	}
	for text, want := range map[string]string{"host.example:5000/hub/": "host.example:5000/hub", "https://host.example": "", "-x": "", "": ""} {
		if got, err := (Key{Default: "docker.io/library"}).checkImagePrefix(text); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
