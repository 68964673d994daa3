//go:build cgo

// Package analyse does a worker's jobs.
package analyse

import (
	"errors"
	"fmt"

	"code-browser/cb-intel/internal/extract"
	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/parser"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/codec"
	"code-browser/lib/text"
)

// An Analyser loads each language when it is first needed. The zero value is ready, and is not safe for concurrent use.
type Analyser struct {
	loaded map[string]tools
}

type tools struct {
	*parser.Parser
	*extract.Extractor
}

// Do returns the answer to a job.
func (a *Analyser) Do(job worker.Job) (codec.Value, error) {
	if job.Language == "" {
		return Page(job)
	}
	t, err := a.load(job.Language)
	if err != nil {
		return nil, err
	}
	content, encoding := text.Decode(job.Blob)
	if encoding == text.Binary {
		return nil, errors.New("the file is binary")
	}
	syntax, err := t.Parse(content, job.Edited)
	if err != nil {
		return nil, err
	}
	switch job.Task {
	case worker.TaskFile:
		file := t.Outline(syntax)
		file.Encoding = encoding
		return file, nil
	case worker.TaskUses:
		return t.Uses(syntax, job.Word), nil
	case worker.TaskColours:
		return new(t.Colours(syntax)), nil
	}
	return nil, fmt.Errorf("there is no task %d", job.Task)
}

func (a *Analyser) load(name string) (t tools, err error) {
	if t, ok := a.loaded[name]; ok {
		return t, nil
	}
	if t.Parser, err = parser.New(name, worker.ParseLimit); err != nil {
		return t, err
	}
	if t.Extractor, err = extract.New(grammar.Named(name), t.Vocabulary()); err != nil {
		return t, err
	}
	if a.loaded == nil {
		a.loaded = map[string]tools{}
	}
	a.loaded[name] = t
	return t, nil
}
