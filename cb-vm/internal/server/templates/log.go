package templates

import (
	"context"
	"sync"
	"unicode/utf8"

	"code-browser/cb-vm/internal/server/state"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/rest"
)

// A journal keeps the end of what a build prints, for readers who follow it.
type journal struct {
	mu    sync.Mutex
	text  *tail.Buffer
	grown chan struct{}
}

func newJournal() *journal {
	return &journal{text: tail.New(rest.MaxOutput), grown: make(chan struct{})}
}

func (j *journal) Write(p []byte) (int, error) {
	defer j.wake()
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) wake() {
	j.mu.Lock()
	defer j.mu.Unlock()
	close(j.grown)
	j.grown = make(chan struct{})
}

// read returns what is kept, the count of all that was written, and a channel that is closed when there is news.
func (j *journal) read() (kept []byte, total int64, grown <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Bytes(), j.text.Total(), j.grown
}

// Log returns what a template's last build has printed from an offset on. Until ctx ends, it waits for there to be any.
func (c *Catalogue) Log(ctx context.Context, owner state.Owner, name string, offset int64) (rest.TemplateLog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for {
		e, err := c.find(owner, name)
		if err != nil {
			return rest.TemplateLog{}, err
		}
		if e.build == nil {
			kept, err := c.fleet.Store.TemplateLog(owner, name)
			return part(kept, e.LogBytes, offset, true), err
		}
		kept, total, grown := e.build.log.read()
		if found := part(kept, total, offset, false); found.Text != "" || ctx.Err() != nil {
			return found, nil
		}
		c.pause(ctx, grown)
	}
}

// part cuts a log of which only the end is kept. Unless that is done, a character that is still arriving is held back.
func part(kept []byte, total, offset int64, done bool) rest.TemplateLog {
	text := kept[max(0, len(kept)-int(max(0, total-offset))):]
	for n := 1; !done && n < utf8.UTFMax && n <= len(text); n++ {
		if end := text[len(text)-n:]; utf8.RuneStart(end[0]) && !utf8.FullRune(end) {
			text, total = text[:len(text)-n], total-int64(n)
			break
		}
	}
	return rest.TemplateLog{Text: string(text), Next: total, Done: done}
}
