package survey

import (
	"context"
	"strings"
	"sync"

	"code-browser/cb-intel/internal/position"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

const (
	// MaxText is the size in bytes of the largest file in which an index or a language server is consulted.
	MaxText = 8 << 20
	// textBudget bounds the bytes of the files that are held in memory.
	textBudget = 32 << 20
)

// A Text is a file's lines. The zero value stands for one that could not be read.
type Text struct {
	text.Lines
	marked bool // the file starts with a byte order mark, which tools that count bytes do count
}

// NewText decodes a file.
func NewText(blob []byte) Text {
	decoded, encoding := text.Decode(blob)
	return Text{text.Split(decoded), encoding == text.UTF8BOM}
}

// Row returns a line without its ending, or "" if there is no such line.
func (t Text) Row(n int) (line string) {
	if n >= 1 && n <= t.Len() {
		line, _ = t.Line(n)
	}
	return line
}

func (t Text) lead(line int, unit xref.Unit) int {
	if t.marked && line == 1 && unit == xref.UTF8 {
		return len("\uFEFF")
	}
	return 0
}

// Units returns how far along a line a column is.
func (t Text) Units(line, column int, unit xref.Unit) int {
	return t.lead(line, unit) + unit.Offset(t.Row(line), column)
}

// Column undoes Units.
func (t Text) Column(line, units int, unit xref.Unit) int {
	return unit.Column(t.Row(line), units-t.lead(line, unit))
}

// texts holds the files that were read lately, in two generations.
type texts struct {
	mu         sync.Mutex
	young, old map[api.BlobParams]Text
	size       int
}

func (c *texts) get(key api.BlobParams) (Text, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, ok := c.young[key]
	if !ok {
		t, ok = c.old[key]
	}
	return t, ok
}

func (c *texts) put(key api.BlobParams, t Text) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.size += len(t.String()); c.young == nil || c.size > textBudget/2 {
		c.old, c.young, c.size = c.young, map[api.BlobParams]Text{}, len(t.String())
	}
	c.young[key] = t
}

// Texts reads some files from git. One that is too large, or no file of the commit, is left empty.
func (c *Commit) Texts(ctx context.Context, paths ...string) (map[string]Text, error) {
	found, cache := make(map[string]Text, 1), &c.library.texts
	var missed []string
	for _, path := range paths {
		if _, seen := found[path]; !seen && c.Has(path) {
			var ok bool
			if found[path], ok = cache.get(api.BlobParams{Repo: c.Repo, Blob: c.blobs[path]}); !ok {
				missed = append(missed, path)
			}
		}
	}
	return found, c.eachBlob(ctx, missed, MaxText, func(path string, blob []byte) {
		found[path] = NewText(blob)
		cache.put(api.BlobParams{Repo: c.Repo, Blob: c.blobs[path]}, found[path])
	})
}

// words returns the distinct names in a file, and any other runs of the same characters.
func words(blob []byte) map[string]bool {
	found := map[string]bool{}
	for word := range strings.FieldsFuncSeq(string(blob), func(r rune) bool { return !position.InWord(r, nil) && r != '$' }) {
		found[word] = true
	}
	return found
}
