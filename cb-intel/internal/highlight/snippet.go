package highlight

import (
	"context"

	"code-browser/cb-intel/internal/language"
	"code-browser/lib/api"
)

// Snippet returns the spans of each line of fenced code, given what follows the fence. It returns nil if that names no
// language.
func (h *Highlighter) Snippet(ctx context.Context, info, code string) [][]api.Span {
	lang := language.ForFence(info)
	if lang == nil || code == "" || !h.guessing.take(ctx) {
		return nil
	}
	defer h.guessing.pass()
	f := newFile(lang, "", code)
	return h.guess(ctx, f, 1, f.lines.Len()+1)
}
