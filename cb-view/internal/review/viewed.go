package review

import (
	"slices"

	"code-browser/cb-view/internal/card"
	"code-browser/cb-view/internal/changeset"
	"code-browser/cb-view/internal/intent"
	"code-browser/lib/api"
)

// A tick is a viewed mark that the store's state does not show yet. With it, the next file comes without a wait.
type tick struct {
	viewed bool
	id     string // of the write
	rev    int64  // 0 until the write is saved
}

// Marks returns what the review says about each file.
func (d *Desk) Marks() changeset.Marks { return d.marks }

// newMarks also drops the ticks that the state has caught up with.
func newMarks(state *api.ReviewState, cards []*card.Card, ticks map[api.Path]tick) changeset.Marks {
	marks := changeset.Marks{}
	for _, path := range state.Viewed {
		marks[path] = changeset.Mark{Viewed: true}
	}
	for _, path := range state.Stale {
		marks[path] = changeset.Mark{Stale: true}
	}
	for path, t := range ticks {
		if t.rev != 0 && t.rev <= state.Rev {
			delete(ticks, path)
		} else {
			marks[path] = changeset.Mark{Viewed: t.viewed}
		}
	}
	for _, c := range cards {
		if mark := marks[c.Path]; c.State != api.ThreadResolved {
			mark.Open++
			marks[c.Path] = mark
		}
	}
	return marks
}

// Coverage returns how many of the changed files are viewed. When browsing, any file counts.
func (d *Desk) Coverage() (viewed int) {
	for path, mark := range d.marks {
		if _, changed := d.space.Files().Index(path); mark.Viewed && (changed || d.subject.Browsing()) {
			viewed++
		}
	}
	return viewed
}

// ToggleViewed marks files as viewed, or takes the mark back if they all have it. It reports which.
func (d *Desk) ToggleViewed(paths ...api.Path) (viewed bool) {
	viewed = slices.ContainsFunc(paths, func(path api.Path) bool { return !d.marks[path].Viewed })
	params, ticks := api.ViewedParams{Write: d.newWrite(), Paths: paths, Viewed: viewed}, d.ticks
	for _, path := range paths {
		ticks[path] = tick{viewed: viewed, id: params.ID}
	}
	d.rebuild()
	d.enqueue(write{
		send: bind(d.client, api.StoreViewed, params),
		done: func(written api.Written, err error) {
			for _, path := range paths {
				if t := ticks[path]; t.id == params.ID && err != nil {
					delete(ticks, path)
				} else if t.id == params.ID {
					ticks[path] = tick{viewed, t.id, written.Rev}
				}
			}
			d.rebuild()
			d.report("The viewed mark", err)
		},
	})
	return viewed
}

// ViewAndGoOn marks the current file as viewed and goes to the next that is not, round to the start if need be.
// On a file that was viewed it takes the mark back and stays.
func (d *Desk) ViewAndGoOn() {
	here, files := d.space.Tab().Path, d.space.Files()
	if here == "" || !d.ToggleViewed(here) || len(files.Changed) == 0 {
		return
	}
	at, _ := files.Index(here)
	for _, node := range slices.Concat(files.Changed[at:], files.Changed[:at]) {
		if !d.marks[node.Path].Viewed {
			d.space.Go(intent.Open{Place: intent.Place{Path: node.Path}})
			return
		}
	}
	d.space.Say("Every file is viewed. " + d.space.Onward())
}
