package api

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line is parsed later, and overrides it
	_ = flag.Set("rapid.checks", "2000")
	m.Run()
}

func TestQuoted(t *testing.T) {
	for path, want := range map[Path]string{
		"":               "",
		"dir/a b.go":     "dir/a b.go",
		"日本\n\\\"":       "日本\n\\\"",
		`"a"`:            `"\"a\""`,
		"caf\xe9":        `"caf\351"`,
		"\xff\t\\\x7f1é": `"\377\t\\\1771\303\251"`,
	} {
		if got := path.Quoted(); got != want {
			t.Errorf("%q is written %s, want %s", string(path), got, want)
		}
	}
}

func TestParsePathRefusesBadQuoting(t *testing.T) {
	for _, s := range []string{`"`, `"a`, `"a"b`, `"a"b"`, `"a\"`, `"\q"`, `"\400"`, `"\08"`, `"\12"`, `"\1x1"`} {
		if path, err := ParsePath(s); err == nil {
			t.Errorf("%s was read as %q", s, string(path))
		}
	}
}

func TestEveryPathSurvivesJSON(t *testing.T) {
	tricky := rapid.SampledFrom([]string{`"`, `\`, "0", "7", "n", "\n", "\x00", "\x7f", "\xff", "\xc3", "é", "\ufffd"})
	piece := rapid.OneOf(tricky, rapid.Map(rapid.Byte(), func(c byte) string { return string([]byte{c}) }))
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		needsQuotes := !utf8.ValidString(name) || strings.HasPrefix(name, `"`)
		if quoted := Path(name).Quoted(); (quoted != name) != needsQuotes {
			t.Fatalf("%q is written %q", name, quoted)
		}
		encoded, err := json.Marshal(Path(name))
		var back Path
		if err == nil {
			err = json.Unmarshal(encoded, &back)
		}
		if err != nil || string(back) != name {
			t.Fatalf("%q came back from %s as %q, %v", name, encoded, string(back), err)
		}
	})
}

func FuzzParsePath(f *testing.F) {
	f.Add(`"a\351\n\""`)
	f.Add(`"\1`)
	f.Fuzz(func(t *testing.T, s string) {
		if path, err := ParsePath(s); err == nil {
			if again, err := ParsePath(path.Quoted()); again != path || err != nil {
				t.Fatalf("%q became %q, %v", string(path), string(again), err)
			}
		}
	})
}
