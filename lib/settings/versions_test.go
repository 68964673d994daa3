package settings

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestVersionsBelongToOneRepository(t *testing.T) {
	layers := Layers{User: Read(filepath.Join(t.TempDir(), "config.toml")), Location: t.TempDir()}
	var err error
	layers.User, err = layers.Write(UserRepo, Edit{Key: VersionKey("python:."), Value: "3.10"}, Edit{Key: VersionKey("node:a.b/c"), Value: "22"})
	if got := layers.Resolve(); err != nil || fmt.Sprint(got.Versions, got.Problems) != "map[node:a.b/c:22 python:.:3.10] []" {
		t.Fatal(got, err)
	}
	if _, err := layers.Write(UserRepo, Edit{Key: VersionKey("go:."), Value: "--latest"}); err == nil {
		t.Error("a flag passed for a version")
	}
	if layers.Location = t.TempDir(); layers.Resolve().Versions != nil {
		t.Error("another repository got the versions")
	}
	layers.User = Parse("f", fmt.Sprintf("[repos.%q.versions]\n'python:.' = 3.10\n", layers.Location))
	if got := layers.Resolve(); got.Versions != nil || !strings.Contains(fmt.Sprint(got.Problems), "in quotes") {
		t.Error(got)
	}
}
