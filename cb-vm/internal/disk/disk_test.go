package disk

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

type rig struct {
	*Store
	t   *testing.T
	dir string
}

func newRig(t *testing.T) rig {
	dir := t.TempDir()
	s, err := Open(dir, t.TempDir())
	must(t, err)
	t.Cleanup(s.Close)
	return rig{s, t, dir}
}

const layerSize = 64 << 10

// add seals a layer on the named template, if there is one, and dates it so many hours back.
func (r rig) add(name, base string, age time.Duration) error {
	top, content := provider.Top{Path: filepath.Join(r.spool, "top")}, make([]byte, layerSize)
	rand.Read(content)
	must(r.t, os.WriteFile(top.Path, content, 0o600))
	under, _ := r.Use(base)
	defer under.Release()
	if err := r.Add(name, api.KeptDisk{}, under, top); err != nil {
		return err
	}
	return os.Chtimes(filepath.Join(r.names, name), time.Time{}, time.Now().Add(-age*time.Hour))
}

func (r rig) holds(layers int, names ...string) {
	r.t.Helper()
	if found, _ := os.ReadDir(r.layers); len(found) != layers || !slices.Equal(r.Names(""), names) {
		r.t.Errorf("the store has %d layers and %v, want %d and %v", len(found), r.Names(""), layers, names)
	}
}

func TestALayerLastsWhileAnythingNeedsIt(t *testing.T) {
	r := newRig(t)
	must(t, r.add("base", "", 0))
	must(t, r.add("child", "base", 0))
	must(t, r.Remove("base"))
	r.holds(2, "child")
	used, _ := r.Use("child")
	must(t, r.add("child", "", 0))
	r.holds(3, "child")
	used.Release()
	used.Release()
	r.holds(1, "child")
}

func TestDamageIsAMiss(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"cut", "gone", "whole"} {
		must(t, r.add(name, "", 0))
	}
	gone, _ := r.Use("gone")
	must(t, os.Rename(gone.Layers[0], filepath.Join(r.layers, "left-by-a-crash")))
	must(t, os.Truncate(filepath.Join(r.names, "cut"), 10))
	again, err := Open(r.dir, r.spool)
	must(t, err)
	defer again.Close()
	for name, want := range map[string]bool{"cut": false, "gone": false, "whole": true} {
		if _, ok := again.Use(name); ok != want {
			t.Errorf("%s: got %v", name, ok)
		}
	}
	r.holds(1, "cut", "gone", "whole")
}

func TestTrim(t *testing.T) {
	r := newRig(t)
	must(t, r.add("other", "", 0))
	for age, name := range []string{"p-new", "p-old", "p-older", "p-stale"} {
		must(t, r.add(name, "other", time.Duration(10*age)))
	}
	r.Trim("p-", 100*layerSize, 25*time.Hour)
	r.holds(4, "other", "p-new", "p-old", "p-older")
	r.Trim("p-", 5*layerSize/2, 25*time.Hour)
	r.holds(3, "other", "p-new", "p-old")
}

func TestLayersAreBounded(t *testing.T) {
	r := newRig(t)
	for range MaxLayers {
		must(t, r.add("deep", "deep", 0))
	}
	if err := r.add("deep", "deep", 0); wire.CodeOf(err) != wire.Limit {
		t.Errorf("got %v", err)
	}
	r.holds(MaxLayers, "deep")
}

func TestAFolderIsEmptiedOnlyUntilItHasBooted(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "volume")
	data := filepath.Join(dir, "data")
	boot := func(finish bool) (found bool) {
		f, err := Claim(dir, "volume vm")
		must(t, err)
		defer f.Release()
		_, err = os.Stat(data)
		must(t, os.WriteFile(data, nil, 0o600))
		if finish {
			must(t, f.Finish())
		}
		return err == nil
	}
	if got := []bool{boot(false), boot(true), boot(false), boot(true)}; !slices.Equal(got, []bool{false, false, true, true}) {
		t.Errorf("each boot found the last one's file: %v", got)
	}

	refused := func(kind, words string) {
		_, err := Claim(dir, kind)
		if _, lost := os.Stat(data); err == nil || !strings.Contains(err.Error(), words) || lost != nil {
			t.Errorf("got %v and %v, want %q", err, lost, words)
		}
	}
	refused("volume namespace", "use the provider")
	must(t, os.Remove(filepath.Join(dir, formatFile)))
	refused("volume vm", "left alone")
}
