package git

import (
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"sync"

	"code-browser/cb-git/internal/gitdir"
	"code-browser/lib/api"
	"code-browser/lib/atomicfile"
	"code-browser/lib/wire"
)

// Private keeps the directories that stand in for repositories' own settings. They say nothing about any one
// repository, so all repositories of a format share one.
type Private struct {
	// Cache is where to keep them. If it is empty or cannot be written, a temporary directory serves until Close.
	Cache string

	mu   sync.Mutex
	temp string
}

// Dir returns the directory for a format, making it if it is not intact. A cache can be cleared at any time, so ask
// before each use.
func (p *Private) Dir(format gitdir.Format) (string, error) {
	config := configFor(format)
	digest := fnv.New64a()
	digest.Write([]byte(config))
	// Builds that differ in their config can then share a cache.
	name := fmt.Sprintf("%s-%s-%016x", format.Objects, format.Refs, digest.Sum64())

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.temp == "" {
		if dir := filepath.Join(p.Cache, "git-settings", name); p.Cache != "" && furnish(dir, config) == nil {
			return dir, nil
		}
	}
	// A temporary directory that has been swept away is never made again by name: someone else might get there first.
	if _, err := os.Stat(p.temp); err != nil {
		if p.temp, err = os.MkdirTemp("", "cb-git-"); err != nil {
			return "", nowhereToWrite(err)
		}
	}
	dir, err := filepath.Abs(filepath.Join(p.temp, name))
	if err = errors.Join(err, furnish(dir, config)); err != nil {
		return "", nowhereToWrite(err)
	}
	return dir, nil
}

// Close removes the temporary directory, if one was needed.
func (p *Private) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = os.RemoveAll(p.temp)
}

func nowhereToWrite(err error) error {
	return wire.Errorf(wire.Unavailable, "cb-git needs a directory of its own: %v; set CB_HOME or TMPDIR to one that you can write", err)
}

// configFor turns off the indexes that git trusts over the objects themselves: a forged commit-graph can give a commit
// any tree and any parents.
func configFor(format gitdir.Format) string {
	config := fmt.Sprintf(`[core]
	repositoryFormatVersion = 1
	commitGraph = false
	multiPackIndex = false
	warnAmbiguousRefs = false
	bigFileThreshold = %d
[extensions]
	objectFormat = %s
`, api.MaxBlob, format.Objects)
	if format.Refs != "files" { // a git that knows no other storage refuses the key
		config += "\trefStorage = " + format.Refs + "\n"
	}
	return config
}

// furnish makes dir what git expects of a common directory and of a working tree. Other processes may be at it too.
func furnish(dir, config string) error {
	if err := os.MkdirAll(filepath.Join(dir, "refs"), 0o700); err != nil {
		return err
	}
	// If the working tree had no .gitmodules, git would read the one in HEAD, which can tell it to ignore a submodule.
	return errors.Join(ensureFile(dir, ".gitmodules", ""), ensureFile(dir, "config", config))
}

func ensureFile(dir, name, content string) error {
	path := filepath.Join(dir, name)
	if present, err := os.ReadFile(path); err == nil && string(present) == content {
		return nil
	}
	return atomicfile.Write(path, []byte(content))
}
