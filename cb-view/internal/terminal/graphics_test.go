package terminal

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/lib/pixels"
)

func TestProtocolFor(t *testing.T) {
	for _, c := range []struct {
		term, tmux, attributes string
		sized                  bool
		want                   string
	}{
		{"xterm-kitty", "", "\x1b[?62;c", false, kitty},
		{"xterm-256color", "", "\x1b[?63;1;4;22c", true, sixel},
		{"xterm-256color", "", "\x1b[?63;1;4;22c", false, blocks},
		{"xterm-256color", "", "\x1b[?4;14;42c", true, blocks},
		{"tmux-256color", "/tmp/socket", "\x1b[?1;2;4c", true, blocks},
	} {
		getenv := func(name string) string { return map[string]string{"TERM": c.term, "TMUX": c.tmux}[name] }
		if got := protocolFor(getenv, listsSixel([]byte(c.attributes)), c.sized); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// lower returns the placement of a picture that is red above and clear below, when a dialog covers its top row.
func lower(t *testing.T) []canvas.Placement {
	flag := &pixels.Picture{Size: pixels.Size{W: 1, H: 3}, Pix: []byte{255, 0, 0, 255, 255, 0, 0, 255, 0, 0, 0, 0}}
	var frame canvas.Frame
	screen := frame.Reset(10, 5)
	for y := range 3 {
		row := screen.Sub(4, 1+y, 2, 1)
		row.Fill("▀", canvas.Style{})
		row.Overlay(canvas.Strip{Picture: flag, Size: pixels.Size{W: 2, H: 3}, Row: y})
	}
	screen.Row(1).Text(5, "x", canvas.Style{})
	placements := frame.Lift()
	if len(placements) != 1 || frame.String() != "\n    ▀x\n\n\n" {
		t.Fatalf("%v on %q", placements, frame.String())
	}
	return placements
}

func TestSixelSendsTheRowsThatShow(t *testing.T) {
	g, placements := graphics{protocol: sixel, cell: pixels.Size{W: 2, H: 4}, background: tcell.NewHexColor(0x0000ff)}, lower(t)
	const want = "\x1b7\x1b[3;5H\x1bP0;1q\"1;1;4;8#0;2;100;0;0#1;2;0;0;100#0!4N$#1!4o$-#1!4B$\x1b\\\x1b8"
	if got := string(g.show(placements)); got != want {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if again := g.show(placements); again != nil {
		t.Errorf("it is sent again: %q", again)
	}
}

func TestKittyGetsAPictureOnceAndThenOnlyItsPlace(t *testing.T) {
	g, placements := graphics{protocol: kitty, cell: pixels.Size{W: 1, H: 1}, background: tcell.NewHexColor(0x0000ff)}, lower(t)
	sent := string(g.show(placements))
	m := regexp.MustCompile(`a=t,i=1,f=24,s=2,v=3,o=z,q=2,m=0;(.*?)\x1b\\\x1b\[3;5H\x1b_Ga=p,i=1,y=1,h=2,c=2,r=2,`).FindStringSubmatch(sent)
	if m == nil {
		t.Fatalf("sent %q", sent)
	}
	unpacked, err := zlib.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(m[1])))
	if err != nil {
		t.Fatal(err)
	}
	if rgb, _ := io.ReadAll(unpacked); !bytes.Equal(rgb, append(bytes.Repeat([]byte{255, 0, 0}, 4), 0, 0, 255, 0, 0, 255)) {
		t.Errorf("the pixels are %v", rgb)
	}
	if gone, back := string(g.show(nil)), string(g.show(placements)); !strings.Contains(gone, "a=d") || strings.Contains(back, "a=t") || !strings.Contains(back, "a=p") {
		t.Errorf("then %q and %q", gone, back)
	}
}
