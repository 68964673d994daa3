//go:build linux && qemu

package sandbox

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"testing"
	"testing/fstest"

	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

// aptRepository holds one package, whose script adds a user.
func aptRepository(t *testing.T) fs.FS {
	const control = "Package: greet\nVersion: 1\nArchitecture: all\nMaintainer: nobody\nDescription: greets\n"
	program := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("#!/bin/sh\n" + text + "\n"), Mode: 0o755}
	}
	pack := func(files fstest.MapFS) []byte {
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		if w.AddFS(files) != nil || w.Close() != nil {
			t.Fatal("cannot make a tar")
		}
		return archive.Bytes()
	}
	deb := []byte("!<arch>\n")
	add := func(name string, content []byte) {
		deb = fmt.Appendf(deb, "%-16s%-12d%-6d%-6d%-8d%-10d`\n%s", name, 0, 0, 0, 644, len(content), content)
	}
	add("debian-binary", []byte("2.0\n"))
	add("control.tar", pack(fstest.MapFS{"control": {Data: []byte(control), Mode: 0o644}, "postinst": program("echo greeter:x:900:900::/:/bin/false >>/etc/passwd")}))
	add("data.tar", pack(fstest.MapFS{"usr/bin/hail": program("echo hello from apt")}))
	return fstest.MapFS{
		"greet.deb": {Data: deb},
		"Packages":  {Data: fmt.Appendf(nil, "%sFilename: greet.deb\nSize: %d\nSHA256: %x\n", control, len(deb), sha256.Sum256(deb))},
	}
}

func TestATemplateWithSystemPackagesServesASandboxAndABox(t *testing.T) {
	site := http.NewServeMux()
	site.HandleFunc("/{$}", greeter)
	site.Handle("/", http.FileServerFS(aptRepository(t)))
	s := newShop(t, site)
	s.followTemplate(func(sandbox rest.Sandbox) {
		got := s.sh(sandbox, "hail; id -u; id -u greeter; stat -c %U ~/by-root; touch /usr/bin/hail 2>/dev/null || echo sealed")
		s.equal("what root installed", got, "hello from apt\n1000\n900\ncb\nsealed\n")
		_, err := s.user.Client.Create(t.Context(), rest.CreateSandbox{Template: "tools", Limits: rest.Limits{DiskGiB: 3}})
		s.refused("another size", err, wire.Invalid, "is 2 GiB")
	},
		"--install", "rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] http://"+s.packages+" /' >/etc/apt/sources.list",
		"--install", "export no_proxy=; apt-get update; apt-get install --yes greet; echo >~/by-root")
}
