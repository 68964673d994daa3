//go:build docker && linux

package docker

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

// The real toolchain and indexer are too slow here. These stand-ins act on /place, which only the images have.
const (
	// scipGo is on the host, so it reaches every place as a tool. It indexes only where a module's file "places" allows.
	scipGo = `#!/bin/sh
[ "$1" != --version ] || exec echo 0.2.9
for out; do :; done
grep -qx "$(cat /place || echo vm)" places || { echo "error: not here" >&2; exit 1; }
cp index "$out"
`
	// gopls finds every definition in a file of its own image.
	gopls = `#!/bin/sh
[ "$1" != --version ] || exec echo v0.23.0
while read -r _ size && read -r _; do
	id=$(dd bs=1 count="${size%?}" 2>/dev/null | grep -o '"id":[0-9]*') || continue
	body='{'$id',"result":{"uri":"file:///usr/local/go/src/far/far.go","range":{"start":{"line":0,"character":5}}}}'
	printf 'Content-Length: %d\r\n\r\n%s' ${#body} "$body"
done
`
	source = "package p\n\nfunc A() { A(); far.Far() }\n"
)

func goImage(place, version string) files {
	return files{
		"place": place, "bin/gopls": gopls, "bin/go": "#!/bin/sh\n[ $1 = mod ] || echo go" + version + "\n",
		"usr/local/go/src/far/far.go": "func Far() {} // of the " + place + "\n",
	}
}

// indexOfSource is SCIP that has the definition of A, and its call.
func indexOfSource() string {
	field := func(number byte, content string) string {
		return string(binary.AppendUvarint([]byte{number<<3 | 2}, uint64(len(content)))) + content
	}
	occurrence := func(span string, roles byte) string {
		return field(2, field(1, span)+field(2, "tool go p 0 A().")+string([]byte{3 << 3, roles}))
	}
	return field(2, field(1, "a.go")+occurrence("\x02\x05\x06", 1)+occurrence("\x02\x0b\x0c", 0))
}

// withGoTools gives the user the indexer, and a proxy with the module that cb fetches to learn the proxy's hosts.
func withGoTools(t *testing.T) func(*world) {
	return func(w *world) {
		dir := harness.TempDir(t)
		must(t, os.WriteFile(filepath.Join(dir, "scip-go"), []byte(scipGo), 0o755))
		w.home = w.home.With("PATH="+w.home.Bin+":"+dir+":"+os.Getenv("PATH"), "GOPROXY=http://"+siteHost, "GOSUMDB=off")
		w.sites.HandleFunc(siteHost+"/golang.org/x/sync/", func(reply http.ResponseWriter, r *http.Request) {
			switch filepath.Ext(r.URL.Path) {
			case ".info":
				fmt.Fprint(reply, `{"Version":"v0.10.0"}`)
			case ".mod":
				fmt.Fprintln(reply, "module golang.org/x/sync")
			default:
				zip.NewWriter(reply).Close()
			}
		})
	}
}

func TestIndexesInContainers(t *testing.T) {
	w := newWorldWith(t, withGoTools(t), `sandbox.images = ["go:1.19=registry.example/missing:1", "go:1.18=registry.example/old:1"]`)
	w.push(t, "golang:1.26", []string{"PATH=/bin"}, busybox(t), goImage("image", "1.26.1"))
	w.trickle.Store(new("golang"))
	old := w.push(t, "old:1", []string{"PATH=/bin"}, busybox(t), goImage("old image", "1.18.1"))
	dev := w.push(t, "dev:1", nil, busybox(t), goImage("devcontainer", "1.25.2"))
	module := func(dir, version string, places ...string) {
		w.repo.Write(dir+"/go.mod", "module "+dir+"\ngo "+version+"\n").Write(dir+"/a.go", source).Write(dir+"/index", indexOfSource()).
			Write(dir+"/places", strings.Join(places, "\n")+"\n")
	}
	module("a", "1.20", "devcontainer", "image", "vm")
	module("b", "1.20", "image", "vm")
	module("c", "1.19", "image", "vm")
	w.repo.Write(".devcontainer/devcontainer.json", fmt.Sprintf(`{"image": %q, "updateRemoteUserUID": false}`, dev)).Commit("First")
	head := api.RevParams{Repo: api.Path(w.repo.Dir), Rev: w.repo.Rev("HEAD")}

	states := map[api.Path]api.ProjectState{}
	_, err := api.IntelIndex.Call(step(t), w.client, api.IndexParams{RevParams: head, Lease: w.token}, func(s api.ProjectState) error {
		if states[s.Root].Phase != s.Phase {
			t.Log(s.ID, s.Phase, s.Made(), s.Detail)
		}
		states[s.Root] = s
		return nil
	})
	must(t, err)
	lookUp := func(t *testing.T, module string, column int) api.Location {
		at := api.PositionParams{ShowParams: api.ShowParams{RevParams: head, Path: api.Path(module + "/a.go")}, Line: 3, Column: column, Lease: w.token, Patient: true}
		found, result, err := api.IntelDefinition.Collect(step(t), w.client, at)
		if must(t, err); len(found) != 1 {
			t.Fatalf("%+v, %+v", found, result)
		}
		return found[0]
	}

	t.Run("the devcontainer comes first", func(t *testing.T) {
		equal(t, "the index", states["a"].Made()+states["a"].Detail, "in the devcontainer, with 1.25.2")
		equal(t, "the server", lookUp(t, "a", 21).Text, "func Far() {} // of the devcontainer")
	})
	t.Run("an index is built in a language container", func(t *testing.T) {
		equal(t, "the index", states["b"].Made(), "in golang:1.26, with 1.26.1")
		contains(t, "the card", states["b"].Detail, "not in the devcontainer: scip-go failed (exit status 1): error: not here")
		equal(t, "its answer", lookUp(t, "b", 12).Source, api.SourceSCIP)
		far := lookUp(t, "b", 21)
		equal(t, "the server's answer", far.Package+" "+far.Text, "go/far/far.go func Far() {} // of the image")
	})
	t.Run("a pull that trickles is tried again", func(t *testing.T) {
		_, log := w.open(t, "HEAD").up(t, registryHost+"/golang:1.26")
		contains(t, "the log", log, "Pulling again: that took more than 150 s")
	})
	t.Run("an image that cannot be pulled leaves the VM", func(t *testing.T) {
		equal(t, "the place", states["c"].Status()+" "+states["c"].Where, "ready, 1 file the VM")
		contains(t, "the card", states["c"].Detail, "not in missing:1: ")
		contains(t, "the log", w.cb(t, "call", "intel.index-log", fmt.Sprintf(`{"repo":%q,"rev":"HEAD","project":"go:c"}`, w.repo.Dir)).Stdout, "manifest unknown")
	})
	t.Run("cb run takes the image for the project's version", func(t *testing.T) {
		module("d", "1.18")
		w.repo.Remove(".devcontainer/devcontainer.json").Commit("Second")
		result := w.cb(t, "run", "--json", "--", "sh", "-c", "cd d && go version")
		contains(t, result.Stderr, result.Stdout, `"stdout":"go1.18.1\n"`)
		contains(t, "the report", result.Stdout, old)
	})
}
