// Package server offers package repo's answers as cb's git service.
package server

import (
	"context"
	"io"
	"sync"
	"time"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/cb-git/internal/mirrors"
	"code-browser/cb-git/internal/recent"
	"code-browser/cb-git/internal/repo"
	"code-browser/cb-git/internal/vault"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

type service struct {
	wire    *wire.Server
	repos   *repo.Set
	boxes   *mirrors.Cache
	recents *recent.List

	lifetime context.Context
	warming  *sync.WaitGroup
}

// Setup registers every git method. It is a service.Setup.
func Setup(p profile.Profile, server *wire.Server) (shutdown func(), err error) {
	lifetime, end := context.WithCancel(context.Background())
	s := service{server, repo.NewSet(p.Cache, p.Data), mirrors.In(p.Cache), recent.In(p.Data), lifetime, new(sync.WaitGroup)}
	api.GitRecent.Handle(server, s.recent)
	api.GitClone.Handle(server, s.repos.Clones.Get)
	api.GitClones.Handle(server, s.cached)
	api.GitPrune.Handle(server, s.prune)
	api.GitMirror.Handle(server, s.boxes.Describe)
	api.GitReceive.Handle(server, s.boxes.Receive)
	stream(s, api.GitFetch, (*repo.Repo).Fetch)
	stream(s, api.GitFetchRefs, (*repo.Repo).FetchRefs)
	stream(s, api.GitRemotes, noResult((*repo.Repo).Remotes))
	unary(s, api.GitKeep, (*repo.Repo).Keep)
	unary(s, api.GitTrusted, (*repo.Repo).Trusted)
	unary(s, api.GitOpen, s.open)
	unary(s, api.GitPrepare, s.prepare)
	unary(s, api.GitFile, (*repo.Repo).File)
	unary(s, api.GitMergeBase, (*repo.Repo).MergeBase)
	unary(s, api.GitRoot, (*repo.Repo).Roots)
	stream(s, api.GitChanged, noResult((*repo.Repo).Changed))
	stream(s, api.GitHunks, noResult((*repo.Repo).Hunks))
	stream(s, api.GitTree, noResult((*repo.Repo).Tree))
	stream(s, api.GitLog, noResult((*repo.Repo).Log))
	stream(s, api.GitRefs, noResult((*repo.Repo).Refs))
	stream(s, api.GitCounts, noResult((*repo.Repo).Counts))
	stream(s, api.GitBlame, noResult((*repo.Repo).Blame))
	unary(s, api.GitHold, (*repo.Repo).Hold)
	unary(s, api.GitHas, (*repo.Repo).Has)
	unary(s, api.GitBaseline, (*repo.Repo).Baseline)
	stream(s, api.GitSince, (*repo.Repo).Since)
	stream(s, api.GitSteps, noResult((*repo.Repo).Steps))
	stream(s, api.GitMoves, noResult((*repo.Repo).Moves))
	stream(s, api.GitUntracked, noResult((*repo.Repo).Untracked))
	stream(s, api.GitGrep, (*repo.Repo).Grep)
	raw(s, api.GitBlob, noResult((*repo.Repo).Blob))
	raw(s, api.GitBlobs, (*repo.Repo).Blobs)
	raw(s, api.GitSnapshot, noResult((*repo.Repo).Snapshot))
	raw(s, api.GitShow, (*repo.Repo).Show)
	return func() {
		end()
		s.warming.Wait()
		s.repos.Close()
		s.recents.Wait()
		vault.Sweep(p.Data, time.Now())
	}, nil
}

//nolint:revive // the repository comes first, as in a method expression
func (s service) open(r *repo.Repo, ctx context.Context, p api.OpenParams) (api.Subject, error) {
	subject, err := r.Subject(ctx, p)
	if err == nil && p.Remember {
		s.recents.Add(api.Recent{
			Location: subject.Repo.Location, Name: subject.Repo.Name, URL: subject.Repo.URL,
			Head: subject.Head.Label, Opened: time.Now().UTC(),
		})
	}
	return subject, err
}

func (s service) recent(_ context.Context, _ wire.None, send func(api.Recent) error) (wire.None, error) {
	for _, entry := range s.recents.All() {
		if dirs, _, err := gitdir.Find(string(entry.Location)); err != nil || dirs.Top != string(entry.Location) {
			continue
		}
		if err := send(entry); err != nil {
			return wire.None{}, err
		}
	}
	return wire.None{}, nil
}

func (s service) cached(ctx context.Context, none wire.None, send func(api.CachedClone) error) (wire.None, error) {
	if _, err := s.repos.Clones.List(ctx, none, send); err != nil {
		return none, err
	}
	return none, s.boxes.List(ctx, send)
}

func (s service) prune(ctx context.Context, p api.PruneParams, send func(api.Pruned) error) (none wire.None, err error) {
	if _, err := s.repos.Clones.Prune(ctx, p, send); err != nil {
		return none, err
	}
	return none, s.boxes.Prune(ctx, p, send)
}

// located is any method's parameters that name a repository.
type located interface{ Directory() api.Path }

// A method is one of a Repo's that delivers to Out: a function for items, or a writer for bytes.
type method[P, Out, R any] = func(*repo.Repo, context.Context, P, Out) (R, error)

func unary[P located, R any](s service, m wire.Unary[P, R], f func(*repo.Repo, context.Context, P) (R, error)) {
	m.Handle(s.wire, func(ctx context.Context, params P) (result R, err error) {
		r, err := s.repos.Open(params.Directory())
		if err != nil {
			return result, err
		}
		return f(r, ctx, params)
	})
}

func stream[P located, I, R any](s service, m wire.Stream[P, I, R], f method[P, func(I) error, R]) {
	m.Handle(s.wire, inRepo(s.repos, f))
}

func raw[P located, R any](s service, m wire.Raw[P, R], f method[P, io.Writer, R]) {
	m.Handle(s.wire, inRepo(s.repos, f))
}

func inRepo[P located, Out, R any](repos *repo.Set, f method[P, Out, R]) func(context.Context, P, Out) (R, error) {
	return func(ctx context.Context, params P, out Out) (result R, err error) {
		r, err := repos.Open(params.Directory())
		if err != nil {
			return result, err
		}
		return f(r, ctx, params, out)
	}
}

func noResult[P, Out any](f func(*repo.Repo, context.Context, P, Out) error) method[P, Out, wire.None] {
	return func(r *repo.Repo, ctx context.Context, params P, out Out) (wire.None, error) {
		return wire.None{}, f(r, ctx, params, out)
	}
}
