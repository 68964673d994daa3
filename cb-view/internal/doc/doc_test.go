package doc_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/sample"
	"code-browser/lib/api"
)

func TestEveryRemovedLineLeavesAMark(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := sample.Doc(sample.Patch().Draw(t, "patch")...)
		for i, h := range d.Hunks {
			modified, dropped := 0, false
			for n := h[doc.Head].Start; n <= h[doc.Head].End; n++ {
				if n < h[doc.Head].End && d.Mark(doc.Head, n) == doc.Modified {
					modified++
				}
				hunk, ok := d.DroppedBefore(n)
				dropped = dropped || ok && hunk == i
			}
			if dropped != (modified < h[doc.Base].Len()) {
				t.Fatalf("hunk %v has %d modified lines, and a mark for dropped ones: %t", h, modified, dropped)
			}
		}
	})
}

func TestLabels(t *testing.T) {
	for _, test := range []struct{ base, head, want string }{
		{"a\n", "b\n", ""},
		{"a\nb\n", "a\r\nb\r\n", "line endings LF → CRLF"},
		{"a\r\n", "b\r\n", "CRLF"},
		{"a\nb\n", "a\r\nb\n", "line endings LF → mixed LF and CRLF"},
		{"a\n", "a", "final newline removed"},
		{"a", "a\r\n", "CRLF · final newline added"},
		{"caf\xe9\n", "café\n", "encoding Latin-1 → UTF-8"},
		{"a\n", "\uFEFFa\n", "encoding UTF-8 → UTF-8 with BOM"},
		{"a\n", "\xff\xfea\x00\n\x00", "encoding UTF-8 → UTF-16LE"},
		{"a\n", "", "empty"},
		{"a\n", "a\x00\n", "binary"},
		{"a\n", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
	} {
		sides := [2]doc.Content{doc.Head: doc.Decode([]byte(test.head)), doc.Base: doc.Decode([]byte(test.base))}
		oldLines, newLines := sides[doc.Base].Lines.Len(), sides[doc.Head].Lines.Len()
		file := api.File{Change: api.Change{Status: api.Modified, OldMode: api.ModeFile, NewMode: api.ModeFile}}
		d, err := doc.New(file, sides, []api.Hunk{{OldStart: 1, OldLines: oldLines, NewStart: min(newLines, 1), NewLines: newLines}})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(d.Labels, " · "); got != test.want {
			t.Errorf("%q to %q is labelled %q, want %q", test.base, test.head, got, test.want)
		}
	}
}

func TestHunksThatDoNotFitAreRefused(t *testing.T) {
	one := doc.Decode([]byte("a\n"))
	for _, hunk := range []api.Hunk{{OldStart: 1, OldLines: 2, NewStart: 1, NewLines: 2}, {OldStart: 1, OldLines: 1}} {
		if _, err := doc.New(api.File{}, [2]doc.Content{one, one}, []api.Hunk{hunk}); err == nil {
			t.Errorf("%+v was accepted", hunk)
		}
	}
}

func TestASizeJustOverTheLimitIsNotRoundedToIt(t *testing.T) {
	got := doc.FileNotice(api.File{Change: api.Change{NewBlob: "b"}, OldSize: api.MaxBlob, NewSize: api.MaxBlob + 1}, true).Detail
	if !strings.HasPrefix(got, "128 MiB → 134,217,729 bytes; the limit is 128 MiB") {
		t.Errorf("the notice is %q", got)
	}
}

func TestLimitsFromBothSides(t *testing.T) {
	for extra, refused := range []bool{false, true} {
		long := [2]doc.Content{doc.Decode([]byte("short\n" + strings.Repeat("x", doc.MaxLine+extra) + "\n"))}
		if got := doc.ContentNotice(api.File{}, long, true); (got != nil) != refused {
			t.Errorf("a line %d over the limit gets the notice %v", extra, got)
		}
		if got := doc.FileNotice(api.File{OldSize: int64(api.MaxBlob + extra)}, true); (got != nil) != refused {
			t.Errorf("a file %d over the limit gets the notice %v", extra, got)
		}
	}
}
