package structure

import (
	"context"
	"errors"
	"sync"
	"time"

	"code-browser/cb-intel/internal/filecache"
	"code-browser/cb-intel/internal/grammar"
	"code-browser/cb-intel/internal/outline"
	"code-browser/cb-intel/internal/worker"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/codec"
	"code-browser/lib/wire"
)

// A source is a blob under a name. One with no blob is a side that does not exist, or is no regular file.
type source struct {
	path api.Path
	blob string
}

func sourceOf(path api.Path, mode api.Mode, blob string) source {
	if mode != api.ModeFile && mode != api.ModeExecutable {
		blob = ""
	}
	return source{path, blob}
}

// A content is a blob's bytes, or a notice of why they were not read.
type content struct {
	bytes  []byte
	notice string
}

const (
	noticeTooLarge = "the file is over the limit of 2 MiB for parsing"
	noticeMissing  = "the repository lacks the file's content; fetch it"
)

// fetch reads blobs with one call.
func (s *Service) fetch(ctx context.Context, repo api.Path, sources []source) ([]content, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	params := api.BlobsParams{Repo: repo, MaxSize: api.MaxParsed}
	for _, source := range sources {
		params.Blobs = append(params.Blobs, source.blob)
	}
	const usualSize = 8 << 10
	rest, result, err := api.GitBlobs.Collect(ctx, s.git, params, usualSize*len(sources))
	if err != nil {
		return nil, err
	}
	contents := make([]content, len(sources))
	for i, size := range result.Sizes {
		switch {
		case size < 0:
			contents[i].notice = noticeMissing
		case size > api.MaxParsed:
			contents[i].notice = noticeTooLarge
		default:
			contents[i].bytes, rest = rest[:size], rest[size:]
		}
	}
	return contents, nil
}

// A parsed is what is known of a source. File is nil unless it has a language and no notice.
type parsed struct {
	language, notice string
	*outline.File
}

// load returns the structure of each source, from the cache where it can.
func (s *Service) load(ctx context.Context, repo api.Path, sources []source) ([]parsed, error) {
	results := make([]parsed, len(sources))
	var missed []source
	var places []int
	for i, source := range sources {
		var known bool
		if results[i], known = s.recall(repo, source); !known {
			missed, places = append(missed, source), append(places, i)
		}
	}
	contents, err := s.fetch(ctx, repo, missed)
	turn := s.workers.Turn()
	defer turn.End()
	for i := 0; i < len(contents) && err == nil; i++ {
		// The two sides of a file go to one worker, which can then parse just what differs.
		edited := i > 0 && missed[i].path == missed[i-1].path
		if !edited {
			turn.End()
		}
		results[places[i]], err = s.parse(ctx, turn, keyOf(repo, missed[i]), missed[i].path, contents[i], edited)
	}
	return results, err
}

func languageName(l *grammar.Language) string {
	if l == nil {
		return ""
	}
	return l.Name
}

// keyOf includes the repository, since nothing checks that an object is what its id says.
func keyOf(repo api.Path, source source) filecache.Key {
	return filecache.NewKey(build.ID, string(repo), source.blob, languageName(grammar.ForName(string(source.path))))
}

// recall answers for a source without reading it, if it can.
func (s *Service) recall(repo api.Path, source source) (parsed, bool) {
	if path := string(source.path); source.blob == "" || !grammar.MayBeScript(path) && grammar.ForName(path) == nil {
		return parsed{}, true
	}
	key, file := keyOf(repo, source), new(outline.File)
	if entry, ok := s.cache.Get(key); ok && codec.Decode(entry, file) == nil {
		return parsed{language: file.Language, File: file}, true
	}
	return s.failures.get(key)
}

// languageOf looks no further into a blob than a #! line can reach.
func languageOf(path api.Path, blob []byte) *grammar.Language {
	return grammar.For(string(path), string(blob[:min(len(blob), grammar.MaxShebang)]))
}

func (s *Service) parse(ctx context.Context, turn *worker.Turn, key filecache.Key, path api.Path, c content, edited bool) (parsed, error) {
	result := parsed{language: languageName(languageOf(path, c.bytes))}
	if result.language == "" {
		return result, nil
	}
	if result.notice = c.notice; result.notice != "" {
		return result, nil
	}
	file := new(outline.File)
	encoded, err := turn.Do(ctx, worker.Job{Task: worker.TaskFile, Language: result.language, Blob: c.bytes, Edited: edited}, file)
	if result.notice, err = explain(err); result.notice != "" {
		s.failures.put(key, result)
	} else if err == nil {
		s.cache.Put(key, encoded)
		result.File = file
	}
	return result, err
}

// explain turns what went wrong with one file into a notice. Any other error is the whole call's.
func explain(err error) (notice string, _ error) {
	if failure, ok := errors.AsType[worker.Failure](err); ok {
		return string(failure), nil
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		err = wire.Errorf(wire.Unavailable, "%v", err)
	}
	return "", err
}

// failures remembers the files that a worker failed on, for a while: the cause may have been a busy machine.
type failures struct {
	mu    sync.Mutex
	known map[filecache.Key]parsed
	since time.Time
}

const (
	maxFailures  = 1024
	forgiveAfter = 5 * time.Minute
)

func (f *failures) get(key filecache.Key) (parsed, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	result, ok := f.known[key]
	return result, ok && time.Since(f.since) < forgiveAfter
}

func (f *failures) put(key filecache.Key, result parsed) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.known) == maxFailures || time.Since(f.since) >= forgiveAfter {
		f.known, f.since = map[filecache.Key]parsed{}, time.Now()
	}
	f.known[key] = result
}
