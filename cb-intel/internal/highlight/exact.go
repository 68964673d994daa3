package highlight

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"code-browser/cb-intel/internal/language"
	"code-browser/lib/api"
	"code-browser/lib/text"
)

// timeSlice is how long a lexer runs between looks at whether anybody still wants its work.
const timeSlice = 5 * time.Millisecond

var (
	errSlow  = errors.New("the lexer is too slow on this text")
	errStuck = errors.New("the lexer is stuck on this text")
)

// A file is a blob in one language, with its exact pass.
type file struct {
	language *language.Language // nil if there is nothing to colour
	lines    text.Lines
	stuck    atomic.Bool // the lexer hung on it once, and is not given it again

	path     api.Path
	offering turn        // held while the parser has it
	offered  atomic.Bool // the parser has had its say, and the exact pass may start

	// These belong to whoever has the turn to advance.
	scanner *scanner
	spent   time.Duration

	mu    sync.Mutex
	rows  [][]api.Span // the exact colours so far, from the first line
	final bool         // there will be no more
}

func newFile(lang *language.Language, path api.Path, content string) *file {
	return &file{
		language: lang, lines: text.Split(content), path: path, offering: newTurn(),
		final: len(content) > maxExact || lang.Eager && len(content) > maxEager,
	}
}

func (f *file) progress() (rows [][]api.Span, final bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.rows, f.final
}

// behind returns how many bytes the exact pass has still to read before a line.
func (f *file) behind(line int) int {
	rows, _ := f.progress()
	return f.lines.Offset(line) - f.lines.Offset(len(rows)+1)
}

// offer gives a file to the parser, once. Its colours, if it has any, are the exact ones.
func (h *Highlighter) offer(ctx context.Context, f *file) {
	if f.offered.Load() || !f.offering.take(ctx) {
		return
	}
	defer f.offering.pass()
	if f.offered.Load() {
		return
	}
	// Scrolling cancels calls all the time, and the next one would want the same work done.
	if rows := h.parse(context.WithoutCancel(ctx), f.path, f.lines); rows != nil {
		for i := range rows {
			if len(f.lines.Range(i+1, i+2)) > MaxLine {
				rows[i] = nil
			}
		}
		f.mu.Lock()
		f.rows, f.final = rows, true
		f.mu.Unlock()
	}
	f.offered.Store(true)
}

// exact returns the exact colours of the lines from first up to end, advancing the pass as far as that takes. It
// returns nil if the pass will never get there, or ctx ends.
func (h *Highlighter) exact(ctx context.Context, f *file, first, end int) [][]api.Span {
	for f.offered.Load() {
		rows, final := f.progress()
		if len(rows) >= end-1 {
			return rows[first-1 : end-1]
		}
		if final || ctx.Err() != nil || !h.advancing.take(ctx) {
			return nil
		}
		h.advance(f, end-1)
		h.advancing.pass()
	}
	return nil
}

// advance runs the exact pass for one slice of time, or until it has finished a line.
func (h *Highlighter) advance(f *file, line int) {
	rows, final := f.progress()
	if final || len(rows) >= line {
		return
	}
	if f.scanner == nil {
		f.scanner = &scanner{language: f.language, rest: lexable(f.lines, 1, f.lines.Len()+1)}
	}
	start := time.Now()
	more, err := h.scan(f, f.scanner, line-len(rows))
	f.spent += time.Since(start)
	rows = append(rows, more...)
	allowed := h.limits.headStart + h.limits.perByte*time.Duration(f.lines.Offset(len(rows)+1))
	if err == nil && f.spent > min(allowed, h.limits.exact) {
		err = errSlow
	}
	if err != nil {
		slog.Warn("exact colours given up", "language", f.language.Name, "line", len(rows)+1, "cause", err)
	}
	if final = err != nil || len(rows) == f.lines.Len(); final {
		f.scanner = nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rows, f.final = rows, final
}

// scan runs a scanner for one slice of time. Chroma cannot be interrupted within a token, so it runs on a goroutine
// that can be left behind.
func (h *Highlighter) scan(f *file, s *scanner, wanted int) ([][]api.Span, error) {
	if f.stuck.Load() {
		return nil, errStuck
	}
	var rows [][]api.Span
	done := make(chan error, 1)
	go func() {
		defer time.AfterFunc(2*h.limits.stuck, func() { h.runaway(f.language.Name) }).Stop()
		var err error
		rows, err = s.scan(wanted, timeSlice)
		done <- err
	}()
	select {
	case err := <-done:
		return rows, err
	case <-time.After(h.limits.stuck):
		f.stuck.Store(true)
		return nil, errStuck
	}
}
