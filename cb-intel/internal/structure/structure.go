// Package structure answers cb-intel's methods for outlines, changes by symbol and navigation. It gets blobs from
// cb-git, has workers parse them, and caches what they find.
package structure

import (
	"context"
	"sync"
	"sync/atomic"

	"code-browser/cb-intel/internal/filecache"
	"code-browser/cb-intel/internal/recent"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// cacheBudget bounds the bytes of the cache on disk. Most files take one block of it.
const cacheBudget = 512 << 20

// A Service is safe for concurrent use.
type Service struct {
	git      *wire.Client
	workers  *worker.Pool
	cache    filecache.Cache
	failures failures
	commits  recent.List[api.RevParams, *commit]

	// Work that outlives the call that began it runs under these.
	lifetime   context.Context
	stop       context.CancelFunc
	background sync.WaitGroup
}

// New returns a service that keeps its cache in a directory. It starts nothing.
func New(git *wire.Client, workers *worker.Pool, cacheDir string) *Service {
	s := &Service{git: git, workers: workers, cache: filecache.Cache{Dir: cacheDir, Budget: cacheBudget}}
	s.commits.Size = keptCommits
	s.lifetime, s.stop = context.WithCancel(context.Background())
	return s
}

// Register makes a server answer the service's methods.
func (s *Service) Register(server *wire.Server) {
	api.IntelOutline.Handle(server, s.outline)
	api.IntelSymbols.Handle(server, s.symbols)
	api.IntelFollow.Handle(server, s.follow)
	api.IntelFindSymbol.Handle(server, s.findSymbol)
}

// Close ends the service's work and its workers, once the last call has ended.
func (s *Service) Close() {
	s.stop()
	s.background.Wait()
	s.workers.Close()
}

// batchSize is how many files are fetched by one call to cb-git.
const batchSize = 16

// inBatches calls work for consecutive ranges of count items, on enough goroutines to keep every worker busy. It stops
// at the first error.
func (s *Service) inBatches(ctx context.Context, count int, work func(ctx context.Context, start, end int) error) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	runners := s.workers.Size() + 1
	size := min(batchSize, count/runners+1)
	var next atomic.Int64
	var running sync.WaitGroup
	for range runners {
		running.Go(func() {
			for ctx.Err() == nil {
				start := int(next.Add(int64(size))) - size
				if start >= count {
					return
				}
				if err := work(ctx, start, min(start+size, count)); err != nil {
					fail(err)
				}
			}
		})
	}
	running.Wait()
	return context.Cause(ctx)
}
