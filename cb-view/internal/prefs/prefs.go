// Package prefs keeps a window's settings current: it follows the user's file and the open repository, and applies
// what changes.
package prefs

import (
	"context"
	"slices"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/settings"
)

const (
	watchJob      = "settings/watch"
	repositoryJob = "settings/repository"
)

// Prefs belong to the window's loop.
type Prefs struct {
	// Settings are those in force. Each change makes a new value.
	*settings.Settings

	run    *effect.Runner
	space  *workspace.Workspace
	layers settings.Layers
	// read is what the repository's layer was last asked for with.
	read reading
}

type reading struct {
	subject api.Subject
	choice  settings.Repository
}

// New reads the user's file and applies it to a workspace.
func New(path string, run *effect.Runner, space *workspace.Workspace) *Prefs {
	p := &Prefs{run: run, space: space, layers: settings.Layers{Commands: command.Bindable(), User: settings.Read(path)}}
	p.Settings = &settings.Settings{}
	p.apply()
	return p
}

// Layers returns what the settings are resolved from.
func (p *Prefs) Layers() settings.Layers { return p.layers }

// apply changes only the options whose settings have changed, so that what the user toggled in this window stays.
func (p *Prefs) apply() {
	was, now := p.Settings, p.layers.Resolve()
	options := p.space.Options
	follow(&options.TabWidth, was.View.TabWidth, now.View.TabWidth)
	follow(&options.Wrap, was.View.Wrap, now.View.Wrap)
	follow(&options.Removed, was.View.RemovedLines, now.View.RemovedLines)
	follow(&options.Fold, was.View.Fold, now.View.Fold)
	follow(&options.Split, was.View.SideBySide, now.View.SideBySide)
	follow(&options.IgnoreWhitespace, was.View.IgnoreWhitespace, now.View.IgnoreWhitespace)
	p.Settings, p.space.Keys = &now, now.Keys
	p.space.SetOptions(options)
}

func follow[T comparable](option *T, was, now T) {
	if was != now {
		*option = now
	}
}

// Problem returns the first thing in the user's settings that has no effect, if there is one.
func (p *Prefs) Problem() *settings.Problem {
	if i := slices.IndexFunc(p.Problems, func(problem settings.Problem) bool { return problem.File == p.layers.User.Name }); i >= 0 {
		return new(p.Problems[i])
	}
	return nil
}

// Update follows the workspace to another repository.
func (p *Prefs) Update() {
	if p.space.IsOpen() && p.space.Subject.Repo.Address() != p.layers.Location {
		p.run.Cancel(repositoryJob)
		p.layers.Location, p.layers.Repo = p.space.Subject.Repo.Address(), settings.File{}
		p.apply()
	}
}

// Drawn starts the work that was kept out of a frame's way.
func (p *Prefs) Drawn() {
	if !p.run.Running(watchJob) {
		p.watch()
	}
	if !p.space.IsOpen() || p.read == (reading{p.space.Subject, p.Repository}) {
		return
	}
	p.read = reading{p.space.Subject, p.Repository}
	client, read := p.space.Client, p.read
	effect.Run(p.run, effect.Job{Key: repositoryJob},
		func(ctx context.Context) (settings.File, error) {
			return settings.ReadRepository(ctx, client, read.subject.Repo.Location, read.choice)
		},
		func(file settings.File, _ error) { // the layer that comes with an error says so on the settings page
			p.layers.Repo = file
			p.apply()
		})
}

func (p *Prefs) watch() {
	current := p.layers.User
	effect.Stream(p.run, effect.Job{Key: watchJob},
		func(ctx context.Context, send func(settings.File) error) (struct{}, error) {
			settings.Watch(ctx, current, func(file settings.File) { _ = send(file) }) // fails only when ctx has ended
			return struct{}{}, nil
		},
		p.setUser, func(struct{}, error) {})
}

func (p *Prefs) setUser(file settings.File) {
	p.layers.User = file
	p.apply()
}

// Write changes the user's file. Done is told whether that worked.
func (p *Prefs) Write(scope settings.Scope, edit settings.Edit, done func(error)) {
	layers := p.layers
	effect.Run(p.run, effect.Job{Key: "settings/write/" + edit.Key, Urgent: true},
		func(context.Context) (settings.File, error) { return layers.Write(scope, edit) },
		func(file settings.File, err error) {
			if err == nil {
				p.setUser(file)
			}
			done(err)
		})
}
