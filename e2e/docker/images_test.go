//go:build docker && linux

package docker

import (
	"archive/tar"
	"bytes"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"code-browser/e2e/harness"
)

// files are a layer, by path. A path that ends in a slash is a folder, content that starts with "-> " is a symlink, and
// every file is executable.
type files map[string]string

func (f files) layer(t *testing.T) v1.Layer {
	all := maps.Clone(f)
	for file := range f {
		for dir := path.Dir(strings.TrimSuffix(file, "/")); dir != "."; dir = path.Dir(dir) {
			all[dir+"/"] = ""
		}
	}
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	for _, file := range slices.Sorted(maps.Keys(all)) {
		header, content := tar.Header{Name: file, Mode: 0o755}, all[file]
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			header.Typeflag, header.Linkname, content = tar.TypeSymlink, target, ""
		} else if file == "tmp/" || file == "var/tmp/" {
			header.Mode = 0o1777
		}
		header.Size = int64(len(content))
		must(t, archive.WriteHeader(&header))
		_, _ = io.WriteString(archive, content) // Close reports a failure
	}
	must(t, archive.Close())
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(out.Bytes())), nil })
	must(t, err)
	return layer
}

func contentOf(t *testing.T, file string) string {
	content, err := os.ReadFile(file)
	must(t, err)
	return string(content)
}

// busybox is a small system, with the user dev, whose uid is not the sandbox's.
func busybox(t *testing.T) files {
	program, err := exec.LookPath("busybox")
	must(t, err)
	applets, err := exec.Command(program, "--list").Output()
	must(t, err)
	system := files{
		"tmp/": "", "var/tmp/": "", "root/": "", "home/dev/": "", "usr/local/bin/": "", "usr/bin/env": "-> /bin/busybox",
		"etc/passwd":     "root:x:0:0::/root:/bin/sh\ndev:x:1234:1234::/home/dev:/bin/sh\n",
		"etc/os-release": "ID=busybox\n",
		"etc/group":      "root:x:0:\nstaff:x:50:dev\ndev:x:1234:\n",
	}
	for applet := range strings.FieldsSeq(string(applets)) {
		system["bin/"+applet] = "-> busybox"
	}
	system["bin/busybox"] = contentOf(t, program)
	return system
}

// fetcher holds the program fetch.
func fetcher(t *testing.T) files {
	program := filepath.Join(harness.TempDir(t), "fetch")
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, "./fetch")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	must(t, build.Run())
	return files{"bin/fetch": contentOf(t, program)}
}

// push puts an image in the registry, under a name such as "base:1", and returns its whole name.
func (i *internet) push(t *testing.T, short string, env []string, layers ...files) string {
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{Env: env, Cmd: []string{"sh"}},
	})
	must(t, err)
	for _, layer := range layers {
		image, err = mutate.AppendLayers(image, layer.layer(t))
		must(t, err)
	}
	whole := registryHost + "/" + short
	reference, err := name.ParseReference(whole, name.Insecure)
	must(t, err)
	must(t, remote.Write(reference, image, remote.WithTransport(i.registry)))
	return whole
}
