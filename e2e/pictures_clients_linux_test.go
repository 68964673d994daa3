//go:build clients

package e2e

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/codec"
	"code-browser/lib/pixels"
)

func TestPicturesComeOnlyFromListedHostsWhateverTheMode(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var asked []string
	internet := onlyInternet(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch asked = append(asked, r.Host); r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "http://beyond.example/red", http.StatusFound)
		case "/huge":
			_, _ = w.Write(make([]byte, pixels.MaxFile+1))
		case "/gone":
			http.NotFound(w, r)
		default:
			fmt.Fprint(w, swatch(t, red))
		}
	}))
	home := sandboxHome(t, byHand, internet, "egress.mode = 'allow-all'", "egress.allow = ['listed.example']")
	repo := harness.NewRepo(t).Write("a.md", `![First](http://listed.example/red)

![Second](http://listed.example/moved)

![Third](http://tracker.example/red) ![](http://listed.example/huge) ![](http://listed.example/gone)
`).Commit("Start")
	w := openWide(home, repo).WaitFor("![First]").Keys("m").WaitFor("Images not fetched from tracker.example")
	// The list has the answers that had come when it was opened.
	for tries, whole := 0, false; !whole && tries < 200; tries++ {
		w.Keys("I").WaitUntil("the offers", func(s harness.Screen) bool {
			_, _, whole = s.Find("for 4 pictures")
			_, _, open := s.Find("Show the network log")
			return open
		})
		w.Keys("esc").WaitGone("Show the network log")
	}
	w.Keys("I").WaitFor("Allow tracker.example", "for 4 pictures").Keys("enter")
	waitForColour(w, "First", red)
	w.WaitFor("not fetched from beyond.example, tracker.example", "an image over 10 MiB", "answered with status 404")
	mu.Lock()
	if slices.ContainsFunc(asked, func(host string) bool { return host != "listed.example" }) {
		t.Errorf("these hosts were asked: %v", asked)
	}
	mu.Unlock()
	w.Keys("I").WaitFor("Allow beyond.example").Keys("enter")
	waitForColour(w, "Second", red)
}

// republished is an npm registry of the packages that are installed in a folder.
func republished(t *testing.T, folder string) http.Handler {
	var lock struct {
		Packages map[string]map[string]json.RawMessage
	}
	if err := json.Unmarshal([]byte(contentOf(filepath.Join(folder, "package-lock.json"))), &lock); err != nil {
		t.Fatalf("%v; run this through make test-full", err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if dir, ok := strings.CutSuffix(r.URL.Path, ".tgz"); ok {
			if err := pack(w, os.DirFS(filepath.Join(folder, dir))); err != nil {
				t.Error(err)
			}
			return
		}
		versions := map[string]map[string]json.RawMessage{}
		for dir, entry := range lock.Packages {
			if strings.HasSuffix(dir, "node_modules"+r.URL.Path) {
				versions[strings.Trim(string(entry["version"]), `"`)] = map[string]json.RawMessage{
					"name": fmt.Appendf(nil, "%q", r.URL.Path[1:]), "version": entry["version"], "dependencies": entry["dependencies"],
					"dist": fmt.Appendf(nil, `{"tarball":"http://npm.example/%s.tgz"}`, dir),
				}
			}
		}
		listed, _ := json.Marshal(versions)
		fmt.Fprintf(w, `{"name":%q,"versions":%s}`, r.URL.Path[1:], listed)
	})
}

// pack leaves out what no program reads, which is most of the bytes.
func pack(w http.ResponseWriter, files fs.FS) error {
	packed, _ := gzip.NewWriterLevel(w, gzip.NoCompression)
	defer packed.Close()
	archive := tar.NewWriter(packed)
	defer archive.Close()
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.Contains(name, "node_modules/") || slices.Contains([]string{".map", ".ts", ".md"}, filepath.Ext(name)) {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err == nil {
			err = archive.WriteHeader(&tar.Header{Name: "package/" + name, Size: int64(len(content)), Mode: 0o644})
		}
		if err == nil {
			_, err = archive.Write(content)
		}
		return err
	})
}

func TestPicturesOfMermaidAndSVGAreDrawnInTheSandbox(t *testing.T) {
	t.Parallel()
	home := sandboxHome(t, byHand, onlyInternet(t, republished(t, os.Getenv("CB_MERMAID"))), "egress.allow = ['npm.example']").
		With("npm_config_registry=http://npm.example/")
	const pie = "pie\n\"Cats\": 3\n\"Dogs\": 1"
	repo := harness.NewRepo(t).Write("a.md", "![Logo](logo.svg)\n\n```mermaid\npie\nnonsense\n```\n").
		Write("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg" width="96" height="64"><rect width="96" height="64" fill="blue"/></svg>`).Commit("Start")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	client, token := leased(ctx, t, home)
	box, err := api.VMOpen.Call(ctx, client, api.VMOpenParams{Token: token, Repo: api.Path(repo.Dir), Rev: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	draw := func(params api.PictureParams) (drawn pixels.Picture) {
		params.Repo, params.PictureSandbox = box.Repo, api.PictureSandbox{Token: token, Sandbox: box.ID, Provider: box.Provider}
		encoded, _, err := api.IntelPicture.Collect(ctx, client, params, 0)
		if err != nil || codec.Decode(encoded, &drawn) != nil {
			t.Fatalf("%d bytes, %v", len(encoded), err)
		}
		return drawn
	}
	areas := map[string]int{}
	for pixel := range slices.Chunk(draw(api.PictureParams{Mermaid: pie}).Pix, 4) {
		areas[string(pixel)]++
	}
	sizes := slices.Sorted(maps.Values(areas)) // the largest is the background
	if ratio := float64(sizes[len(sizes)-2]) / float64(sizes[len(sizes)-3]); ratio < 2.8 || ratio > 3.2 {
		t.Errorf("one slice is %.1f times the other, not 3", ratio)
	}
	draw(api.PictureParams{Rev: "HEAD", Path: "logo.svg"}) // so that the window waits for no install

	w := openWide(home, repo).WaitFor("![Logo]").Keys("m").WaitFor("2 pictures waiting for the sandbox", "nonsense").Keys("I", "enter")
	waitForColour(w, "Logo", blue)
	w.WaitFor("Mermaid: Parsing failed", "nonsense")
}
