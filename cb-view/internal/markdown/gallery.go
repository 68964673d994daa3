package markdown

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/picture"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/pixels"
)

const (
	// maxPictures is how many images and diagrams one page shows as pictures. Other images are only named.
	maxPictures = 60
	// maxImageRows keeps an image within a screen or so. A diagram's words must stay legible, so it may be longer.
	maxImageRows, maxDiagramRows = 30, 60
)

// Wants are what a page's pictures are waiting for the user to do.
type Wants struct {
	// Rules would put the hosts of remote images on the allow-list.
	Rules []string
	// Sandbox counts the pictures that need one to be running.
	Sandbox int
}

// And returns what either is waiting for.
func (w Wants) And(other Wants) Wants {
	for _, rule := range other.Rules {
		if !slices.Contains(w.Rules, rule) {
			w.Rules = append(slices.Clip(w.Rules), rule)
		}
	}
	w.Sandbox += other.Sandbox
	return w
}

// A Gallery finds the pictures of one page: a file, or the bodies that are shown together.
type Gallery struct {
	// Wants is what those that it has been asked for are waiting for.
	Wants Wants

	library *Library
	file    *doc.Doc // nil for bodies
	asked   int
}

// Gallery returns an empty one, for one laying out of some bodies.
func (l *Library) Gallery() Gallery { return Gallery{library: l} }

// illustrate returns the pictures of a block that have arrived, and lines that say why others will not.
func (g *Gallery) illustrate(side doc.Side, b *markup.Block, width int) (views []*picture.View, note string) {
	if b.Kind == markup.Diagram && g.file != nil {
		switch drawn, err := g.get(api.PictureParams{Mermaid: b.Text.Text}); {
		case drawn != nil: // at twice its size
			return []*picture.View{g.library.Screen.Fit(drawn, drawn.Natural.W/2, pixels.Size{W: width, H: maxDiagramRows})}, ""
		case err == nil:
			return nil, "Mermaid is drawing this in the sandbox…"
		case !waits(err):
			return nil, "Mermaid: " + err.Error()
		}
	}
	for _, image := range b.Images {
		params, ok := g.locate(side, image.Target)
		if !ok {
			continue
		}
		if decoded, err := g.get(params); err != nil && !waits(err) {
			name, _, _ := strings.Cut(path.Base(image.Target), "?")
			note += name + ": " + err.Error() + "\n"
		} else if decoded != nil {
			if view := g.library.Screen.Fit(decoded, int(image.Width), pixels.Size{W: width, H: maxImageRows}); view.Legible() {
				views = append(views, view)
			}
		}
	}
	return views, note
}

func (g *Gallery) get(params api.PictureParams) (*pixels.Picture, error) {
	if g.asked++; g.asked > maxPictures {
		return nil, Obstacle{}
	}
	params.Repo = g.library.Subject.Repo.Location
	decoded, err := g.library.Picture(params)
	if o, _ := errors.AsType[Obstacle](err); o.NeedsSandbox {
		g.Wants.Sandbox++
	} else if o.Unlisted != "" && !slices.Contains(g.Wants.Rules, o.Unlisted) {
		g.Wants.Rules = append(g.Wants.Rules, o.Unlisted)
	}
	return decoded, err
}

// locate says where an image is, if it is one that can be shown.
func (g *Gallery) locate(side doc.Side, target string) (api.PictureParams, bool) {
	var from api.Path // a body's paths start at the root
	if g.file != nil {
		from = g.file.PathOn(side)
	}
	to, err := Resolve(from, target)
	if to.URL != "" {
		return api.PictureParams{URL: to.URL}, to.Host != ""
	}
	commit := [...]string{doc.Head: g.library.Subject.Head.Commit, doc.Base: g.library.Subject.Base.Commit}[side]
	known := pixels.IsImage(to.Path) || strings.EqualFold(path.Ext(string(to.Path)), ".svg")
	return api.PictureParams{Rev: commit, Path: to.Path}, err == nil && known
}

// An Obstacle is the error of a picture that is waiting for the user.
type Obstacle api.PictureResult

func (o Obstacle) Error() string {
	if o.NeedsSandbox {
		return "it needs the sandbox"
	}
	return cmp.Or(o.Unlisted, "its host") + " is not on the allow-list"
}

func waits(err error) bool {
	_, ok := errors.AsType[Obstacle](err)
	return ok
}
