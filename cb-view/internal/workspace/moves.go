package workspace

import (
	"context"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
)

const movesJob = within + "moves"

// moving is what is known of the code that the subject moves.
type moving struct {
	movesAsked bool
	moves      []api.Move
}

// findMoves starts once the listing is out of the way. If it fails, moved lines are only shown as added and removed.
func (w *Workspace) findMoves() {
	if w.movesAsked || w.stage != complete || len(w.changes) == 0 {
		return
	}
	w.movesAsked = true
	client, params := w.client, w.Subject.Range()
	effect.Run(w.run, effect.Job{Key: movesJob},
		func(ctx context.Context) ([]api.Move, error) {
			moves, _, err := api.GitMoves.Collect(ctx, client, params)
			return moves, err
		},
		func(moves []api.Move, _ error) {
			w.moves = moves
			for _, tab := range w.tabs {
				if tab.book != nil {
					w.annotate(tab.book)
				}
			}
		})
}

// annotate tells a document what is known of it from the subject as a whole.
func (w *Workspace) annotate(b *book) {
	if b.how.Bytes {
		return
	}
	if b.SetMoves(w.moves); w.part.Kind != "" {
		b.FindConflicts()
	}
}

// Move returns the other end of the moved block at the cursor, at the same line of it.
func (w *Workspace) Move() (other intent.Place, ok bool) {
	tab := w.Tab()
	if tab.Pane == nil {
		return other, false
	}
	here := tab.Place()
	path, line, ok := tab.book.MoveAt(here.Side, here.Line)
	if node := w.files.Find(path); here.Side == doc.Head && (node == nil || node.Change == nil) {
		for _, c := range w.changes { // a file goes by its name at the head
			if c.OldPath == path {
				path = c.Path
			}
		}
	}
	return intent.Place{Path: path, Side: here.Side.Other(), Line: line}, ok
}

// FollowMove goes to where the moved block at the cursor came from, or went.
func (w *Workspace) FollowMove() {
	if other, ok := w.Move(); ok {
		w.Go(intent.Open{Place: other})
	} else {
		w.Say("This line has not moved")
	}
}
