package review

import (
	"context"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
)

const sinceJob = within + "since"

// returning is what is known about the change since the user's last review.
type returning struct {
	weighed api.Round
	since   *workspace.Since // nil until it has been worked out
	// compared holds the threads that show their before and after.
	compared map[string]bool
}

// weighSince works out how much is left to read, so that the banner can say.
func (d *Desk) weighSince() {
	last := d.state.LastRound
	if last == nil || last.Head == d.weighed.Head && last.Review == d.weighed.Review || d.subject.Part.Kind != "" {
		return
	}
	d.weighed, d.since = *last, nil
	client, subject := d.quiet, d.subject
	effect.Run(d.run, effect.Job{Key: sinceJob},
		func(ctx context.Context) (workspace.Since, error) { return workspace.ReadSince(ctx, client, subject) },
		func(since workspace.Since, err error) {
			if err == nil { // otherwise the offer stands without a count, and taking it up says what is wrong
				d.since = &since
			}
		})
}

func (d *Desk) sinceBanner() Banner {
	switch {
	case d.state == nil || d.state.LastRound == nil || d.subject.Part.Kind != "" || len(d.state.Submitted) > 0:
		return Banner{}
	case d.since == nil:
		return Banner{Text: "There is a new head since " + workspace.Since{Round: *d.state.LastRound}.Name() + ".", Command: command.Since, Action: "shows what is new"}
	case d.since.Files == 0:
		return Banner{Text: "The author has changed no file since " + d.since.Name() + "."}
	}
	return Banner{Text: phrase.Count(d.since.Files, "file") + " to read since " + d.since.Name() + ".", Command: command.Since, Action: "shows only that"}
}

// moveNews says how the head has moved.
func (d *Desk) moveNews() string {
	if _, uncommitted := d.moved.Head.Uncommitted(); uncommitted {
		return "The working tree has changed."
	} else if d.moved.Browsing() && !d.subject.Browsing() && d.space.Following().Uncommitted {
		return "Nothing is uncommitted any more."
	}
	return d.moved.Head.Label + " has moved to " + gitid.Short(d.moved.Head.Commit) + "."
}

// BeforeAndAfter shows what the lines of an earlier round's thread have become, or hides that again.
func (d *Desk) BeforeAndAfter(stop string) {
	switch at, ok := d.thread(stop); {
	case !ok:
	case at.Earlier == nil:
		d.space.Say("This thread is of this round")
	case !at.Earlier.Changed:
		d.space.Say("Nothing has changed there")
	case !at.Comparable():
		d.space.Say("This thread is on the whole file. " + d.space.Keys.Key(command.Rounds) + " compares the rounds")
	default:
		if d.compared == nil {
			d.compared = map[string]bool{}
		}
		d.compared[at.ID], d.expanded[at.ID] = !d.compared[at.ID], true
		d.rebuild()
	}
}

// Carried returns the head at which a file was viewed, if it counts as viewed because only upstream has changed it.
func (d *Desk) Carried(path api.Path) string {
	if d.state != nil && d.marks[path].Viewed {
		for _, file := range d.state.Carried {
			if file.Path == path {
				return file.From
			}
		}
	}
	return ""
}
