// Package survey keeps what is known of a commit with no sandbox running: its files, its projects and their indexes.
package survey

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/recent"
	"code-browser/lib/api"
	"code-browser/lib/images"
	"code-browser/lib/settings"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// keptCommits is how many commits are held in memory: the two sides of two changes.
const keptCommits = 4

// A Library is safe for concurrent use.
type Library struct {
	git    *wire.Client
	config string
	shelf  shelf
	texts  texts
	kept   recent.List[api.RevParams, *Commit]
}

// New returns a library that keeps indexes in a directory, and reads the user's versions from a settings file.
func New(git *wire.Client, dir, config string) *Library {
	return &Library{git: git, config: config, shelf: shelf{dir: dir, budget: shelfBudget}, kept: recent.List[api.RevParams, *Commit]{Size: keptCommits}}
}

// A Commit is one revision of the repository at one location.
type Commit struct {
	// RevParams hold the location and the full id.
	api.RevParams
	// Notice says which manifests could not be read.
	Notice string

	library *Library
	address string
	blobs   map[string]string // of the regular files
	files   project.Files

	mu       sync.Mutex
	projects *project.Set
	atlases  map[api.Ecosystem]*Atlas
}

// Commit resolves a revision and finds its projects.
func (l *Library) Commit(ctx context.Context, rev api.RevParams) (*Commit, error) {
	if c, ok := l.kept.Use(rev); ok {
		return c, nil
	}
	subject, err := api.GitOpen.Call(ctx, l.git, api.OpenParams{Repo: rev.Repo, Head: rev.Rev, Browse: true})
	if err != nil {
		return nil, err
	}
	rev = api.RevParams{Repo: subject.Repo.Location, Rev: subject.Head.Commit}
	if c, ok := l.kept.Use(rev); ok {
		return c, nil
	}
	c := &Commit{
		RevParams: rev, library: l, address: subject.Repo.Address(),
		blobs: map[string]string{}, files: project.Files{}, atlases: map[api.Ecosystem]*Atlas{},
	}
	_, err = api.GitTree.Call(ctx, l.git, rev, func(entry api.TreeEntry) error {
		if entry.Mode == api.ModeFile || entry.Mode == api.ModeExecutable {
			c.blobs[string(entry.Path)], c.files[string(entry.Path)] = entry.Blob, ""
		}
		return nil
	})
	if err == nil {
		err = c.readManifests(ctx)
	}
	if err != nil {
		return nil, err
	}
	if broken := c.Redetect().Broken; broken != nil {
		c.Notice = strings.TrimSuffix(fmt.Sprintf("manifests that cannot be parsed: %d, the first being %s; %s", len(broken), broken[0], c.Notice), "; ")
	}
	return l.kept.Keep(rev, c), nil
}

func (c *Commit) readManifests(ctx context.Context) error {
	wanted, unread := project.Wanted(c.files)
	const room = 64 << 20 // for all of them
	read, size := 0, 0
	err := c.eachBlob(ctx, wanted, project.MaxManifest, func(path string, blob []byte) {
		if size += len(blob); size <= room {
			c.files[path], _ = text.Decode(blob)
			read++
		}
	})
	if unread += len(wanted) - read; unread > 0 {
		c.Notice = fmt.Sprintf("manifests left unread, as over %d KiB, past the first %d or %d MiB, or not fetched: %d",
			project.MaxManifest>>10, project.MaxManifests, room>>20, unread)
	}
	return err
}

// eachBlob reads some of the commit's files, less those that are over a size or missing.
func (c *Commit) eachBlob(ctx context.Context, paths []string, maxSize int64, each func(path string, blob []byte)) error {
	const batchSize, usualSize = 64, 8 << 10
	for batch := range slices.Chunk(paths, batchSize) {
		params := api.BlobsParams{Repo: c.Repo, MaxSize: maxSize}
		for _, path := range batch {
			params.Blobs = append(params.Blobs, c.blobs[path])
		}
		rest, result, err := api.GitBlobs.Collect(ctx, c.library.git, params, usualSize*len(batch))
		if err != nil {
			return err
		}
		for i, size := range result.Sizes {
			if size >= 0 && size <= maxSize {
				each(batch[i], rest[:size])
				rest = rest[size:]
			}
		}
	}
	return nil
}

// Has reports whether a path is a regular file of the commit.
func (c *Commit) Has(path string) bool { return c.blobs[path] != "" }

// Projects returns the commit's projects, with the versions that the user had chosen at the last Redetect.
func (c *Commit) Projects() *project.Set {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.projects
}

// Redetect is Projects after reading the user's settings again.
func (c *Commit) Redetect() *project.Set {
	chosen := settings.Layers{User: settings.Read(c.library.config), Location: c.address}.Resolve()
	projects := project.Detect(c.files, chosen.Versions)
	for _, p := range projects.Projects {
		p.Image = images.For(chosen.Sandbox, p.Ecosystem, p.Version)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.projects = projects
	return projects
}
