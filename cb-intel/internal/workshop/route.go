package workshop

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/recipe"
	"code-browser/cb-intel/internal/sandbox"
	"code-browser/lib/api"
)

// A route is the places in which a project's tools may run, best first: the devcontainer, its language container and
// the sandbox itself.
type route struct {
	project *project.Project
	log     *sandbox.Log
	// again gives a container that has failed another try.
	again bool
	// waiting wraps each wait for a container.
	waiting func(wait func() error) error

	places  []sandbox.Box // those that are left
	entered bool          // the first of them is up
	// failures say why better places were given up.
	failures []string
}

func newRoute(box sandbox.Box, p *project.Project) *route {
	r := &route{project: p, log: new(sandbox.Log), waiting: func(wait func() error) error { return wait() }}
	if box.Isolation == api.IsolationVM {
		if box.Devcontainer {
			r.places = append(r.places, box.In(api.PlaceDevcontainer, ""))
		}
		if p.Image != "" {
			r.places = append(r.places, box.In(api.PlaceImage, p.Image))
		}
	}
	r.places = append(r.places, box)
	return r
}

func (r *route) here() sandbox.Box { return r.places[0] }

// skipTo passes over the places before one, if that is on the route.
func (r *route) skipTo(place api.Place) {
	r.places = r.places[max(slices.IndexFunc(r.places, func(b sandbox.Box) bool { return b.Place() == place }), 0):]
}

var errNoToolchain = errors.New("it lacks the toolchain")

// enter goes on to the first place that is up.
func (r *route) enter(ctx context.Context) error {
	for !r.entered && r.here().Contained() {
		if err := r.waiting(func() error { return r.bringUp(ctx) }); err == nil {
			r.entered = true
		} else if !r.leave(ctx, err) {
			return err
		}
	}
	return nil
}

func (r *route) bringUp(ctx context.Context) error {
	here := r.here()
	fmt.Fprintf(r.log, "\n$ starting %s\n", here.Where())
	if err := here.Up(ctx, r.again, r.log); err != nil || here.Place() != api.PlaceDevcontainer {
		return err
	}
	probe := supply{Recipe: recipe.For(r.project, nil, here.Place()), box: here}
	version, err := probe.ask(ctx, probe.AtHand())
	if err == nil && version == "" {
		return errNoToolchain
	}
	return err
}

// leave gives up a place for an error, and reports whether there is another to try.
func (r *route) leave(ctx context.Context, err error) bool {
	if len(r.places) == 1 || ctx.Err() != nil || sandbox.Stopped(err) {
		return false
	}
	fmt.Fprintf(r.log, "\ncb: leaving %s for %s: %v\n", r.here().Where(), r.places[1].Where(), err)
	if !errors.Is(err, errNoToolchain) && !errors.Is(err, sandbox.ErrNoContainers) {
		r.failures = append(r.failures, fmt.Sprintf("not in %s: %.300s", r.here().Where(), err.Error()))
	}
	r.places, r.entered = r.places[1:], false
	return true
}

// follow does some work in the first place where it succeeds. It returns the error of the last.
func (r *route) follow(ctx context.Context, work func(sandbox.Box) error) error {
	for {
		if err := r.enter(ctx); err != nil {
			return err
		}
		if err := work(r.here()); err == nil || !r.leave(ctx, err) {
			return err
		}
	}
}
