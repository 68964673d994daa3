package layer

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	erofs "github.com/erofs/go-erofs"

	"code-browser/lib/wire"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

func newStore(t *testing.T, budget int64) *Store {
	dir, err := os.MkdirTemp("", "layers") //nolint:usetesting // evicted layers are still being deleted at the end
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	s, err := Open(filepath.Join(dir, "layers"), dir, budget)
	must(t, err)
	return s
}

func file(name string) tar.Header {
	return tar.Header{Name: name, Size: int64(len(name)), Mode: 0o4777}
}
func dir(name string) tar.Header { return tar.Header{Typeflag: tar.TypeDir, Name: name} }
func link(name, target string) tar.Header {
	return tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target}
}

// archive gives each file its name as its content.
func archive(headers ...tar.Header) func(context.Context, io.Writer) error {
	return func(_ context.Context, w io.Writer) error {
		out := tar.NewWriter(w)
		for _, header := range headers {
			if err := out.WriteHeader(&header); err != nil {
				return err
			}
			if header.Size > 0 {
				_, _ = io.WriteString(out, header.Name)
			}
		}
		return out.Close()
	}
}

func TestBothFormatsHoldTheTree(t *testing.T) {
	s := newStore(t, Budget)
	for _, format := range []Format{Directory, Image} {
		made, err := s.Add(t.Context(), "a", format, archive(dir("d/"), file("d/run"), file("top"), link("l", "d/run")))
		must(t, err)
		tree := os.DirFS(made.Path)
		if format == Image {
			content, err := os.ReadFile(made.Path)
			must(t, err)
			tree, err = erofs.Open(bytes.NewReader(content))
			must(t, err)
		}
		content, err := fs.ReadFile(tree, "l")
		must(t, err)
		info, err := fs.Stat(tree, "top")
		must(t, err)
		if string(content) != "d/run" || info.Mode()&(fs.ModeSetuid|0o4722) != 0o700 {
			t.Errorf("%s: read %q, with mode %s", format, content, info.Mode())
		}
	}
}

func TestAHostileArchiveIsRefused(t *testing.T) {
	s, outside := newStore(t, Budget), t.TempDir()
	for what, headers := range map[string][]tar.Header{
		"a way up":          {file("../escaped")},
		"an absolute path":  {file(outside + "/escaped")},
		"through a symlink": {link("l", outside), file("l/escaped")},
		"over a symlink":    {link("l", outside+"/escaped"), file("l")},
		"a symlink's twin":  {link("l", outside), dir("l"), file("l/escaped")},
		"a hard link":       {{Typeflag: tar.TypeLink, Name: "h", Linkname: "/etc/passwd"}},
		"a device":          {{Typeflag: tar.TypeChar, Name: "c"}},
		"a long name":       {file(strings.Repeat("x", 256))},
		"too many bytes":    {{Name: "huge", Size: MaxBytes}},
	} {
		for _, format := range []Format{Directory, Image} {
			if _, err := s.Add(t.Context(), "a", format, archive(headers...)); err == nil {
				t.Errorf("%s was stored as %s", what, format)
			}
		}
	}
	if escaped, _ := os.ReadDir(outside); len(escaped) > 0 || len(s.Names("", Directory)) > 0 {
		t.Errorf("left %v outside, and %v in the store", escaped, s.Names("", Directory))
	}
}

func TestAStreamThatBreaksBetweenFilesIsNoLayer(t *testing.T) {
	broken := errors.New("broken")
	_, err := newStore(t, Budget).Add(t.Context(), "a", Directory, func(_ context.Context, w io.Writer) error {
		out := tar.NewWriter(w)
		return errors.Join(out.WriteHeader(new(dir("d"))), out.Flush(), broken)
	})
	if !errors.Is(err, broken) {
		t.Errorf("got %v", err)
	}
}

func TestEvictionSparesWhatIsUsed(t *testing.T) {
	s := newStore(t, 13000) // three layers of one small file
	add := func(name string, age time.Duration) Layer {
		made, err := s.Add(t.Context(), name, Directory, archive(file("f")))
		must(t, err)
		must(t, os.Chtimes(filepath.Join(made.Path, "..", sizeFile), time.Time{}, time.Now().Add(-age)))
		return made
	}
	add("held", 3*time.Hour)
	add("reused", 2*time.Hour).Release()
	add("stale", time.Hour).Release()
	again, _ := s.Use("reused", Directory)
	again.Release()
	add("new", 0)
	if got := s.Names("", Directory); !slices.Equal(got, []string{"held", "new", "reused"}) {
		t.Errorf("kept %v", got)
	}
}

// A discard is a sink that checks what it is given.
type discard struct{ *testing.T }

func (discard) close() error { return nil }

func (d discard) add(e entry, _ io.Reader) error {
	if !filepath.IsLocal(e.name) || e.name != filepath.Clean(e.name) || e.mode&^(fs.ModeDir|fs.ModeSymlink|0o755) != 0 {
		d.Errorf("let through %+v", e)
	}
	return nil
}

func TestNamesAreBoundedTogether(t *testing.T) {
	var member bytes.Buffer
	must(t, tar.NewWriter(&member).WriteHeader(new(link("long", strings.Repeat("x", maxPath)))))
	var members []io.Reader
	for range maxNames/maxPath + 1 {
		members = append(members, bytes.NewReader(member.Bytes()))
	}
	if _, err := unpack(io.MultiReader(members...), discard{t}, MaxBytes); err == nil || !strings.Contains(err.Error(), "256 MiB") {
		t.Errorf("got %v", err)
	}
}

func FuzzUnpack(f *testing.F) {
	var seed bytes.Buffer
	_ = archive(dir("d/"), file("d/f"), link("l", "/"), file("d/../x"))(f.Context(), &seed)
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) { _, _ = unpack(bytes.NewReader(data), discard{t}, MaxBytes) })
}

func TestEachPrefixHasTheBudgetToItself(t *testing.T) {
	s := newStore(t, 9000) // two layers of one small file
	add := func(name string, headers ...tar.Header) (Layer, error) {
		return s.AddTo(t.Context(), name[:2], name, Directory, archive(append(headers, file("f"))...))
	}
	held := map[string]Layer{}
	for _, name := range []string{"a-1", "b-1", "b-2"} {
		made, err := add(name)
		must(t, err)
		held[name] = made
	}
	held["a-1"].Release()
	if _, err := add("b-3"); wire.CodeOf(err) != wire.Limit {
		t.Errorf("one more than fits beside those in use: %v", err)
	}
	if _, err := add("a-2", file("g"), file("h")); wire.CodeOf(err) != wire.Limit {
		t.Errorf("one that is over the whole budget: %v", err)
	}
	held["b-1"].Release()
	made, err := add("b-3")
	must(t, err)
	made.Release()
	if got := s.Names("", Directory); !slices.Equal(got, []string{"a-1", "b-2", "b-3"}) {
		t.Errorf("kept %v", got)
	}
	s.Drop("b-")
	if got := s.Names("", Directory); !slices.Equal(got, []string{"a-1", "b-2"}) {
		t.Errorf("dropping left %v", got)
	}
}
