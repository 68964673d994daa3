package navigate

import (
	"context"
	"slices"

	"code-browser/cb-intel/internal/position"
	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
)

// maxUncovered bounds the files outside every index that one lookup searches.
const maxUncovered = 400

func (q *query) atlas() *survey.Atlas { return q.commit.Atlas(project.EcosystemOf(string(q.Path))) }

// name returns what the indexes take the word to mean.
func (q *query) name() (survey.Name, bool) {
	if q.word == "" {
		return survey.Name{}, false
	}
	atlas := q.atlas()
	if q.note(atlas.Notice); q.Only == api.SourceSCIP && !atlas.Covers(string(q.Path)) {
		q.note("no index covers " + q.Path.Quoted() + "; cb-intel index makes one")
	}
	return atlas.At(string(q.Path), q.content, q.Line, q.Column)
}

func (q *query) indexedDefinitions(ctx context.Context) ([]api.Location, error) {
	name, ok := q.name()
	if !ok {
		return nil, nil
	}
	places := name.Definitions()
	if len(places) == 0 {
		q.settle(name)
	}
	return q.locate(ctx, api.SourceSCIP, places)
}

// settle keeps search from answering for a name that the indexes show to be a dependency's.
func (q *query) settle(name survey.Name) {
	if !q.atlas().Complete || name.Ours() {
		return
	}
	if q.settled = api.SourceSCIP; q.Lease == "" {
		q.note("it is defined in " + name.Package() + ", which only a language server can read")
	}
}

func (q *query) indexedReferences(ctx context.Context) ([]api.Location, error) {
	name, ok := q.name()
	if !ok {
		return nil, nil
	}
	return q.withUncovered(ctx, name, name.References())
}

// withUncovered describes some uses of a name, and adds those that search finds in the files that no index covers.
func (q *query) withUncovered(ctx context.Context, name survey.Name, places []xref.Place) ([]api.Location, error) {
	found, err := q.locate(ctx, api.SourceSCIP, places)
	if err != nil || name.Local() || q.Only != "" {
		return found, err
	}
	files, cut, err := q.atlas().Uncovered(ctx, q.word)
	if cut || len(files) > maxUncovered {
		q.note("too many files are in no index to search them all")
	}
	if err != nil || len(files) == 0 {
		return found, err
	}
	home, err := q.locate(ctx, api.SourceSCIP, name.Definitions())
	if err != nil || len(home) == 0 {
		return found, err
	}
	at := api.PositionParams{ShowParams: api.ShowParams{RevParams: q.commit.RevParams, Path: home[0].Path}, Line: home[0].Line, Column: home[0].Column}
	more, truncated, err := q.service.search.Callers(ctx, at, files[:min(len(files), maxUncovered)])
	q.truncated = q.truncated || truncated
	return limit(q, append(found, more...)), err
}

// locate reads the line of each place from git, and drops any that the commit does not have.
func (q *query) locate(ctx context.Context, source api.Source, places []xref.Place) ([]api.Location, error) {
	places = limit(q, places)
	found := make([]api.Location, 0, len(places))
	const batchSize = 256 // so that few files are in memory at once
	for batch := range slices.Chunk(places, batchSize) {
		paths := make([]string, len(batch))
		for i, at := range batch {
			paths[i] = at.Path
		}
		texts, err := q.commit.Texts(ctx, paths...)
		if err != nil {
			return nil, err
		}
		for _, at := range batch {
			if content := texts[at.Path]; at.Line <= content.Len() {
				found = append(found, describe(source, at, content))
			}
		}
	}
	return found, nil
}

func describe(source api.Source, at xref.Place, content survey.Text) api.Location {
	location := position.Locate(api.Path(at.Path), content.Lines, at.Line, content.Column(at.Line, at.Offset, at.Unit))
	location.Source = source
	return location
}
