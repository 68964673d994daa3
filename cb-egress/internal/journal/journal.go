// Package journal writes the proxy's events as JSON lines, and passes them to those who watch.
package journal

import (
	"bufio"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

const (
	// flushAfter is how long a line may wait for others to share its write.
	flushAfter = 10 * time.Millisecond
	// kept is how many events a new watcher is told of.
	kept = 256
	// maxBehind is how many events may wait for one watcher.
	maxBehind = 4096
)

// A Journal is safe for concurrent use. A slow log holds the proxy up, so that no line is lost; a slow watcher does not.
type Journal struct {
	mu       sync.Mutex
	out      *bufio.Writer
	flush    *time.Timer
	latest   [kept]api.EgressEvent
	count    int
	written  int                             // how many of count have been given to out
	watchers map[chan api.EgressEvent]string // to the client that each asked for
}

// New returns a journal that writes to w. It calls failed if it cannot.
func New(w io.Writer, failed func(error)) *Journal {
	j := &Journal{out: bufio.NewWriterSize(w, 64<<10), watchers: map[chan api.EgressEvent]string{}}
	j.flush = time.AfterFunc(flushAfter, func() {
		if err := j.Flush(); err != nil {
			failed(err)
		}
	})
	return j
}

// Record adds an event.
func (j *Journal) Record(event api.EgressEvent) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.count == j.written {
		j.flush.Reset(flushAfter)
	} else if j.count-j.written == kept {
		j.encode()
	}
	j.latest[j.count%kept] = event
	j.count++
	for events, client := range j.watchers {
		if client != "" && client != event.Client {
			continue
		}
		select {
		case events <- event:
		default:
			close(events)
			delete(j.watchers, events)
		}
	}
}

// Flush writes the lines that are waiting.
func (j *Journal) Flush() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.encode()
	return j.out.Flush()
}

// encode catches the log up. Doing so in batches keeps encoding/json off the small stacks of tunnels.
func (j *Journal) encode() {
	for ; j.written < j.count; j.written++ {
		_ = cli.WriteJSON(j.out, &j.latest[j.written%kept]) // a failure is kept for Flush
	}
}

// Latest returns the events that Watch would start with.
func (j *Journal) Latest(client string) []api.EgressEvent {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.keptOf(client)
}

func (j *Journal) keptOf(client string) []api.EgressEvent {
	oldest := j.count % kept
	return slices.DeleteFunc(slices.Concat(j.latest[oldest:], j.latest[:oldest]), func(event api.EgressEvent) bool {
		return event.Kind == "" || client != "" && client != event.Client
	})
}

// Watch passes send the latest events and then each new one, until ctx ends. With no client, it takes everyone's.
func (j *Journal) Watch(ctx context.Context, client string, send func(api.EgressEvent) error) error {
	events := make(chan api.EgressEvent, maxBehind)
	j.mu.Lock()
	for _, event := range j.keptOf(client) {
		events <- event
	}
	j.watchers[events] = client
	j.mu.Unlock()
	defer func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		delete(j.watchers, events)
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case event, ok := <-events:
			if !ok {
				return wire.Errorf(wire.Limit, "the watcher fell %d events behind; watch again, and read faster", maxBehind)
			}
			if err := send(event); err != nil {
				return err
			}
		}
	}
}
