package main

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPinsFollowTheRegistry(t *testing.T) {
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	prefix, file := strings.TrimPrefix(server.URL, "http://")+"/library", filepath.Join(t.TempDir(), "pins.txt")
	push := func(image string, platforms ...v1.Platform) (line string) {
		var index v1.ImageIndex = empty.Index
		for _, platform := range platforms {
			index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: must(random.Image(16, 1)), Descriptor: v1.Descriptor{Platform: &platform}})
		}
		if err := remote.WriteIndex(must(name.NewTag(prefix+"/"+image)), index); err != nil {
			t.Fatal(err)
		}
		return image + "@" + must(index.Digest()).String() + "\n"
	}
	check := func(list, want, problem string) {
		t.Helper()
		if err := os.WriteFile(file, []byte(list), 0o600); err != nil {
			t.Fatal(err)
		}
		err := pin(t.Context(), prefix, file)
		if got := string(must(os.ReadFile(file))); got != want || (err == nil) != (problem == "") || err != nil && !strings.Contains(err.Error(), problem) {
			t.Errorf("got %q, %v; want %q, %q", got, err, want, problem)
		}
	}

	node, rust := push("node:20-slim", platforms...), push("rust:slim", platforms...)
	check("node:20-slim\r\nrust:slim", node+rust, "")
	check(node+rust, push("node:20-slim", platforms...)+rust, "")
	check(node+"python:3\n", node+"python:3\n", "python:3: ")
	push("golang:1", platforms[0])
	check("golang:1\n", "golang:1\n", "no image for linux/arm64")
}
