// Package picture decodes images. It runs in the confined worker.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/draw"
	_ "image/gif" // each of these registers its format
	_ "image/jpeg"
	_ "image/png"

	_ "golang.org/x/image/bmp"
	_ "golang.org/x/image/webp"

	"code-browser/lib/pixels"
)

// Decode returns an image, or its first frame, with at most side pixels across and down. The content says what the
// format is, and the size is checked before any pixel is read.
func Decode(file []byte, side int) (*pixels.Picture, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	switch {
	case bytes.HasPrefix(file, []byte("version https://git-lfs.")):
		return nil, errors.New("the image is kept in Git LFS, and the repository has only a pointer to it")
	case errors.Is(err, image.ErrFormat):
		return nil, errors.New("this is not PNG, JPEG, GIF, WebP or BMP")
	case err != nil:
		return nil, fmt.Errorf("the image is damaged: %w", err)
	case config.Height < 1 || config.Width < 1:
		return nil, errors.New("the image is empty")
	case config.Width > pixels.MaxPixels/config.Height:
		return nil, fmt.Errorf("the image is %d × %d, and the limit is %d million pixels", config.Width, config.Height, pixels.MaxPixels/1_000_000)
	}
	decoded, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("the image is damaged: %w", err)
	}
	size := pixels.Size{W: config.Width, H: config.Height}
	rgba := image.NewRGBA(image.Rect(0, 0, size.W, size.H))
	draw.Draw(rgba, rgba.Rect, decoded, image.Point{}, draw.Src)
	if side < 1 || side > pixels.MaxSide {
		side = pixels.MaxSide
	}
	whole := pixels.Picture{Size: size, Natural: size, Pix: rgba.Pix}
	return whole.Scaled(size.Within(pixels.Size{W: side, H: side})), nil
}
