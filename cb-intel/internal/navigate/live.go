package navigate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/module"

	"code-browser/cb-intel/internal/lsp"
	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/workshop"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// maxInDependencies bounds the definitions outside the commit that one lookup reads.
const maxInDependencies = 8

// project returns the one whose server can answer, or nil.
func (q *query) project() *project.Project {
	switch {
	case q.Lease == "" || q.content.Len() == 0:
		return nil
	case path.IsAbs(string(q.Path)):
		return q.site().Importer(q.commit, string(q.Path))
	}
	return q.commit.Projects().Owner(string(q.Path))
}

// document has the content from git, since a build may have changed the sandbox's copy.
func (q *query) document() lsp.Document {
	file := string(q.Path)
	if !path.IsAbs(file) {
		file = path.Join(api.SandboxWorkspace, file)
	}
	return lsp.Document{Path: file, Text: q.content.String()}
}

// ask turns a server's failure into a notice.
func ask[T any](ctx context.Context, q *query, question func(*lsp.Client, lsp.Document, lsp.Position) (T, error)) (answer T) {
	p := q.project()
	if p == nil {
		return answer
	}
	doc, at := q.document(), lsp.Position{Line: q.Line - 1, Character: q.content.Units(q.Line, q.Column, xref.UTF16)}
	answer, err := workshop.Ask(ctx, q.site(), q.commit, p, q.Patient, func(c *lsp.Client) (T, error) { return question(c, doc, at) })
	if err != nil {
		q.fail(err)
	}
	return answer
}

// split tells the places in the commit from those outside it, and puts both in order, the query's own file first.
func (q *query) split(locations []lsp.Location) (inside, outside []xref.Place) {
	for _, l := range locations {
		at := xref.Place{Path: l.Path, Line: min(l.Line, survey.MaxText) + 1, Offset: l.Character, Unit: xref.UTF16}
		if file, ok := strings.CutPrefix(l.Path, api.SandboxWorkspace+"/"); ok && q.commit.Has(file) {
			at.Path = file
			inside = append(inside, at)
		} else {
			outside = append(outside, at)
		}
	}
	return survey.Nearest(string(q.Path), inside), survey.Nearest(string(q.Path), outside)
}

func (q *query) liveReferences(ctx context.Context) ([]api.Location, error) {
	inside, _ := q.split(ask(ctx, q, (*lsp.Client).References))
	return q.locate(ctx, api.SourceLSP, inside)
}

func (q *query) liveDefinitions(ctx context.Context) ([]api.Location, error) {
	importer := q.project() // a sandbox that restarts meanwhile forgets it
	if importer == nil {
		return nil, nil
	}
	inside, outside := q.split(ask(ctx, q, (*lsp.Client).Definition))
	found, err := q.locate(ctx, api.SourceLSP, inside)
	for _, at := range outside[:min(len(outside), maxInDependencies)] {
		q.site().Admit(at.Path, importer)
		if content, err := q.read(ctx, at.Path); err != nil {
			q.fail(err)
		} else if at.Line <= content.Len() {
			location := describe(api.SourceLSP, at, content)
			location.Package = label(at.Path)
			found = append(found, location)
		}
	}
	return limit(q, found), err
}

func (s *Service) attend(ctx context.Context, p api.PositionParams) (wire.None, error) {
	q, err := s.begin(ctx, p)
	if err != nil {
		return wire.None{}, err
	}
	if owner := q.project(); owner != nil {
		q.site().Attend(q.commit, owner, q.document())
	}
	return wire.None{}, nil
}

// labels say which part of a dependency's path names its package, and what to put before that. The first match counts.
var labels = []struct {
	pattern *regexp.Regexp
	prefix  string
}{
	{regexp.MustCompile(`/pkg/mod/golang\.org/toolchain@[^/]*/src/(.*)`), "go/"},
	{regexp.MustCompile(`/pkg/mod/(.*)`), ""},
	{regexp.MustCompile(`/typeshed-fallback/(.*)`), "typeshed/"},
	{regexp.MustCompile(`.*/(?:node_modules|site-packages|dist-packages)/(.*)`), ""},
	{regexp.MustCompile(`/lib/(python\d[^/]*/.*)`), ""},
	{regexp.MustCompile(`/(?:registry/src/[^/]*|git/checkouts)/(.*)`), ""},
	{regexp.MustCompile(`/library/(.*\.rs)$`), "rust/"},
	{regexp.MustCompile(`/src/(.*\.go)$`), "go/"},
}

// label names a file outside the commit by its package.
func label(file string) string {
	for _, l := range labels {
		if found := l.pattern.FindStringSubmatch(file); found != nil {
			name, rest, versioned := strings.Cut(found[1], "@")
			if plain, err := module.UnescapePath(name); versioned && err == nil {
				return plain + "@" + rest
			}
			return l.prefix + found[1]
		}
	}
	return file
}

func (s *Service) dependency(ctx context.Context, p api.PositionParams, w io.Writer) (api.Dependency, error) {
	c, err := s.library.Commit(ctx, p.RevParams)
	if err != nil {
		return api.Dependency{}, err
	}
	content, err := s.workshop.Site(p.Lease, c).Dependency(ctx, string(p.Path))
	if err == nil {
		_, err = w.Write(content)
	}
	return api.Dependency{Package: label(string(p.Path)), Blob: s.dependencies.add(content)}, err
}

// Blob returns the content of a dependency's file that was sent lately.
func (s *Service) Blob(id string) ([]byte, bool) { return s.dependencies.find(id) }

// recentFiles holds the last few files that were read from sandboxes.
type recentFiles struct {
	mu    sync.Mutex
	files []recentFile
}

type recentFile struct {
	id      string
	content []byte
}

func (r *recentFiles) add(content []byte) (id string) {
	const kept = 8
	r.mu.Lock()
	defer r.mu.Unlock()
	id = fmt.Sprintf("sandbox-%x", sha256.Sum256(content))
	r.files = append(slices.Delete(r.files, 0, max(len(r.files)+1-kept, 0)), recentFile{id, content})
	return id
}

func (r *recentFiles) find(id string) ([]byte, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.files, func(f recentFile) bool { return f.id == id }); i >= 0 {
		return r.files[i].content, true
	}
	return nil, false
}
