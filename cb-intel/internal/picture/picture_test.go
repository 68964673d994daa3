package picture

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"code-browser/lib/pixels"
)

func TestDecodeAveragesAndKeepsTheShape(t *testing.T) {
	stripes := image.NewNRGBA(image.Rect(0, 0, 8, 4))
	for i := range 16 {
		stripes.Set(2*(i%4), i/4, color.NRGBA{R: 200, A: 255})
	}
	var file bytes.Buffer
	if err := png.Encode(&file, stripes); err != nil {
		t.Fatal(err)
	}
	p, err := Decode(file.Bytes(), 2)
	if err != nil || p.Natural != (pixels.Size{W: 8, H: 4}) || !bytes.Equal(p.Pix, []byte{100, 0, 0, 127, 100, 0, 0, 127}) {
		t.Errorf("got %+v, %v", p, err)
	}
	if _, err := Decode(file.Bytes()[:50], 2); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("half a file: %v", err)
	}
}

func TestDecodeSaysWhyNot(t *testing.T) {
	for file, want := range map[string]string{
		"GIF89a\xff\xff\xff\xff\x00\x00\x00":           "65535 × 65535, and the limit is 32 million",
		"GIF89a\x00\x00\x00\x00\x00\x00\x00":           "empty",
		"version https://git-lfs.github.com/spec/v1\n": "Git LFS",
		"<html>": "not PNG",
	} {
		if _, err := Decode([]byte(file), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", file, err, want)
		}
	}
}
