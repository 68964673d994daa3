package review

import (
	"context"
	"slices"
	"time"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/source"
	"code-browser/lib/api"
)

const (
	resumeJob     = within + "resume"
	saveResumeJob = within + "save-resume"
	// resumeInterval is the least time between two records of where the window is.
	resumeInterval = 2 * time.Second
)

// resuming is where the window is, and what the store knows of that.
type resuming struct {
	position api.Resume
	unsaved  bool
}

// resume goes back to where the review was left, unless the user has gone somewhere first.
func (d *Desk) resume() {
	if !d.space.Untouched() || d.subject.Part.Kind != "" {
		return
	}
	client, subject := d.quiet, d.subject
	effect.Run(d.run, effect.Job{Key: resumeJob},
		func(ctx context.Context) (api.Resume, error) { return api.StoreResume.Call(ctx, client, subject) },
		func(left api.Resume, err error) {
			if err != nil || len(left.Tabs) == 0 || !d.space.Untouched() {
				return // the watch reports a store that cannot be read
			}
			places := make([]intent.Place, len(left.Tabs))
			for i, tab := range left.Tabs {
				places[i] = intent.Place{Path: tab.Path, Side: doc.SideOf(tab.Side), Line: tab.Line, Column: tab.Column}
			}
			d.space.Restore(places, left.Current)
		})
}

// trackResume notes where the window is, and records that now and then once there is a review.
func (d *Desk) trackResume() {
	tabs, current := d.space.Tabs()
	now := api.Resume{Current: min(current, api.MaxTabs-1)}
	for _, tab := range tabs[:min(len(tabs), api.MaxTabs)] {
		place := tab.Place()
		// A dependency will be gone next time, and a part's lines are not the whole change's.
		if place.Path == "" || source.IsDependency(place.Path) || d.subject.Part.Kind != "" {
			return
		}
		now.Tabs = append(now.Tabs, api.Tab{Path: place.Path, Side: place.Side.Name(), Line: place.Line, Column: place.Column})
	}
	if now.Current != d.position.Current || !slices.Equal(now.Tabs, d.position.Tabs) {
		d.position, d.unsaved = now, true
	}
	if !d.space.Untouched() {
		d.run.Cancel(resumeJob)
	}
	if d.unsaved && d.started() && !d.run.Running(saveResumeJob) && !d.run.Running(resumeJob) {
		effect.Run(d.run, effect.Job{Key: saveResumeJob}, effect.After(resumeInterval), func(struct{}, error) { d.saveResume() })
	}
}

// started reports whether the subject has a review, or is about to.
func (d *Desk) started() bool {
	return len(d.queue) > 0 || d.state != nil && (d.state.Draft != nil || len(d.state.Submitted) > 0)
}

func (d *Desk) saveResume() {
	if d.unsaved && d.started() && !d.run.Running(resumeJob) {
		d.unsaved = false
		// A position is not worth a message, or starting a supervisor for.
		saveQuietly(d, d.quiet, api.StoreSaveResume, api.ResumeParams{Subject: d.subject, Resume: d.position}, func(error) {})
	}
}
