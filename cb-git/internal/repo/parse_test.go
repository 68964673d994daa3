package repo

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"code-browser/cb-git/internal/git"
	"code-browser/lib/api"
	"code-browser/lib/gitid"
)

func output(s string) *git.Reader { return git.NewReader(strings.NewReader(s)) }

func FuzzTree(f *testing.F) {
	f.Add("100644 b\x00id40000 a\x00ID")
	f.Add("100644 a\x00id100755 a\x00id120000 a/b\x00id")
	f.Fuzz(func(t *testing.T, object string) {
		entries, _ := parseTree(object, 2)
		for _, entry := range entries {
			if found, unique := entries.find(entry.name); unique && found != entry {
				t.Errorf("looking for %q finds %q", entry, found)
			}
		}
	})
}

func FuzzCommitHeader(f *testing.F) {
	f.Add("tree x\nparent " + strings.Repeat("a", 40) + "\ncommitter A <a> 99999999999999 +0000\n\nparent b")
	f.Fuzz(func(t *testing.T, commit string) {
		header := parseCommitHeader(commit)
		if _, err := json.Marshal(header.committed); err != nil || header.firstParent != "" && !gitid.Valid(header.firstParent) {
			t.Errorf("got %+v, %v", header, err)
		}
	})
}

func FuzzPatchContent(f *testing.F) {
	f.Add("@@ -7 +7 @@")
	f.Add(strings.Repeat("x", 32<<10-1) + "@@ -7 +7 @@")
	f.Fuzz(func(t *testing.T, content string) {
		hunks, err := parsePatch(output("@@ -1,0 +2 @@ context\n+" + strings.ReplaceAll(content, "\n", "\n+") + "\n"))
		if want := (api.Hunk{OldStart: 1, NewStart: 2, NewLines: 1}); err != nil || len(hunks) != 1 || hunks[0] != want {
			t.Errorf("got %+v, %v", hunks, err)
		}
	})
}

func FuzzRenamedPaths(f *testing.F) {
	f.Add("a\tb", ":100644 c\n")
	f.Fuzz(func(t *testing.T, from, to string) {
		from, to = strings.ReplaceAll(from, "\x00", ""), strings.ReplaceAll(to, "\x00", "")
		paths := "\x00" + from + "\x00" + to + "\x00"
		if c, err := readChange(output(":100644 100644 a b R090" + paths)); err != nil || string(c.OldPath) != from || string(c.Path) != to {
			t.Errorf("got %+v, %v", c, err)
		}
		if path, stat, err := readNumstat(output("1\t2\t" + paths)); err != nil || string(path) != to || stat != (api.Stat{Added: 1, Deleted: 2}) {
			t.Errorf("got %q, %+v, %v", path, stat, err)
		}
	})
}

// Output that is cut off, as when git is killed, is an error and never a panic or a record.
func FuzzCutOutput(f *testing.F) {
	f.Add(":100644 100644 a b R090\x00old\x00new")
	f.Add("1\t2\t\x00old\x00new")
	f.Add("abc 1 1 2\nauthor A\nfilename x")
	f.Add("@@ -1 +1")
	f.Fuzz(func(t *testing.T, s string) {
		_, changeErr := readChange(output(s))
		_, _, statErr := readNumstat(output(s))
		if !strings.Contains(s, "\x00") && (changeErr == nil || statErr == nil) {
			t.Errorf("got %v and %v", changeErr, statErr)
		}
		_, blameErr := parseBlame(output(s))
		_, patchErr := parsePatch(output(s))
		if s != "" && !strings.HasSuffix(s, "\n") && (blameErr == nil || patchErr == nil) {
			t.Errorf("got %v and %v", blameErr, patchErr)
		}
	})
}

func FuzzExcerpt(f *testing.F) {
	f.Add("\uFEFFcaf\xe9 x\r", 8)
	f.Add(strings.Repeat("字", 400), 700)
	f.Fuzz(func(t *testing.T, line string, offset int) {
		m := excerpt(line, offset, true)
		if m.Column < 1 || len(m.Text) > maxExcerpt || utf8.ValidString(line) && !utf8.ValidString(m.Text) {
			t.Errorf("got %+v", m)
		}
	})
}
