// Package indexing is the window's side of indexes and language servers: when they start, and their card in the
// Sandbox tab.
package indexing

import (
	"context"
	"slices"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/prose"
	"code-browser/cb-view/internal/prefs"
	"code-browser/cb-view/internal/sandbox"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

const (
	// within starts the key of every job that is about the commit on the screen, and ends with it.
	within                               = "indexing/"
	listJob, indexJob, attendJob, logJob = within + "list", within + "index/", within + "attend", within + "log"
)

// A Desk belongs to the window's loop.
type Desk struct {
	run   *effect.Runner
	space *workspace.Workspace
	prefs *prefs.Prefs
	boxes *sandbox.Keeper
	target
}

// A target is everything that is forgotten when another commit comes on the screen.
type target struct {
	head     api.RevParams
	base     string // as it was when the usual plan was last asked for
	projects []api.ProjectState
	listed   bool
	// notice is why something may be missing from the list, or why indexing stopped.
	notice string
	// begun is set once indexing has been asked for. Only then do lookups start language servers.
	begun    bool
	attended api.Path
}

// New returns a desk for whatever a workspace has open. It calls nothing yet.
func New(run *effect.Runner, space *workspace.Workspace, prefs *prefs.Prefs, boxes *sandbox.Keeper) *Desk {
	return &Desk{run: run, space: space, prefs: prefs, boxes: boxes}
}

// Update follows the workspace and its sandbox. However the sandbox started, indexing begins if the user allows, but
// not during a run, whose tree it would write into.
func (d *Desk) Update() {
	if head := d.space.Head(); head != d.head {
		d.run.Cancel(within)
		d.target = target{head: head}
	}
	if !d.begun && d.prefs.Index.Auto && d.boxes.Free() {
		d.index(api.IndexParams{Automatic: true})
	}
	_, ready := d.boxes.Ready()
	if d.space.Lease = ""; ready && d.begun {
		d.space.Lease = d.boxes.Token()
		d.attend()
	}
}

// attend starts the server for the open file, once no indexer needs the machine.
func (d *Desk) attend() {
	path := d.space.Tab().Path
	if path == "" || path == d.attended || !d.listed || len(d.projects) == 0 || d.busy() > 0 || d.run.Running(indexJob) {
		return
	}
	d.attended = path
	client, params := d.space.Client, d.space.Position(intent.Place{Path: path})
	effect.Run(d.run, effect.Job{Key: attendJob},
		func(ctx context.Context) (wire.None, error) { return api.IntelAttend.Call(ctx, client, params) },
		func(wire.None, error) {}) // a failure shows in the first lookup
}

func (d *Desk) busy() (count int) {
	for _, p := range d.projects {
		if p.Phase.Busy() {
			count++
		}
	}
	return count
}

func (d *Desk) find(id string, base bool) int {
	return slices.IndexFunc(d.projects, func(p api.ProjectState) bool { return p.ID == id && p.Base == base })
}

// take notes a project's state. Each call starts with a list of what is on disk, which knows of no failure and no work.
func (d *Desk) take(state api.ProjectState, mine bool) {
	i := d.find(state.ID, state.Base)
	switch {
	case i < 0:
		d.projects = append(d.projects, state)
	case !mine && (d.projects[i].Phase.Busy() || d.projects[i].Phase == api.PhaseFailed):
		d.projects[i].Project = state.Project
	default:
		if d.projects[i].Phase.Busy() && state.Phase == api.PhaseReady {
			d.space.ReviseImpact()
		}
		d.projects[i] = state
	}
}

// List finds the projects, for the card.
func (d *Desk) List() {
	client, head := d.space.Client, d.space.Head()
	effect.Stream(d.run, effect.Job{Key: listJob},
		func(ctx context.Context, send func(api.ProjectState) error) (api.ProjectsResult, error) {
			return api.IntelProjects.Call(ctx, client, head, send)
		},
		func(state api.ProjectState) { d.take(state, false) }, d.finish)
}

func (d *Desk) finish(result api.ProjectsResult, err error) {
	if d.listed, d.notice = true, result.Notice; err != nil {
		d.notice = err.Error()
	}
}

// Start indexes at the user's request: one project afresh, or with no id those of the usual plan that have no index.
func (d *Desk) Start(id string) {
	var params api.IndexParams
	if id != "" {
		params.Projects, params.Again = []string{id}, true
	}
	head := d.head
	d.boxes.Start(func(api.Sandbox) {
		if i := d.find(id, false); head == d.head && (i < 0 || !d.projects[i].Phase.Busy()) && !d.run.Running(indexJob+id) {
			d.index(params)
		}
	})
}

func (d *Desk) index(params api.IndexParams) {
	d.begun, d.attended = true, ""
	client, key := d.space.Client, indexJob
	if params.RevParams, params.Lease = d.space.Head(), d.boxes.Token(); params.Projects != nil {
		key += params.Projects[0]
	} else if !d.space.Subject.Browsing() {
		d.base = d.space.Subject.Base.Commit
		params.Base = d.base
	}
	mine := map[string]bool{} // by label
	effect.Stream(d.run, effect.Job{Key: key},
		func(ctx context.Context, send func(api.ProjectState) error) (api.ProjectsResult, error) {
			return api.IntelIndex.Call(ctx, client, params, send)
		},
		func(state api.ProjectState) {
			mine[state.Label()] = mine[state.Label()] || state.Phase.Busy()
			d.take(state, mine[state.Label()])
		},
		func(result api.ProjectsResult, err error) {
			d.finish(result, err)
			d.settle(func(p api.ProjectState) bool { return mine[p.Label()] })
		})
}

// settle marks as idle the projects that a call has left unfinished.
func (d *Desk) settle(left func(api.ProjectState) bool) {
	for i, p := range d.projects {
		if p.Phase.Busy() && left(p) {
			d.projects[i] = api.ProjectState{Project: p.Project, Base: p.Base, Phase: api.PhaseIdle}
		}
	}
}

// Stop ends the indexing. The indexes that are ready stay.
func (d *Desk) Stop() {
	d.run.Cancel(indexJob)
	d.settle(func(api.ProjectState) bool { return true })
	d.List()
}

// ToggleAuto changes the setting for this repository.
func (d *Desk) ToggleAuto() {
	edit := settings.Edit{Key: "index.auto", Value: "true"}
	if d.prefs.Index.Auto {
		edit.Value = "false"
	}
	d.prefs.Write(settings.UserRepo, edit, func(err error) {
		if err != nil {
			d.space.Fail(err)
		}
	})
}

// SetVersion keeps the user's choice, and makes the project's index again if it has one.
func (d *Desk) SetVersion(choice intent.SetVersion) {
	edit := settings.Edit{Key: settings.VersionKey(choice.Project), Value: choice.Version, Unset: choice.Version == ""}
	d.prefs.Write(settings.UserRepo, edit, func(err error) {
		if i := d.find(choice.Project, false); err != nil {
			d.space.Fail(err)
		} else if d.List(); i >= 0 && d.projects[i].Phase != api.PhaseIdle {
			d.Start(choice.Project)
		}
	})
}

// ShowLog opens a tab on a project's log, and then calls shown.
func (d *Desk) ShowLog(which intent.ShowIndexLog, shown func()) {
	client, params := d.space.Client, api.IndexLogParams{RevParams: d.space.Head(), Project: which.Project}
	if which.Base {
		params.Rev = d.base
	}
	effect.Run(d.run, effect.Job{Key: logJob, Urgent: true},
		func(ctx context.Context) (api.IndexLog, error) { return api.IntelIndexLog.Call(ctx, client, params) },
		func(log api.IndexLog, err error) {
			if err != nil {
				d.space.Fail(err)
				return
			} else if log.Text == "" {
				d.space.Say("No tool has run for " + which.Project + " yet")
				return
			}
			page := prose.Log(which.Project, log.Text)
			for _, open := range d.space.Pages() {
				if open.Title() == page.Title() {
					d.space.ClosePage(open)
				}
			}
			d.space.OpenPage(page)
			shown()
		})
}
