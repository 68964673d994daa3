package theme

import (
	"github.com/gdamore/tcell/v2"

	"code-browser/cb-view/internal/canvas"
)

// The backgrounds that are assumed when the user picks a theme, or the terminal does not say.
var (
	Dark  = tcell.NewHexColor(0x1b1d23)
	Light = tcell.NewHexColor(0xffffff)
)

// An ink is a text colour at each depth. The nearest of 256 colours is often a poor one, so those are picked too.
type ink struct {
	rgb         int32
	of256, of16 int
}

// A wash is a background: some percent of a colour over the terminal's own, or one of 256 colours.
type wash struct {
	rgb, percent int32
	of256        int
}

type palette struct {
	muted, faint, border                                 ink
	red, orange, yellow, sand, green, teal, blue, purple ink

	bar, cursorLine, fold, absent, thumb, chosen, match wash
	addedLine, addedGutter, addedWord                   wash
	removedLine, removedGutter, removedWord             wash
	movedLine, movedGutter                              wash
}

var dark = palette{
	muted: ink{0x969ead, 247, 7}, faint: ink{0x6b7383, 243, 7}, border: ink{0x434957, 239, 7},
	red: ink{0xf4837d, 210, 1}, orange: ink{0xf2a572, 216, 3}, yellow: ink{0xe3bd62, 179, 3},
	sand: ink{0xd8c99b, 187, 3}, green: ink{0x6fcf8a, 114, 2}, teal: ink{0x6fd0cf, 116, 6},
	blue: ink{0x7fb6f7, 111, 4}, purple: ink{0xcfa4f5, 183, 5},

	bar: wash{0xb8c4e0, 9, 236}, cursorLine: wash{0xb8c4e0, 7, 236}, fold: wash{0x5c9cf5, 10, 235},
	absent: wash{0xb8c4e0, 3, 234},
	thumb:  wash{0xb8c4e0, 18, 238}, chosen: wash{0x5c9cf5, 28, 24}, match: wash{0xe8b030, 38, 94},
	addedLine: wash{0x35c060, 12, 235}, addedGutter: wash{0x35c060, 20, 22}, addedWord: wash{0x35c060, 33, 22},
	removedLine: wash{0xf5524a, 13, 52}, removedGutter: wash{0xf5524a, 21, 52}, removedWord: wash{0xf5524a, 36, 88},
	movedLine: wash{0xa080f0, 9, 234}, movedGutter: wash{0xa080f0, 18, 53},
}

var light = palette{
	muted: ink{0x606a78, 242, 0}, faint: ink{0x8b93a0, 245, 0}, border: ink{0xc3c9d2, 251, 0},
	red: ink{0xc0302c, 160, 1}, orange: ink{0xaa4a08, 130, 3}, yellow: ink{0x8f6400, 136, 3},
	sand: ink{0x7a5a18, 94, 3}, green: ink{0x1a7a3a, 28, 2}, teal: ink{0x0a7078, 30, 6},
	blue: ink{0x1a5cc0, 26, 4}, purple: ink{0x8438c0, 91, 5},

	bar: wash{0x405070, 9, 254}, cursorLine: wash{0x405070, 6, 255}, fold: wash{0x2c7ce5, 9, 255},
	absent: wash{0x405070, 3, 255},
	thumb:  wash{0x405070, 18, 252}, chosen: wash{0x2c7ce5, 22, 153}, match: wash{0xffc820, 55, 222},
	addedLine: wash{0x28c058, 13, 194}, addedGutter: wash{0x28c058, 22, 194}, addedWord: wash{0x28c058, 36, 157},
	removedLine: wash{0xf5524a, 11, 224}, removedGutter: wash{0xf5524a, 19, 224}, removedWord: wash{0xf5524a, 32, 217},
	movedLine: wash{0x8060e0, 8, 255}, movedGutter: wash{0x8060e0, 16, 189},
}

// A mixer turns inks and washes into the colours of one terminal.
type mixer struct {
	depth      Depth
	background tcell.Color
}

func (m mixer) ink(i ink) canvas.Style {
	switch m.depth {
	case TrueColor:
		return canvas.Style{FG: tcell.NewHexColor(i.rgb)}
	case Colors256:
		return canvas.Style{FG: tcell.PaletteColor(i.of256)}
	case Colors16:
		return canvas.Style{FG: tcell.PaletteColor(i.of16)}
	}
	return canvas.Style{}
}

func (m mixer) wash(w wash) canvas.Style {
	switch m.depth {
	case TrueColor:
		mix := func(under, over int32) int32 { return under + (over-under)*w.percent/100 }
		r, g, b := m.background.RGB()
		overR, overG, overB := tcell.NewHexColor(w.rgb).RGB()
		return canvas.Style{BG: tcell.NewRGBColor(mix(r, overR), mix(g, overG), mix(b, overB))}
	case Colors256:
		return canvas.Style{BG: tcell.PaletteColor(w.of256)}
	}
	return canvas.Style{}
}
