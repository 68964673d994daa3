package code

import (
	"fmt"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/picture"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/pixels"
)

// smallestImage is the width in pixels to which an icon is enlarged, so that a change in it can be seen.
const smallestImage = 256

// An exhibit is one side of an image file, as it was last fitted.
type exhibit struct {
	source *pixels.Picture
	room   pixels.Size
	view   *picture.View
}

// showsImage reports whether pictures stand in for a notice that the file is binary.
func (p *Pane) showsImage() bool {
	return p.opts.Library != nil && p.file.Notice != nil && p.file.Notice.Binary && pixels.IsImage(p.file.Path)
}

// drawImages shows an image file, before and after if it has changed.
func (p *Pane) drawImages(r canvas.Region, t *theme.Theme) {
	before, after := canvas.Span{Text: "− before", Style: t.Removed.Bold()}, canvas.Span{Text: "+ after", Style: t.Added.Bold()}
	switch f := p.file; {
	case f.OldBlob == f.NewBlob:
		p.drawImage(r, t, doc.Head, canvas.Span{})
	case f.Status == api.Added:
		p.drawImage(r, t, doc.Head, canvas.Span{Text: "+ added", Style: after.Style})
	case f.Status == api.Deleted:
		p.drawImage(r, t, doc.Base, canvas.Span{Text: "− deleted", Style: before.Style})
	case p.stacksImages(r):
		p.drawImage(r.Sub(0, 0, r.W, r.H/2), t, doc.Base, before)
		p.drawImage(r.Below(r.H/2), t, doc.Head, after)
	default:
		p.drawImage(r.Sub(0, 0, r.W/2, r.H), t, doc.Base, before)
		p.drawImage(r.From(r.W/2), t, doc.Head, after)
	}
}

// stacksImages reports whether they are larger one above the other than side by side.
func (p *Pane) stacksImages(r canvas.Region) bool {
	image := p.exhibits[doc.Head].source
	if image == nil {
		return false
	}
	width := func(w, h int) int {
		return p.opts.Library.Screen.Fit(image, 0, pixels.Size{W: w - 2, H: h - 2}).Cells.W
	}
	return width(r.W, r.H/2) > width(r.W/2, r.H)
}

func (p *Pane) drawImage(r canvas.Region, t *theme.Theme, side doc.Side, title canvas.Span) {
	library, size := p.opts.Library, [...]int64{doc.Head: p.file.NewSize, doc.Base: p.file.OldSize}[side]
	image, err := library.Picture(api.PictureParams{Repo: library.Subject.Repo.Location, Blob: p.file.Blob(side)})
	r = r.Sub(1, 1, r.W-2, r.H-1)
	facts, body := phrase.Size(size), r.Below(1)
	switch e := &p.exhibits[side]; {
	case err != nil:
		body.Paragraph("Not shown: "+err.Error(), t.Warning)
	case image != nil:
		if room := (pixels.Size{W: body.W, H: body.H}); e.source != image || e.room != room {
			*e = exhibit{image, room, library.Screen.Fit(image, max(image.Natural.W, smallestImage), room)}
		}
		facts = fmt.Sprintf("%d × %d, %s", image.Natural.W, image.Natural.H, facts)
		e.view.Draw(body, t)
	}
	if title.Text != "" {
		title.Text += "  "
	}
	r.Fit(title, canvas.Span{Text: facts, Style: t.Muted})
}
