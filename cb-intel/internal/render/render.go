// Package render answers cb-intel's methods for Markdown and pictures. It gets the bytes, and has workers read them.
package render

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/cb-intel/internal/turns"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/codec"
	"code-browser/lib/markup"
	"code-browser/lib/wire"
)

// colourTime bounds the highlighting of one document. The code that is not reached stays plain.
const colourTime = 3 * time.Second

// A Colourer returns the spans of each line of some code, or nil.
type Colourer func(ctx context.Context, language, code string) [][]api.Span

// A Service is safe for concurrent use.
type Service struct {
	Client  *wire.Client
	Workers *worker.Pool
	Colours Colourer

	turns    turns.Table
	failures sync.Map // of installs, by sandbox and tool
}

// Register makes a server answer the service's methods.
func (s *Service) Register(server *wire.Server) {
	api.IntelMarkdown.Handle(server, s.markdown)
	api.IntelPicture.Handle(server, s.picture)
}

func newBuffer(what string, limit int) *bounded.Buffer {
	return bounded.NewBuffer(limit, wire.Errorf(wire.Limit, "%s over %d MiB is not rendered", what, limit>>20))
}

// do runs a job. What a worker refuses is the fault of the input.
func (s *Service) do(ctx context.Context, job worker.Job, answer codec.Value) ([]byte, error) {
	encoded, err := s.Workers.Do(ctx, job, answer)
	if failure, ok := errors.AsType[worker.Failure](err); ok {
		err = wire.Errorf(wire.Invalid, "%s", failure)
	}
	return encoded, err
}

func (s *Service) parse(ctx context.Context, p api.MarkdownParams, into codec.Value) (encoded []byte, err error) {
	source, job := newBuffer("Markdown", markup.MaxSource), worker.Job{Task: worker.TaskMarkdown}
	if p.Blob != "" {
		_, err = api.GitBlob.Call(ctx, s.Client, p.BlobParams, source)
	} else {
		job.Task = worker.TaskBody
		_, err = io.WriteString(source, p.Body)
	}
	if err != nil {
		return nil, err
	}
	job.Blob = source.Bytes()
	return s.do(ctx, job, into)
}

func (s *Service) markdown(ctx context.Context, p api.MarkdownParams, w io.Writer) (wire.None, error) {
	encoded, err := s.document(ctx, p)
	if err == nil {
		_, err = w.Write(encoded)
	}
	return wire.None{}, err
}

// document decodes the worker's answer only to colour it. Whoever reads a document checks it.
func (s *Service) document(ctx context.Context, p api.MarkdownParams) ([]byte, error) {
	if !p.Colours {
		return s.parse(ctx, p, nil)
	}
	var d markup.Document
	if _, err := s.parse(ctx, p, &d); err != nil {
		return nil, err
	}
	s.colour(ctx, d.Blocks)
	return codec.Encode(&d), nil
}

func (s *Service) colour(ctx context.Context, blocks []markup.Block) {
	ctx, cancel := context.WithTimeout(ctx, colourTime)
	defer cancel()
	for i, fence := range blocks {
		if fence.Kind != markup.Fence || fence.Text.Text == "" || ctx.Err() != nil {
			continue
		}
		var code strings.Builder
		for _, line := range blocks[i+1:] {
			if line.Kind != markup.Code {
				break
			}
			code.WriteString(line.Text.Text + "\n")
		}
		for n, spans := range s.Colours(ctx, fence.Text.Text, code.String()) {
			paint(&blocks[i+1+n].Text, spans)
		}
	}
}

func paint(line *markup.Text, spans []api.Span) {
	line.Spans = nil
	at := 0
	extend := func(end int, class api.Class) {
		if end = min(end, len(line.Text)); end > at {
			line.Spans, at = append(line.Spans, markup.Span{End: int32(end), Class: class}), end
		}
	}
	for _, span := range spans {
		extend(span.Start(), api.ClassPlain)
		extend(span.End(), span.Class())
	}
	extend(len(line.Text), api.ClassPlain)
}

// Outline lists the headings of a Markdown file.
func (s *Service) Outline(ctx context.Context, blob api.BlobParams) (api.Outline, error) {
	const maxHeadings, maxName = 10_000, 200
	outline := api.Outline{Language: "Markdown", Definitions: []api.Definition{}}
	var d markup.Document
	_, err := s.parse(ctx, api.MarkdownParams{BlobParams: blob}, &d)
	if code := wire.CodeOf(err); code == wire.Limit || code == wire.Invalid {
		outline.Notice = err.Error()
		return outline, nil
	} else if err != nil {
		return outline, err
	}
	type section struct{ level, index int }
	var open []section
	for _, b := range d.Blocks {
		if b.Kind == markup.Heading && len(outline.Definitions) < maxHeadings {
			open = slices.DeleteFunc(open, func(s section) bool { return s.level >= int(b.Level) })
			name := cmp.Or(strings.TrimSpace(b.Text.Visible(markup.Alt)), b.Text.Visible(0))
			name = strings.ToValidUTF8(strings.Join(strings.Fields(name[:min(len(name), maxName)]), " "), "")
			open = append(open, section{int(b.Level), len(outline.Definitions)})
			outline.Definitions = append(outline.Definitions, api.Definition{
				Kind: api.KindHeading, Name: name, ShortName: name, Depth: len(open) - 1,
				Line: int(b.Line), NameLine: int(b.Line), NameColumn: 1,
			})
		}
		for _, s := range open {
			outline.Definitions[s.index].EndLine = int(b.EndLine)
		}
	}
	return outline, nil
}
