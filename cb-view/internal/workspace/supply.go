package workspace

import (
	"context"
	"fmt"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/markdown"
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

func (s *supplier) job(urgent bool) effect.Job {
	s.jobs++
	return effect.Job{Key: fmt.Sprint("supply/", s.jobs), Urgent: urgent}
}

// Parse is urgent for a file's text, so that its source does not flash by first.
func (s *supplier) Parse(params api.MarkdownParams, done func(*markup.Document, error)) {
	effect.Run(s.run, s.job(params.Blob != "" && !params.Colours), func(ctx context.Context) (*markup.Document, error) {
		encoded, _, err := api.IntelMarkdown.Collect(ctx, s.client, params, 0)
		if err != nil {
			return nil, err
		}
		parsed := new(markup.Document)
		return parsed, codec.Decode(encoded, parsed)
	}, done)
}

func (s *supplier) Decode(params api.PictureParams, done func(*pixels.Picture, error)) {
	effect.Run(s.run, s.job(false), func(ctx context.Context) (*pixels.Picture, error) {
		encoded, result, err := api.IntelPicture.Collect(ctx, s.client, params, 0)
		switch {
		case err != nil:
			return nil, err
		case result != api.PictureResult{}:
			return nil, markdown.Obstacle(result)
		}
		decoded := new(pixels.Picture)
		return decoded, codec.Decode(encoded, decoded)
	}, done)
}
