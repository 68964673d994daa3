package terminal

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
	"code-browser/lib/pixels"
)

// The ways to show a picture, as the setting view.images names them.
const (
	kitty  = "kitty"
	sixel  = "sixel"
	blocks = "blocks"
)

// maxEncoded is how many pictures are kept ready to show, here and in the terminal's memory.
const maxEncoded = 16

// usualCell is assumed of a terminal that does not say how large its characters are.
var usualCell = pixels.Size{W: 10, H: 20}

// graphics draws pictures over a frame's cells.
type graphics struct {
	protocol   string
	cell       pixels.Size
	background tcell.Color

	placed  []canvas.Placement
	encoded []*encoding // the latest last
	ids     int
}

// An encoding is a picture at one size, ready to show.
type encoding struct {
	source *pixels.Picture
	cells  pixels.Size
	id     int      // kitty's
	image  *indexed // sixel's
}

// protocolFor decides what auto means. Kitty's terminals are known by name, since asking leaves litter on some others.
// What tmux says of itself is not true of the terminal around it.
func protocolFor(getenv func(string) string, offersSixel, sized bool) string {
	switch name, program := getenv("TERM"), getenv("TERM_PROGRAM"); {
	case getenv("TMUX") != "" || strings.HasPrefix(name, "screen") || strings.HasPrefix(name, "tmux") || getenv("NO_COLOR") != "":
	case name == "xterm-kitty" || name == "xterm-ghostty" || program == "ghostty":
		return kitty
	case offersSixel && sized:
		return sixel
	}
	return blocks
}

// Graphics takes up the setting view.images and the background that pictures lie on. It returns the size of a
// character in pixels, or nothing if pictures are to be half-blocks.
func (t *Terminal) Graphics(setting string, background tcell.Color) (cell pixels.Size) {
	if t.screen == nil {
		return cell
	}
	if size, err := t.tty.WindowSize(); err == nil {
		cell.W, cell.H = size.CellDimensions()
	}
	sized := cell.W > 0 && cell.H > 0 && max(cell.W, cell.H) < 200
	if setting == "auto" {
		setting = protocolFor(os.Getenv, t.tty.offersSixel.Load(), sized)
	}
	if setting == blocks {
		cell = pixels.Size{}
	} else if !sized {
		cell = usualCell
	}
	if g := &t.graphics; g.protocol != setting || g.cell != cell || g.background != background {
		t.clearPictures()
		g.protocol, g.cell, g.background = setting, cell, background
	}
	return cell
}

// clearPictures takes all pictures off the screen, and forgets them.
func (t *Terminal) clearPictures() {
	t.withdraw(nil)
	var out bytes.Buffer
	t.graphics.forget(&out, len(t.graphics.encoded))
	if t.graphics.placed = nil; out.Len() > 0 {
		_, _ = t.tty.Write(out.Bytes()) // a dead terminal is noticed by the reader
	}
}

// withdraw has tcell draw again the cells of the sixels that are not staying, since only text erases them.
func (t *Terminal) withdraw(staying []canvas.Placement) {
	for _, p := range t.graphics.placed {
		if t.graphics.protocol == sixel && !slices.Contains(staying, p) {
			t.screen.LockRegion(p.X, p.Y, p.W, p.H, true)
			t.screen.LockRegion(p.X, p.Y, p.W, p.H, false)
		}
	}
}

// show returns what makes the terminal show some placements, in place of the last.
func (g *graphics) show(placements []canvas.Placement) []byte {
	if slices.Equal(placements, g.placed) {
		return nil
	}
	out := bytes.NewBufferString("\x1b7")
	if g.protocol == kitty {
		out.WriteString("\x1b_Ga=d,d=a,q=2\x1b\\")
	}
	for _, p := range placements {
		if g.protocol == sixel && slices.Contains(g.placed, p) {
			continue
		}
		e, top, height := g.encode(out, p.Strip), p.Row*g.cell.H, p.H*g.cell.H
		fmt.Fprintf(out, "\x1b[%d;%dH", p.Y+1, p.X+1)
		if g.protocol == kitty {
			fmt.Fprintf(out, "\x1b_Ga=p,i=%d,y=%d,h=%d,c=%d,r=%d,C=1,q=2\x1b\\", e.id, top, height, p.W, p.H)
		} else {
			e.image.writeSixel(out, top, height)
		}
	}
	g.forget(out, len(g.encoded)-max(maxEncoded, len(placements)))
	g.placed = placements
	return append(out.Bytes(), "\x1b8"...)
}

// forget drops the n pictures that were shown longest ago.
func (g *graphics) forget(out *bytes.Buffer, n int) {
	for ; n > 0; n, g.encoded = n-1, g.encoded[1:] {
		if g.protocol == kitty {
			fmt.Fprintf(out, "\x1b_Ga=d,d=I,i=%d,q=2\x1b\\", g.encoded[0].id)
		}
	}
}

func (g *graphics) encode(out *bytes.Buffer, s canvas.Strip) (e *encoding) {
	if i := slices.IndexFunc(g.encoded, func(e *encoding) bool { return e.source == s.Picture && e.cells == s.Size }); i >= 0 {
		e = g.encoded[i]
		g.encoded = append(slices.Delete(g.encoded, i, i+1), e)
		return e
	}
	g.ids++
	e = &encoding{source: s.Picture, cells: s.Size, id: g.ids}
	size := pixels.Size{W: s.Size.W * g.cell.W, H: s.Size.H * g.cell.H}
	if rgb := flatten(s.Picture.Scaled(size), g.background); g.protocol == kitty {
		transmit(out, e.id, size, rgb)
	} else {
		e.image = quantise(size, rgb)
	}
	g.encoded = append(g.encoded, e)
	return e
}

// flatten returns the red, green and blue of a picture as it looks on a background.
func flatten(p *pixels.Picture, background tcell.Color) []byte {
	r, g, b := background.RGB()
	rgb := make([]byte, 0, 3*p.W*p.H)
	for pixel := range slices.Chunk(p.Pix, 4) {
		over := pixels.Over(pixel, [3]int32{r, g, b})
		rgb = append(rgb, byte(over[0]), byte(over[1]), byte(over[2]))
	}
	return rgb
}

// transmit gives kitty a picture to keep under an id.
func transmit(out *bytes.Buffer, id int, size pixels.Size, rgb []byte) {
	const maxChunk = 4096
	var packed bytes.Buffer
	packer, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed) // none of these three can fail
	_, _ = packer.Write(rgb)
	_ = packer.Close()
	keys := fmt.Sprintf("a=t,i=%d,f=24,s=%d,v=%d,o=z,", id, size.W, size.H)
	for data := base64.StdEncoding.EncodeToString(packed.Bytes()); data != ""; keys = "" {
		chunk := data[:min(len(data), maxChunk)]
		data = data[len(chunk):]
		fmt.Fprintf(out, "\x1b_G%sq=2,m=%d;%s\x1b\\", keys, min(len(data), 1), chunk)
	}
}
