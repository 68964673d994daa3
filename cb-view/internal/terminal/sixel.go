package terminal

import (
	"bytes"
	"fmt"
	"slices"

	"code-browser/lib/pixels"
)

// An indexed picture has at most 256 colours. They are chosen once, so that any part of it can be sent as quickly as a
// page scrolls.
type indexed struct {
	pixels.Size
	palette [][3]int
	pix     []byte
}

// quantise sorts the colours into 4,096 cubes, and takes the means of the commonest. That keeps the flat colours of
// diagrams and screenshots exact.
func quantise(size pixels.Size, rgb []byte) *indexed {
	type cube struct {
		count int
		sum   [3]int
		index byte
	}
	cubes := make([]cube, 1<<12)
	cubeOf := func(c []byte) *cube { return &cubes[int(c[0]>>4)<<8|int(c[1]>>4)<<4|int(c[2]>>4)] }
	var used []*cube
	for c := range slices.Chunk(rgb, 3) {
		in := cubeOf(c)
		if in.count++; in.count == 1 {
			used = append(used, in)
		}
		in.sum = [3]int{in.sum[0] + int(c[0]), in.sum[1] + int(c[1]), in.sum[2] + int(c[2])}
	}
	slices.SortStableFunc(used, func(a, b *cube) int { return b.count - a.count })
	image := &indexed{Size: size, pix: make([]byte, 0, size.W*size.H)}
	for _, in := range used {
		mean := [3]int{in.sum[0] / in.count, in.sum[1] / in.count, in.sum[2] / in.count}
		if len(image.palette) < 256 {
			image.palette = append(image.palette, mean)
		}
		least := -1
		for i, c := range image.palette {
			r, g, b := c[0]-mean[0], c[1]-mean[1], c[2]-mean[2]
			if distance := r*r + g*g + b*b; least < 0 || distance < least {
				least, in.index = distance, byte(i)
			}
		}
	}
	for c := range slices.Chunk(rgb, 3) {
		image.pix = append(image.pix, cubeOf(c).index)
	}
	return image
}

// writeSixel writes some rows of the picture. What its last band of six covers below them is left as it was.
func (p *indexed) writeSixel(out *bytes.Buffer, top, height int) {
	fmt.Fprintf(out, "\x1bP0;1q\"1;1;%d;%d", p.W, height)
	for i, c := range p.palette {
		fmt.Fprintf(out, "#%d;2;%d;%d;%d", i, (c[0]*100+127)/255, (c[1]*100+127)/255, (c[2]*100+127)/255)
	}
	bands := make([]byte, len(p.palette)*p.W) // a row of sixels for each colour
	for y := 0; y < height; y += 6 {
		var ends [256]int
		for bit := range min(6, height-y) {
			for x, colour := range p.pix[(top+y+bit)*p.W:][:p.W] {
				bands[int(colour)*p.W+x] |= 1 << bit
				ends[colour] = max(ends[colour], x+1)
			}
		}
		if y > 0 {
			out.WriteByte('-')
		}
		for colour, end := range ends {
			if end > 0 {
				fmt.Fprintf(out, "#%d", colour)
				writeRuns(out, bands[colour*p.W:][:end])
				clear(bands[colour*p.W:][:end])
				out.WriteByte('$')
			}
		}
	}
	out.WriteString("\x1b\\")
}

func writeRuns(out *bytes.Buffer, sixels []byte) {
	for len(sixels) > 0 {
		n := 1
		for n < len(sixels) && sixels[n] == sixels[0] {
			n++
		}
		if n > 3 {
			fmt.Fprintf(out, "!%d", n)
		} else {
			n = 1
		}
		out.WriteByte('?' + sixels[0])
		sixels = sixels[n:]
	}
}
