package structure

import (
	"context"
	"slices"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/position"
	"code-browser/cb-intel/internal/rank"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// maxOrigin is the size of the largest file in which a word can be looked up.
const maxOrigin = 32 << 20

// An origin is the word that a lookup starts from, and what its file says of it.
type origin struct {
	rank.Question
	*commit
	file   source
	lines  text.Lines
	uses   []outline.Use // of the word in the file
	notice string
	within []api.Path // if set, the only files to search
}

// origin reads the file at a position. The word is empty if there is none there.
func (s *Service) origin(ctx context.Context, p api.PositionParams) (o origin, err error) {
	if p.Line < 1 || p.Column < 1 || p.Rev == "" {
		return o, wire.Errorf(wire.Invalid, "a position needs a revision, and a line and a column that count from 1")
	}
	if o.commit, err = s.commit(ctx, p.RevParams); err != nil {
		return o, err
	}
	blob := bounded.NewBuffer(maxOrigin,
		wire.Errorf(wire.Limit, "names are not looked up in files over %d MiB; search for the word instead", maxOrigin>>20))
	entry, err := api.GitShow.Call(ctx, s.git, api.ShowParams{RevParams: o.RevParams, Path: p.Path}, blob)
	if err != nil {
		return o, err
	}
	content, _ := text.Decode(blob.Bytes())
	o.file, o.lines = sourceOf(entry.Path, entry.Mode, entry.Blob), text.Split(content)
	o.Path, o.Language = entry.Path, grammar.For(string(entry.Path), content)
	if p.Line > o.lines.Len() {
		return o, wire.Errorf(wire.Invalid, "%s has no line %d; its last is %d", p.Path.Quoted(), p.Line, o.lines.Len())
	}
	line, _ := o.lines.Line(p.Line)
	o.Use = outline.Use{Line: p.Line, Binding: outline.NotLocal}
	if o.Word, o.Use.Column = position.Word(line, p.Column, o.Language); o.Word == "" || o.Language == nil {
		return o, nil
	}
	found, notice, err := s.uses(ctx, o.Language, o.Word, contentOf(blob.Bytes()))
	o.uses, o.Imports, o.notice = found.Uses, found.Imports, notice
	if i := slices.IndexFunc(o.uses, func(u outline.Use) bool { return u.Line == p.Line && u.Column == o.Use.Column }); i >= 0 {
		o.Use = o.uses[i]
	}
	return o, err
}

func contentOf(blob []byte) content {
	if len(blob) > api.MaxParsed {
		return content{notice: noticeTooLarge}
	}
	return content{bytes: blob}
}

// uses finds a word in a file, or gives a notice of why it cannot.
func (s *Service) uses(ctx context.Context, language *grammar.Language, word string, c content) (found outline.Uses, notice string, err error) {
	if c.notice != "" {
		return found, c.notice, nil
	}
	_, err = s.workers.Do(ctx, worker.Job{Task: worker.TaskUses, Language: language.Name, Word: word, Blob: c.bytes}, &found)
	if err != nil {
		found = outline.Uses{}
	}
	notice, err = explain(err)
	return found, notice, err
}

// locateUse describes a use of a word.
func locateUse(path api.Path, lines text.Lines, use outline.Use) api.Location {
	at := position.Locate(path, lines, use.Line, use.Column)
	at.Kind, at.Name = use.Kind, use.Name
	return at
}

func linesOf(c content) text.Lines {
	decoded, _ := text.Decode(c.bytes)
	return text.Split(decoded)
}
