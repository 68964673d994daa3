// Package highlight colours any range of a blob at once, with a lexer that can only read slowly from the start.
//
// Each blob has one exact pass, which all calls share and which runs only as far as some call is waiting for. Lines far
// ahead of it are first guessed, by lexing from a likely point shortly before them. Where a parser can read the
// blob, its colours take the place of the exact pass.
package highlight

import (
	"context"
	"slices"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/text"
	"code-browser/lib/wire"
)

// Limits in bytes.
const (
	// MaxSize is the largest blob that is coloured.
	MaxSize = 32 << 20
	// MaxLine is the longest line that is coloured. The lines around a longer one are coloured as if it were empty.
	MaxLine = 8 << 10
	// maxExact is the largest text that gets an exact pass, which holds five times its size. Larger ones keep their guesses.
	maxExact = 6 << 20
	// maxEager is the same for a lexer that cannot be paused, and also bounds the text of one of its guesses.
	maxEager = 64 << 10
	// near is how far behind the exact pass may be for catching up to cost no more than a guess.
	near = 16 << 10
	// heavy is the size of a block that is guessed even so, since a guess is cut short in time and the pass is not.
	heavy = 64 << 10
	// maxPrompt is the largest text whose parser is waited for without a guess first.
	maxPrompt = 128 << 10
)

// blockLines is the most lines in one item.
const blockLines = 256

// timeLimits bound the lexing that a file can cause.
type timeLimits struct {
	guess time.Duration // for one guess; the lines that it has not reached stay plain
	exact time.Duration // for a whole exact pass
	// An exact pass is also given up as soon as it has taken longer than headStart and perByte for each byte read.
	headStart, perByte time.Duration
	// stuck is how long a call waits for one token, and then how much longer the lexer has before it counts as a runaway.
	stuck time.Duration
}

var defaultLimits = timeLimits{
	guess: time.Second, exact: time.Minute, headStart: 2 * time.Second, perByte: 50 * time.Microsecond, stuck: 5 * time.Second,
}

// A Fetch returns a blob's bytes. For one over MaxSize it fails with wire.Limit.
type Fetch func(context.Context, api.BlobParams) ([]byte, error)

// A Parse returns the spans of every line of a file, or nil if it has none to offer.
type Parse func(context.Context, api.Path, text.Lines) [][]api.Span

// A Highlighter answers api.IntelHighlight. It is safe for concurrent use.
type Highlighter struct {
	cache   *cache
	parse   Parse
	limits  timeLimits
	runaway func(language string)
	// One guess and one exact pass run at a time. Chroma gives up on a pattern by the clock, so lexers that crowded
	// each other out would get colours wrong.
	guessing, advancing turn
}

// A turn is a lock whose waiters are served in order, and can be cancelled.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

// take reports false if ctx ends first.
func (t turn) take(ctx context.Context) bool {
	select {
	case t <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (t turn) pass() { <-t }

// New returns a Highlighter. It calls runaway if a lexer loops for ever, which only the end of the process can stop.
func New(fetch Fetch, parse Parse, runaway func(language string)) *Highlighter {
	return &Highlighter{
		cache: newCache(fetch), parse: parse, limits: defaultLimits, runaway: runaway, guessing: newTurn(), advancing: newTurn(),
	}
}

// Highlight sends the colours of the lines that params ask for, as far as the blob has them.
func (h *Highlighter) Highlight(
	ctx context.Context, params api.HighlightParams, send func(api.Highlight) error,
) (result api.HighlightResult, err error) {
	if params.Line < 0 || params.EndLine != 0 && params.EndLine < max(params.Line, 1) {
		return result, wire.Errorf(wire.Invalid, "lines %d to %d are no range; count from 1", params.Line, params.EndLine)
	}
	f, release, err := h.cache.open(ctx, params.BlobParams, params.Path)
	if err != nil {
		return result, err
	}
	defer release()
	if f.language == nil {
		return result, nil
	}
	last := f.lines.Len()
	if params.EndLine != 0 {
		last = min(last, params.EndLine)
	}
	return api.HighlightResult{Language: f.language.Name}, h.colour(ctx, f, max(params.Line, 1), last+1, send)
}

// colour answers for every line from first up to end as soon as it can, and then corrects what it had to guess.
func (h *Highlighter) colour(ctx context.Context, f *file, first, end int, send func(api.Highlight) error) error {
	if len(f.lines.String()) <= maxPrompt {
		h.offer(ctx, f)
	}
	var guesses []api.Highlight
	for ; first < end; first += blockLines {
		block, stop := api.Highlight{Line: first}, min(first+blockLines, end)
		if f.offered.Load() && f.behind(first) <= near && f.behind(stop) <= near+heavy {
			block.Lines = h.exact(ctx, f, first, stop)
		}
		if block.Lines == nil && h.guessing.take(ctx) {
			block.Lines = h.guess(ctx, f, first, stop)
			h.guessing.pass()
			guesses = append(guesses, block)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := send(block); err != nil {
			return err
		}
	}
	h.offer(ctx, f)
	for _, guess := range guesses {
		rows := h.exact(ctx, f, guess.Line, guess.Line+len(guess.Lines))
		if rows == nil {
			break
		}
		if !slices.EqualFunc(rows, guess.Lines, slices.Equal) {
			if err := send(api.Highlight{Line: guess.Line, Lines: rows}); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}
