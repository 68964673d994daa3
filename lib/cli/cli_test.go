package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

func TestExitCodesAndMessages(t *testing.T) {
	for _, c := range []struct {
		args   string
		err    error
		code   int
		stderr string
	}{
		{"do a", nil, 0, ""},
		{"do a", fmt.Errorf("write: %w", syscall.EPIPE), 0, ""},
		{"do a", Exit(7), 7, ""},
		{"do a", errors.New("bad \x1b[2J\nname"), 1, "tool: bad ^[[2J^Jname\n"},
		{"do a", Usagef("not like that"), 2, "tool: not like that (see tool do --help)\n"},
		{"do", nil, 2, "tool: A is missing (see tool do --help)\n"},
		{"do a b c", nil, 2, "tool: unexpected argument \"c\" (see tool do --help)\n"},
		{"do a --nope", nil, 2, "tool: unknown flag: --nope (see tool do --help)\n"},
		{"dp", nil, 2, "tool: unknown command \"dp\"; did you mean do? (see tool --help)\n"},
		{"things lst", nil, 2, "tool: unknown command \"lst\"; did you mean list? (see tool things --help)\n"},
		{"things nonsense", nil, 2, "tool: unknown command \"nonsense\" (see tool things --help)\n"},
		{"things ls", Exit(3), 3, ""},
	} {
		root := &cobra.Command{Use: "tool"}
		do := func(*cobra.Command, []string) error { return c.err }
		things := &cobra.Command{Use: "things", Args: Args(), RunE: do}
		things.AddCommand(&cobra.Command{Use: "list", RunE: do})
		root.AddCommand(&cobra.Command{Use: "do", Args: Args("A", "[B]"), RunE: do}, things)
		root.SetArgs(strings.Fields(c.args))
		if code, stderr := runCapturing(t, root); code != c.code || stderr != c.stderr {
			t.Errorf("%s with %v: exit %d and %q, want %d and %q", c.args, c.err, code, stderr, c.code, c.stderr)
		}
	}
}

func runCapturing(t *testing.T, root *cobra.Command) (code int, stderr string) {
	file, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	defer func(original *os.File) { os.Stderr = original }(os.Stderr)
	os.Stderr = file
	code = run(root)
	written, err := io.ReadAll(io.NewSectionReader(file, 0, 1<<10))
	if err != nil {
		t.Fatal(err)
	}
	return code, string(written)
}

func TestRepeatingArgument(t *testing.T) {
	check := Args("REV", "PATH...")
	if check(nil, []string{"a", "b", "c"}) != nil || check(nil, []string{"a"}) == nil {
		t.Error("PATH... must be given, and may repeat")
	}
}

func TestList(t *testing.T) {
	for asJSON, want := range map[bool]string{
		false: "日本  x\na^[   <b>\n",
		true:  `["日本","","x"]` + "\n" + `["a\u001b","","<b>"]` + "\n",
	} {
		var out bytes.Buffer
		cmd := new(cobra.Command)
		cmd.SetOut(&out)
		list := NewList(cmd, func(row []string) []string { return row })
		list.json = asJSON
		err := errors.Join(list.Add([]string{"日本", "", "x"}), list.Add([]string{"a\x1b", "", "<b>"}), list.Flush())
		if out.String() != want || err != nil {
			t.Errorf("got %q, %v; want %q", &out, err, want)
		}
	}
}

func FuzzWriteJSON(f *testing.F) {
	for _, seed := range []string{"é\u202e\U000e0041", "\x7f\u009b\n", "\n\u0301", "\u0600\"", "\u0d4e"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		var out bytes.Buffer
		var back string
		if err := WriteJSON(&out, value); err != nil {
			t.Fatal(err)
		}
		if err := json.Unmarshal(out.Bytes(), &back); err != nil || utf8.ValidString(value) && back != value {
			t.Fatalf("%+q came back from %+q as %+q, %v", value, &out, back, err)
		}
		line, ended := strings.CutSuffix(out.String(), "\n")
		if !ended || strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf) }) {
			t.Fatalf("%+q is not one safe line", &out)
		}
	})
}
