package workshop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"code-browser/cb-intel/internal/project"
	"code-browser/cb-intel/internal/recipe"
	"code-browser/cb-intel/internal/sandbox"
	"code-browser/cb-intel/internal/survey"
	"code-browser/cb-intel/internal/xref"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const (
	// progressEvery is how often a busy project's last line of output is passed on.
	progressEvery = 200 * time.Millisecond
	// maxBasePlan bounds the projects that are indexed at the base.
	maxBasePlan = 8
)

func (w *Workshop) projects(ctx context.Context, p api.RevParams, send func(api.ProjectState) error) (api.ProjectsResult, error) {
	c, err := w.library.Commit(ctx, p)
	if err != nil {
		return api.ProjectsResult{}, err
	}
	for _, each := range c.Redetect().Projects {
		if err := send(c.State(each)); err != nil {
			return api.ProjectsResult{}, err
		}
	}
	return api.ProjectsResult{Notice: c.Notice}, nil
}

func find(c *survey.Commit, id string) (*project.Project, error) {
	if p := c.Projects().Find(id); p != nil {
		return p, nil
	}
	return nil, wire.Errorf(wire.NotFound, "there is no project %.200q; cb-intel projects lists their ids", id)
}

func (w *Workshop) log(ctx context.Context, params api.IndexLogParams) (api.IndexLog, error) {
	c, err := w.library.Commit(ctx, params.RevParams)
	if err != nil {
		return api.IndexLog{}, err
	}
	p, err := find(c, params.Project)
	if err != nil {
		return api.IndexLog{}, err
	}
	return api.IndexLog{Text: c.Log(p)}, nil
}

func (w *Workshop) index(ctx context.Context, params api.IndexParams, send func(api.ProjectState) error) (result api.ProjectsResult, err error) {
	if result, err = w.projects(ctx, params.RevParams, send); err != nil {
		return result, err
	}
	c, err := w.library.Commit(ctx, params.RevParams)
	if err != nil {
		return result, err
	}
	plan, err := w.plan(ctx, c, params)
	if err != nil {
		return result, err
	}
	var mu sync.Mutex
	head := job{Site: w.Site(params.Lease, c), commit: c, params: params, send: func(state api.ProjectState) {
		mu.Lock()
		defer mu.Unlock()
		_ = send(state) // if the caller has gone, ctx ends
	}}
	if err := head.carryOut(ctx, plan); err != nil || params.Base == "" || params.Projects != nil {
		return result, err
	}
	return result, w.indexBase(ctx, head)
}

func (w *Workshop) plan(ctx context.Context, c *survey.Commit, params api.IndexParams) (plan []*project.Project, err error) {
	for _, id := range params.Projects {
		p, err := find(c, id)
		if err != nil {
			return nil, err
		}
		plan = append(plan, p)
	}
	if plan != nil {
		return plan, nil
	}
	var changed []string
	if params.Base != "" {
		between := api.ChangedParams{RangeParams: api.RangeParams{Repo: c.Repo, Base: params.Base, Head: c.Rev}}
		_, err = api.GitChanged.Call(ctx, w.client, between, func(change api.Change) error {
			changed = append(changed, string(change.Path), string(change.BasePath()))
			return nil
		})
	}
	return c.Projects().Plan(changed), err
}

// indexBase indexes, as they were, the projects that could have used a symbol that is now gone or renamed.
func (w *Workshop) indexBase(ctx context.Context, head job) error {
	altered, err := w.structure.Altered(ctx, api.RangeParams{Repo: head.commit.Repo, Base: head.params.Base, Head: head.commit.Rev})
	var files []string
	for _, symbol := range altered {
		if symbol.Gone() && slices.ContainsFunc(head.commit.Projects().Projects, func(p *project.Project) bool {
			return p.Ecosystem == project.EcosystemOf(string(symbol.Base.Path)) && head.commit.State(p).Phase == api.PhaseReady
		}) {
			files = append(files, string(symbol.Base.Path))
		}
	}
	if err != nil || files == nil {
		return err
	}
	base := head
	if base.commit, err = w.library.Commit(ctx, api.RevParams{Repo: head.commit.Repo, Rev: head.params.Base}); err != nil {
		return err
	}
	base.Site, base.base = w.Site(head.params.Lease, base.commit), true
	affected := base.commit.Redetect().Affected(files)
	plan := slices.Concat(affected.Changed, affected.Users)
	return base.carryOut(ctx, plan[:min(len(plan), maxBasePlan)])
}

// A job indexes some projects of one commit.
type job struct {
	*Site
	commit *survey.Commit
	base   bool
	params api.IndexParams
	send   func(api.ProjectState)
}

func (j job) report(state api.ProjectState) {
	state.Base = j.base
	j.send(state)
}

func (j job) wants(p *project.Project) bool {
	return j.params.Again || j.commit.State(p).Phase != api.PhaseReady
}

// carryOut starts no sandbox if every project has its index. It fails only if the head can have no sandbox.
func (j job) carryOut(ctx context.Context, plan []*project.Project) error {
	if plan = slices.DeleteFunc(plan, func(p *project.Project) bool { return !j.wants(p) }); len(plan) == 0 {
		return nil
	}
	for _, p := range plan {
		j.report(api.ProjectState{Project: p.Project, Phase: api.PhaseQueued})
	}
	box, err := j.open(ctx, j.params.Provider, j.params.Automatic)
	if err != nil {
		for _, p := range plan {
			j.report(api.ProjectState{Project: p.Project, Phase: api.PhaseFailed, Detail: err.Error()})
		}
		if j.base {
			return nil
		}
		return err
	}
	if j.base {
		defer box.Stop(context.WithoutCancel(ctx)) //nolint:errcheck // it goes with the lease at the latest
	}
	routes := make([]*route, len(plan))
	for i, p := range plan {
		r := newRoute(box, p)
		r.again, r.waiting = j.params.Again, func(wait func() error) error { return j.during(r, api.PhaseContainer, wait) }
		routes[i] = r
	}
	j.dispatch(ctx, routes)
	return ctx.Err()
}

