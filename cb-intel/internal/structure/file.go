package structure

import (
	"context"
	"slices"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/render"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/markup"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

func (s *Service) outline(ctx context.Context, p api.OutlineParams) (api.Outline, error) {
	if p.Blob == "" {
		return api.Outline{}, wire.Errorf(wire.Invalid, "no blob is named; take one from git.changed or git.tree")
	}
	if markup.IsMarkdown(p.Path) {
		return (&render.Service{Client: s.git, Workers: s.workers}).Outline(ctx, p.BlobParams)
	}
	loaded, err := s.load(ctx, p.Repo, []source{{p.Path, p.Blob}})
	if err != nil {
		return api.Outline{}, err
	}
	result := api.Outline{Language: loaded[0].language, Notice: loaded[0].notice, Definitions: []api.Definition{}}
	if file := loaded[0].File; file != nil {
		for _, d := range file.Definitions {
			result.Definitions = append(result.Definitions, d.Definition)
		}
	}
	if !fits(result.Definitions, func(d api.Definition) int { return len(d.Name) + len(d.ShortName) }) {
		result.Notice, result.Definitions = noticeTooMany, []api.Definition{}
	}
	return result, nil
}

const noticeTooMany = "the file has too many symbols to list"

// fits reports whether one file's symbols are sure to fit in a message, given the length of the texts in each.
func fits[T any](symbols []T, texts func(T) int) bool {
	const perSymbol, perByte, reserve = 256, len(`\u0000`), 64 << 10
	size := reserve
	for _, symbol := range symbols {
		size += perSymbol + perByte*texts(symbol)
	}
	return size < wire.MaxLine
}

// Colours returns the spans of each line of a text, or nil if it has no grammar or cannot be parsed.
func (s *Service) Colours(ctx context.Context, path api.Path, lines text.Lines) [][]api.Span {
	language := grammar.For(string(path), lines.String())
	if language == nil || len(lines.String()) > api.MaxParsed {
		return nil
	}
	var rows outline.Colours
	job := worker.Job{Task: worker.TaskColours, Language: language.Name, Blob: []byte(lines.String())}
	if _, err := s.workers.Do(ctx, job, &rows); err != nil || len(rows) != lines.Len() {
		return nil
	}
	for i, row := range rows {
		line, _ := lines.Line(i + 1)
		if slices.ContainsFunc(row, func(span api.Span) bool { return span.End() > len(line) }) {
			return nil
		}
	}
	return rows
}
