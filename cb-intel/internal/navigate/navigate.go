// Package navigate answers lookups from the best source that can: an index, then a language server, then names alone.
package navigate

import (
	"context"
	"path"
	"slices"
	"strings"

	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/position"
	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/structure"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/workshop"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A Service is safe for concurrent use.
type Service struct {
	library      *survey.Library
	workshop     *workshop.Workshop
	search       *structure.Service
	dependencies recentFiles
}

// New returns a service that draws on three sources.
func New(library *survey.Library, workshop *workshop.Workshop, search *structure.Service) *Service {
	return &Service{library: library, workshop: workshop, search: search}
}

// Register makes a server answer the service's methods.
func (s *Service) Register(server *wire.Server) {
	api.IntelDefinition.Handle(server, lookup{s, (*query).indexedDefinitions, (*query).liveDefinitions, s.search.Definition}.answer)
	api.IntelReferences.Handle(server, lookup{s, (*query).indexedReferences, (*query).liveReferences, s.search.References}.answer)
	api.IntelHover.Handle(server, s.hover)
	api.IntelAttend.Handle(server, s.attend)
	api.IntelDependency.Handle(server, s.dependency)
}

// A query is a word that an index or a language server may know, and what has come of asking so far.
type query struct {
	api.PositionParams // with the column at which the word starts
	service            *Service
	commit             *survey.Commit
	content            survey.Text
	word               string

	notices   []string
	truncated bool
	// settled is set once it is known that searching would only find other things of the same name.
	settled api.Source
	// failure is why the language server gave no answer.
	failure error
}

// begin returns a query with no word for a position that only search can judge.
func (s *Service) begin(ctx context.Context, p api.PositionParams) (q *query, err error) {
	q = &query{PositionParams: p, service: s}
	file := string(p.Path)
	switch {
	case p.Only != "" && !slices.Contains(api.Sources(), p.Only):
		return nil, wire.Errorf(wire.Invalid, "there is no source %.40q; choose scip, lsp or search", p.Only)
	case p.Only == api.SourceSearch, p.Rev == "", p.Limit < 0, project.EcosystemOf(file) == "" && !path.IsAbs(file):
		return q, nil
	}
	if q.commit, err = s.library.Commit(ctx, p.RevParams); err != nil {
		return nil, err
	}
	if q.content, err = q.read(ctx, file); err != nil {
		return nil, err
	}
	if path.IsAbs(file) {
		q.settled = api.SourceLSP
	}
	q.word, q.Column = position.Word(q.content.Row(p.Line), p.Column, grammar.ForName(file))
	return q, nil
}

// read returns a file of the commit, or by its absolute path one of a dependency.
func (q *query) read(ctx context.Context, file string) (survey.Text, error) {
	if path.IsAbs(file) {
		content, err := q.site().Dependency(ctx, file)
		return survey.NewText(content), err
	}
	texts, err := q.commit.Texts(ctx, file)
	return texts[file], err
}

func (q *query) site() *workshop.Site { return q.service.workshop.Site(q.Lease, q.commit) }

func (q *query) allows(source api.Source) bool {
	return (q.Only == "" || q.Only == source) && (q.word != "" || source == api.SourceSearch)
}

func (q *query) note(notice string) {
	if notice != "" && !slices.Contains(q.notices, notice) {
		q.notices = append(q.notices, notice)
	}
}

func (q *query) fail(err error) {
	q.failure = err
	q.note(err.Error())
}

func (q *query) result(source api.Source) api.Lookup {
	return api.Lookup{Word: q.word, Source: source, Truncated: q.truncated, Notice: strings.Join(q.notices, "; ")}
}

// unanswered returns the result of a query that may not go on to search, or false if it may.
func (q *query) unanswered(asked api.PositionParams) (api.Lookup, bool, error) {
	switch {
	case q.Only != "" && q.Only != api.SourceSearch && q.content.Len() == 0:
		return api.Lookup{}, true, wire.Errorf(wire.NotFound, "%s is no file of that revision in Go, TypeScript, JavaScript, Python or Rust", asked.Path.Quoted())
	case q.Only == api.SourceLSP && q.failure != nil:
		return api.Lookup{}, true, wire.Errorf(wire.Unavailable, "%v", q.failure)
	case q.Only != "" && q.Only != api.SourceSearch:
		return q.result(q.Only), true, nil
	}
	return q.result(q.settled), q.settled != "", nil
}

// A lookup is one question, as each source answers it.
type lookup struct {
	*Service
	indexed, live func(*query, context.Context) ([]api.Location, error)
	searched      func(context.Context, api.PositionParams, func(api.Location) error) (api.Lookup, error)
}

func (l lookup) answer(ctx context.Context, p api.PositionParams, send func(api.Location) error) (api.Lookup, error) {
	q, err := l.begin(ctx, p)
	if err != nil {
		return api.Lookup{}, err
	}
	var found []api.Location
	source := api.SourceSCIP
	if q.allows(source) {
		found, err = l.indexed(q, ctx)
	}
	if len(found) == 0 && err == nil && q.allows(api.SourceLSP) {
		source = api.SourceLSP
		found, err = l.live(q, ctx)
	}
	for i := 0; i < len(found) && err == nil; i++ {
		err = send(found[i])
	}
	if len(found) > 0 || err != nil {
		result := q.result(source)
		result.Sure = len(found) == 1
		return result, err
	}
	if result, final, err := q.unanswered(p); final {
		return result, err
	}
	result, err := l.searched(ctx, p, send)
	q.note(result.Notice)
	result.Notice = q.result("").Notice
	return result, err
}

// limit cuts a list to what the caller asked for.
func limit[T any](q *query, items []T) []T {
	most := api.MaxLocations
	if q.Limit > 0 {
		most = min(most, q.Limit)
	}
	q.truncated = q.truncated || len(items) > most
	return items[:min(len(items), most)]
}

// Indexed reports whether Callers would answer from the indexes.
func (s *Service) Indexed(ctx context.Context, p api.PositionParams) (bool, error) {
	q, err := s.begin(ctx, p)
	if err != nil {
		return false, err
	}
	_, ok := q.name()
	return ok, nil
}

// Callers returns the uses of the definition at a position, from the indexes if they know it, and else by search.
func (s *Service) Callers(ctx context.Context, p api.PositionParams) ([]api.Location, api.Lookup, error) {
	q, err := s.begin(ctx, p)
	if err != nil {
		return nil, api.Lookup{}, err
	}
	if name, ok := q.name(); ok {
		found, err := q.withUncovered(ctx, name, slices.DeleteFunc(name.References(), func(at xref.Place) bool { return at.Defines }))
		return found, q.result(api.SourceSCIP), err
	}
	found, truncated, err := s.search.Callers(ctx, p, nil)
	q.truncated = truncated
	return limit(q, found), q.result(api.SourceSearch), err
}
