// Package pixels is a decoded image, as it goes from cb-intel's worker to a window.
package pixels

import (
	"path"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/codec"
)

const (
	// MaxFile is the size in bytes of the largest image that is decoded.
	MaxFile = 10 << 20
	// MaxPixels is how many pixels it may have.
	MaxPixels = 32_000_000
	// MaxSide bounds the width and the height of what is sent on.
	MaxSide = 2048
)

// IsImage reports whether a file's name says that it is in a format that can be decoded.
func IsImage(file api.Path) bool {
	switch strings.ToLower(path.Ext(string(file))) {
	case ".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp":
		return true
	}
	return false
}

// A Size is a width and a height.
type Size struct{ W, H int }

// Within returns the largest size of the same shape that is no larger than s and fits a box. It is at least 1 by 1.
func (s Size) Within(box Size) Size {
	if s.W > box.W {
		s = Size{box.W, s.H * box.W / s.W}
	}
	if s.H > box.H {
		s = Size{s.W * box.H / s.H, box.H}
	}
	return Size{max(s.W, 1), max(s.H, 1)}
}

// A Picture is rows of pixels. Each is red, green and blue, multiplied by alpha, and then alpha.
type Picture struct {
	Size
	Pix []byte
	// Natural is the size of the image that it was scaled from.
	Natural Size
}

// Code implements codec.Value.
func (p *Picture) Code(c *codec.Codec) {
	codec.Int(c, &p.W, &p.H, &p.Natural.W, &p.Natural.H)
	sound := min(p.W, p.H, p.Natural.W, p.Natural.H) > 0 && max(p.W, p.H) <= MaxSide && max(p.Natural.W, p.Natural.H) <= MaxPixels
	if c.Require(sound); sound && p.Pix == nil {
		p.Pix = make([]byte, 4*p.W*p.H)
	}
	codec.Fixed(c, p.Pix)
}

// Scaled returns the picture at another size. Each pixel is the mean of those that it covers.
func (p *Picture) Scaled(to Size) *Picture {
	if to == p.Size {
		return p
	}
	scaled := &Picture{Size: to, Natural: p.Natural, Pix: make([]byte, 0, 4*to.W*to.H)}
	for y := range to.H {
		top := y * p.H / to.H
		bottom := max((y+1)*p.H/to.H, top+1)
		for x := range to.W {
			left := x * p.W / to.W
			right := max((x+1)*p.W/to.W, left+1)
			var r, g, b, a int
			for row := top; row < bottom; row++ {
				for pix := p.Pix[4*(row*p.W+left) : 4*(row*p.W+right)]; len(pix) >= 4; pix = pix[4:] {
					r, g, b, a = r+int(pix[0]), g+int(pix[1]), b+int(pix[2]), a+int(pix[3])
				}
			}
			n := (bottom - top) * (right - left)
			scaled.Pix = append(scaled.Pix, byte(r/n), byte(g/n), byte(b/n), byte(a/n))
		}
	}
	return scaled
}

// Over returns the red, green and blue of a pixel that lies on a background.
func Over(pixel []byte, background [3]int32) (c [3]int32) {
	for i, under := range background {
		c[i] = min(int32(pixel[i])+max(under, 0)*(255-int32(pixel[3]))/255, 255)
	}
	return c
}
