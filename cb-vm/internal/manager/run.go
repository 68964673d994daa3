package manager

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

type run struct {
	info   api.Run
	output *tail.Buffer
}

func (m *manager) exec(ctx context.Context, params api.VMExecParams, streams wire.Streams) (api.Run, error) {
	s, err := m.sandbox(params.SandboxParams)
	if err = cmp.Or(err, box.CheckCommand(params.SandboxCommand), checkPlace(params.SandboxCommand)); err != nil {
		return api.Run{}, err
	}
	ctx, done, err := m.use(ctx, s)
	if err != nil {
		return api.Run{}, err
	}
	defer done()
	return m.run(ctx, s, params.SandboxCommand, streams, params.Record)
}

// run needs a sandbox that is in use.
func (m *manager) run(ctx context.Context, s *sandbox, command api.SandboxCommand, streams wire.Streams, record bool) (api.Run, error) {
	if err := m.mountTools(ctx, s, command.Tools); err != nil {
		return api.Run{}, err
	}
	r := &run{info: api.Run{
		ID: newID("run-"), Argv: command.Argv, Dir: command.Dir, Status: api.RunRunning, ExitCode: -1, Started: time.Now(),
		Repo: s.repo, Commit: s.commit, Provider: s.box.Name, Isolation: s.box.Isolation, Variables: s.box.Variables(command),
		EgressMode: m.layersOf(api.Repository{}).Resolve().Egress.Mode, Hosts: []api.RunHost{},
	}}
	if record {
		r.output = tail.New(api.MaxRunOutput)
		streams.Stdout, streams.Stderr = io.MultiWriter(r.output, streams.Stdout), io.MultiWriter(r.output, streams.Stderr)
	}
	m.change(s.lease, func() {
		r.info.Sandbox = s.info.ID
		if s.commands++; record {
			s.lease.runs = append(s.lease.runs, r)
		}
	})
	info := r.info
	if where, err := m.place(ctx, s, command, tellNobody); err != nil {
		info.Status, info.Reason = api.RunNotRun, err.Error()
		if ctx.Err() != nil {
			info.Status, info.Reason = api.RunCancelled, "it was cancelled while its container started"
		}
	} else {
		info.Place, info.Image, info.Started = where.Place, where.Image, time.Now()
		m.change(s.lease, func() { r.info = info })
		command.In, command.Image = where.Place, where.Image
		info = conclude(ctx, s, info, command, streams)
	}
	m.change(s.lease, func() {
		info.Fresh = s.commands == 1 && !s.info.Reused
		r.info = info
	})
	return info, nil
}

// conclude runs the command, and fills in how it ended.
func conclude(ctx context.Context, s *sandbox, info api.Run, command api.SandboxCommand, streams wire.Streams) api.Run {
	timeout := time.Duration(command.TimeoutMS) * time.Millisecond
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	exit, err := s.box.Exec(ctx, command, streams)
	// A command that is being ended can exit first, of losing its input or its keeper. That is no result of its own.
	err = cmp.Or(err, ctx.Err(), s.ctx.Err())
	info.DurationMS = time.Since(info.Started).Milliseconds()
	info.Hosts, info.HostsCut = s.gate.Since(info.Started)
	enforced := s.box.Enforced(info.Started)
	switch {
	case err == nil && exit.NotRun != "":
		info.Status, info.Reason = api.RunNotRun, exit.NotRun
	case err == nil:
		info.Status, info.ExitCode, info.Reason = api.RunRan, exit.Code, enforced
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		info.Status, info.Reason = api.RunTimedOut, "it was killed after "+timeout.String()
	case s.ctx.Err() != nil:
		info.Status, info.Reason = api.RunCancelled, cmp.Or(enforced, "the sandbox is gone: "+context.Cause(s.ctx).Error())
	case ctx.Err() != nil:
		info.Status, info.Reason = api.RunCancelled, "it was cancelled"
	default:
		info.Status, info.Reason = api.RunCancelled, cmp.Or(enforced, "the sandbox broke off: "+err.Error())
	}
	return info
}

func (m *manager) record(_ context.Context, params api.VMRunParams) (api.RunRecord, error) {
	l, err := m.lease(params.Token)
	if err != nil {
		return api.RunRecord{}, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	i := slices.IndexFunc(l.runs, func(r *run) bool { return r.info.ID == params.Run })
	if i < 0 {
		return api.RunRecord{}, wire.Errorf(wire.NotFound, "%.40q is not among this window's last %d runs", params.Run, api.MaxRuns)
	}
	r := l.runs[i]
	if r.info.Status == api.RunRunning {
		return api.RunRecord{}, wire.Errorf(wire.Conflict, "that run has not finished")
	}
	return api.RunRecord{Run: r.info, Output: r.output.Bytes(), OutputBytes: r.output.Total()}, nil
}
