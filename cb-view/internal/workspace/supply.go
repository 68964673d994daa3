package workspace

import (
	"context"
	"fmt"

	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
	"code-browser/lib/codec"
	"code-browser/lib/markup"
	"code-browser/lib/pixels"
	"code-browser/lib/wire"
)

// A supplier gets the library what it asks for, from cb-intel. Its jobs outlast the subject, as the library does.
type supplier struct {
	client *wire.Client
	run    *effect.Runner
	jobs   int
}

func (s *supplier) Parse(params api.MarkdownParams, done func(*markup.Document, error)) {
	supply(s, api.IntelMarkdown, params, params.Blob != "" && !params.Colours, done)
}

func (s *supplier) Decode(params api.PictureParams, done func(*pixels.Picture, error)) {
	supply(s, api.IntelPicture, params, false, done)
}

func supply[P, T any, V interface {
	*T
	codec.Value
}](s *supplier, method wire.Raw[P, wire.None], params P, urgent bool, done func(V, error)) {
	s.jobs++
	effect.Run(s.run, effect.Job{Key: fmt.Sprint("supply/", s.jobs), Urgent: urgent}, func(ctx context.Context) (V, error) {
		encoded, _, err := method.Collect(ctx, s.client, params, 0)
		if err != nil {
			return nil, err
		}
		value := V(new(T))
		return value, codec.Decode(encoded, value)
	}, done)
}