// dispatch brings up all of the containers at once. Whenever there is room, it indexes the plan's first project whose
// place is ready.
func (j job) dispatch(ctx context.Context, routes []*route) {
	var running sync.WaitGroup
	defer running.Wait()
	arrived := make(chan int, len(routes))
	for i, r := range routes {
		if !r.here().Contained() {
			arrived <- i
			continue
		}
		running.Go(func() {
			if r.enter(ctx) == nil { // a failure comes again in its turn
				j.report(r.state(api.PhaseQueued))
			}
			arrived <- i
		})
	}
	room := make(chan struct{}, min(max(runtime.GOMAXPROCS(0)/2, 1), 3)) // each indexer uses several cores, and much memory
	var ready []int
	for range routes {
		room <- struct{}{}
		for len(ready) == 0 || len(arrived) > 0 {
			ready = append(ready, <-arrived)
		}
		slices.Sort(ready)
		next := routes[ready[0]]
		ready = ready[1:]
		running.Go(func() {
			j.do(ctx, next)
			<-room
		})
	}
}

func (j job) do(ctx context.Context, r *route) {
	p := r.project
	end, err := j.workshop.indexing.Take(ctx, fmt.Sprint(j.commit.RevParams, p.ID))
	if err != nil {
		return
	}
	defer end()
	if j.wants(p) { // another window may have done it meanwhile
		if j.params.Again {
			j.forget(p.ID)
		}
		if err = r.follow(ctx, func(box sandbox.Box) error { return j.make(ctx, box, r) }); ctx.Err() != nil {
			return
		} else if err != nil {
			fmt.Fprintf(r.log, "\ncb: %v\n", err)
		}
		j.commit.KeepLog(p, r.log.String())
	}
	state := j.commit.State(p)
	if err != nil {
		state = r.state(api.PhaseFailed)
		state.Detail = err.Error()
	}
	j.report(state)
}

func (r *route) state(phase api.Phase) api.ProjectState {
	return api.ProjectState{Project: r.project.Project, Phase: phase, Workplace: api.Workplace{Place: r.here().Place(), Where: r.here().Where()}}
}

// during reports a phase, and each new line of the log, while some work is done.
func (j job) during(r *route, phase api.Phase, work func() error) error {
	state, stale := r.state(phase), r.log.Last()
	j.report(state)
	done, tick := make(chan error, 1), time.NewTicker(progressEvery)
	defer tick.Stop()
	go func() { done <- work() }()
	for {
		select {
		case err := <-done:
			return err
		case <-tick.C:
			if line := r.log.Last(); line != stale {
				state.Detail, stale = line, line
				j.report(state)
			}
		}
	}
}

func (j job) make(ctx context.Context, box sandbox.Box, r *route) error {
	var indexer []string
	err := j.during(r, api.PhaseTools, func() (err error) {
		indexer, err = j.workshop.tools.Get(ctx, box, recipe.For(r.project, nil, box.Place()).Indexer, r.log)
		return err
	})
	if err != nil {
		return err
	}
	var got *supply
	err = j.during(r, api.PhaseDependencies, func() (err error) {
		got, err = j.supply(ctx, box, j.commit, r.project, r.log)
		return err
	})
	if err != nil {
		return err
	}
	return j.during(r, api.PhaseIndexing, func() error { return j.runIndexer(ctx, r, got, indexer) })
}

// runIndexer keeps the index if any pass gave one. A pass whose output is damaged spoils them all.
func (j job) runIndexer(ctx context.Context, r *route, got *supply, tools []string) error {
	log := r.log
	builder := xref.Builder{Limits: xref.UsualLimits, Unit: got.Unit, Admit: j.commit.Has}
	var failure error
	for _, pass := range got.Passes() {
		fmt.Fprintf(log, "\n$ indexing %s with %s\n", api.Path(pass.Dir).Quoted(), got.Indexer.Program)
		scip, w := io.Pipe()
		ran := make(chan error, 1)
		go func() {
			ran <- got.run(ctx, pass.SandboxCommand, tools, wire.Streams{Stdout: w, Stderr: log})
			w.Close()
		}()
		damage := builder.Read(scip, pass.Dir)
		scip.Close()
		switch err := <-ran; {
		case damage != nil:
			return damage
		case sandbox.Failed(err):
			failure = fmt.Errorf("%s failed (%w): %s", got.Indexer.Program, err, log.Complaint())
		case err != nil:
			return err
		}
	}
	x, lacks := builder.Index(), slices.Concat(r.failures, got.lacks)
	switch {
	case x.Documents() == 0 && failure != nil:
		return failure
	case x.Documents() == 0:
		return errors.New(got.Indexer.Program + " found no files to index")
	case failure != nil:
		lacks = append(lacks, failure.Error())
	}
	made := api.Workplace{Place: got.box.Place(), Where: got.box.Where(), UsedVersion: got.used}
	if err := j.commit.Keep(r.project, x, made, strings.Join(lacks, "; ")); err != nil {
		return err
	}
	j.gather(r.project.ID, made.Place)
	return nil
}
