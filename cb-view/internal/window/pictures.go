package window

import (
	"fmt"
	"strings"
	"time"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/markdown"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
)

// updatePictures tells the library which sandbox can fetch and draw them.
func (w *Window) updatePictures() {
	var at api.PictureSandbox
	if box, ready := w.boxes.Ready(); ready {
		at = api.PictureSandbox{Token: w.boxes.Token(), Sandbox: box.ID, Provider: box.Provider}
	}
	w.space.Library().SetSandbox(at)
}

// retryPictures follows a change of settings. The proxy reads those for itself, a moment later or on a busy machine
// several.
func (w *Window) retryPictures() {
	for _, delay := range []time.Duration{500 * time.Millisecond, 2 * time.Second, 8 * time.Second} {
		effect.Run(w.run, effect.Job{Key: fmt.Sprint("pictures/", delay)}, effect.After(delay), func(struct{}, error) { w.space.Library().Retry() })
	}
}

// noteWants adds what a pane's pictures are waiting for, if it has any, to those of the frame.
func (w *Window) noteWants(p pane) {
	if illustrated, ok := p.(interface{ Wants() markdown.Wants }); ok {
		w.wants = w.wants.And(illustrated.Wants())
	}
}

// drawPictureNotice uses the last row of r to say what pictures are waiting for, if any are, and returns the rest.
func (w *Window) drawPictureNotice(r canvas.Region, t *theme.Theme) canvas.Region {
	text, action := "", ""
	switch wants := w.wants; {
	case len(wants.Rules) > 0:
		text, action = "Images not fetched from "+strings.Join(wants.Rules, ", "), "allow…"
	case wants.Sandbox > 0:
		text, action = phrase.Count(wants.Sandbox, "picture")+" waiting for the sandbox", "start…"
	default:
		return r
	}
	row := r.Row(r.H - 1)
	row.Fill(" ", t.Fold)
	w.onClick(row, func() { w.do(command.Call{ID: command.Pictures}) })
	row.Sub(1, 0, row.W+1, 1).Right(append([]canvas.Span{{Text: "  "}}, t.Offer(command.Pictures, action)...)...).Fit(canvas.Span{Text: text, Style: t.Muted})
	return r.Sub(0, 0, r.W, r.H-1)
}

// offerPictures lists what would let the page's pictures load.
func (w *Window) offerPictures() {
	wants := w.wants
	var offers []picker.Item
	if wants.Sandbox > 0 {
		offers = append(offers, picker.Offer("Start the sandbox", "for "+phrase.Count(wants.Sandbox, "picture"), intent.Run(command.StartSandbox)))
	}
	for _, rule := range wants.Rules {
		offers = append(offers, picker.Offer("Allow "+rule, "for every sandbox", intent.Allow(rule)))
	}
	if len(offers) == 0 {
		w.space.Say("No picture is waiting")
		return
	}
	offers = append(offers, picker.Offer("Show the network log", "", intent.Run(command.Network)))
	w.choose("Pictures", "A host that is asked for an image learns that you are reading this.", offers)
}
