package pushes

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
)

func packets(lines ...string) (text string) {
	for _, line := range lines {
		text += fmt.Sprintf("%04x%s", len(line)+4, line)
	}
	return text + "0000"
}

func TestRead(t *testing.T) {
	a, b := strings.Repeat("a", 40), strings.Repeat("b", 40)
	move := a + " " + b + " refs/heads/x"
	x, y := api.PushUpdate{Old: a, New: b, Ref: "refs/heads/x"}, api.PushUpdate{Old: b, New: a, Ref: "refs/tags/y"}
	for body, want := range map[string][]api.PushUpdate{
		packets():                               nil,
		packets(move + "\x00 report-status\n"):  {x},
		packets("shallow "+a+"\n", move):        {x},
		packets(move, b+" "+a+" refs/tags/y\n"): {x, y},
	} {
		r := strings.NewReader(body + "PACK")
		got, whole := Read(r)
		if rest, _ := io.ReadAll(r); !whole || !slices.Equal(got, want) || string(rest) != "PACK" {
			t.Errorf("%q: got %v, %v, and left %q", body, got, whole, rest)
		}
	}
	for _, body := range []string{
		"", "00", "0001", "0004", "zzzz", "+01a", "\x1f\x8b\x08\x00", strings.TrimSuffix(packets(move), "0000"),
		packets(move + "\x00push-options"), packets(move, "push-cert\x00"), packets(strings.ToUpper(move)), packets(move + " more"),
		packets(move, "shallow x"), strings.Repeat(strings.TrimSuffix(packets(move), "0000"), 11000) + "0000",
	} {
		if got, whole := Read(strings.NewReader(body)); whole || got != nil {
			t.Errorf("%.200q was read as %.200v", body, got)
		}
	}
}
