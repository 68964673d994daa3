package survey

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
	"code-browser/lib/atomicfile"
)

// shelfBudget bounds the bytes of the indexes on disk.
const shelfBudget = 2 << 30

// A shelf has a folder for each commit of each repository. The location is part of its name, since an index is the word
// of that repository's code.
type shelf struct {
	dir    string
	budget int64
}

// The files of a project, by their endings.
const (
	indexFile   = ".xref"
	summaryFile = ".json"
	logFile     = ".log"
)

// A summary says what an index holds, so that listing projects need not load any.
type summary struct {
	Documents int    `json:"documents"`
	Detail    string `json:"detail,omitempty"`
	api.Workplace
}

func digest(s string) string {
	sum := sha256.Sum256([]byte(s))
	return hex.EncodeToString(sum[:12])
}

func (c *Commit) folder() string {
	return filepath.Join(c.library.shelf.dir, digest(string(c.Repo))+"-"+c.Rev)
}

func (c *Commit) file(p *project.Project, ending string) string {
	return filepath.Join(c.folder(), digest(p.ID)+ending)
}

// State says whether a project has an index.
func (c *Commit) State(p *project.Project) api.ProjectState {
	state := api.ProjectState{Project: p.Project, Phase: api.PhaseIdle}
	var s summary
	if _, err := os.Stat(c.file(p, indexFile)); err != nil {
		return state
	}
	if stored, err := os.ReadFile(c.file(p, summaryFile)); err == nil && json.Unmarshal(stored, &s) == nil {
		state.Phase, state.Documents, state.Detail, state.Workplace = api.PhaseReady, s.Documents, s.Detail, s.Workplace
	}
	return state
}

// Keep stores a project's index, with where it was made and a note of what it may lack. Later lookups use it.
func (c *Commit) Keep(p *project.Project, x *xref.Index, made api.Workplace, detail string) error {
	err := replace(c.file(p, indexFile), x.Write)
	if err == nil {
		err = replace(c.file(p, summaryFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(summary{x.Documents(), detail, made}) })
	}
	if err != nil {
		return fmt.Errorf("cannot store the index: %w", err)
	}
	c.library.shelf.trim(c.folder())
	// The library may have dropped this commit and read it again while the indexer ran.
	current, _ := c.library.kept.Use(c.RevParams)
	for _, held := range []*Commit{c, cmp.Or(current, c)} {
		held.mu.Lock()
		delete(held.atlases, p.Ecosystem)
		held.mu.Unlock()
	}
	return nil
}

// KeepLog stores what a project's tools printed, if it can.
func (c *Commit) KeepLog(p *project.Project, log string) {
	_ = replace(c.file(p, logFile), func(w io.Writer) error {
		_, err := io.WriteString(w, log)
		return err
	})
}

// Log returns what KeepLog stored, or "".
func (c *Commit) Log(p *project.Project) string {
	log, _ := os.ReadFile(c.file(p, logFile))
	return string(log)
}

// load returns nil if a project has no index. One that is damaged is removed, so that it will be made again.
func (c *Commit) load(p *project.Project) (*xref.Index, error) {
	file, err := os.Open(c.file(p, indexFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	x, err := xref.Load(file, info.Size())
	if err != nil {
		_ = os.Remove(file.Name())
	}
	_ = os.Chtimes(c.folder(), time.Time{}, time.Now())
	return x, err
}

func replace(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(path, func(draft *os.File) error { return write(draft) })
}

// trim removes the folders that were used longest ago, but never the one in use.
func (s shelf) trim(inUse string) {
	var folders []fs.FileInfo
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			folders = append(folders, info)
		}
	}
	slices.SortFunc(folders, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	room := s.budget
	for _, folder := range folders {
		dir := filepath.Join(s.dir, folder.Name())
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if info, err := file.Info(); err == nil {
				room -= info.Size()
			}
		}
		if room < 0 && dir != inUse {
			_ = os.RemoveAll(dir)
		}
	}
}
