package markdown

import (
	"path"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/picture"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/pixels"
)

const (
	// maxPictures is how many images one page shows. The others are only named.
	maxPictures = 40
	// maxPictureRows keeps a picture within a screen or so.
	maxPictureRows = 30
)

// A gallery finds the pictures of one page.
type gallery struct {
	*Library
	file    *doc.Doc
	asked   int
	unasked []string
}

func (g *gallery) illustrate(side doc.Side, b *markup.Block, width int) (views []*picture.View, note string) {
	for _, image := range b.Images {
		params, ok := g.locate(side, image.Target)
		if !ok || g.asked == maxPictures {
			continue
		}
		g.asked++
		decoded, err := g.Picture(params)
		if err != nil {
			note += path.Base(image.Target) + ": " + err.Error() + "\n"
		} else if decoded != nil {
			if view := g.Screen.Fit(decoded, int(image.Width), pixels.Size{W: width, H: maxPictureRows}); view.Legible() {
				views = append(views, view)
			}
		}
	}
	return views, note
}

// locate says where an image is, if it is one that can be shown.
func (g *gallery) locate(side doc.Side, target string) (api.PictureParams, bool) {
	to, err := Resolve(g.file.PathOn(side), target)
	commit := [...]string{doc.Head: g.Subject.Head.Commit, doc.Base: g.Subject.Base.Commit}[side]
	return api.PictureParams{Repo: g.Subject.Repo.Location, Rev: commit, Path: to.Path}, err == nil && pixels.IsImage(to.Path)
}
