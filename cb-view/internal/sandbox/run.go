package sandbox

import (
	"context"
	"slices"
	"strconv"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/runs"
	"code-browser/lib/api"
	"code-browser/lib/images"
	"code-browser/lib/wire"
)

const (
	// outputEvery is how often new output is shown. However fast a command prints, that is all that it costs the loop.
	outputEvery = 50 * time.Millisecond
	// maxActive is how many commands a window runs at once.
	maxActive = 8
)

func runJob(run *runs.Run) string { return "sandbox/run/" + strconv.Itoa(run.Number) + "/" }

// Runs returns the window's runs in the open repository, the latest first.
func (k *Keeper) Runs() (here []*runs.Run) {
	for _, run := range slices.Backward(k.runs) {
		if run.Repo == k.repo {
			here = append(here, run)
		}
	}
	return here
}

func (k *Keeper) active() (n int) {
	for _, run := range k.runs {
		if run.Active() {
			n++
		}
	}
	return n
}

func (k *Keeper) atWork(sandbox string) bool {
	return slices.ContainsFunc(k.runs, func(r *runs.Run) bool { return r.Active() && r.Sandbox == sandbox })
}

// Execute runs a line of shell on the commit on the screen. It passes the run to show, unless the user declines a question.
func (k *Keeper) Execute(line string, show func(*runs.Run)) {
	if k.active() >= maxActive {
		k.space.Say(strconv.Itoa(maxActive) + " commands are running, which is the limit; stop one first")
		return
	}
	k.consent(func(params api.VMOpenParams) {
		k.numbered++
		run := &runs.Run{Number: k.numbered, Token: params.Token, Run: api.Run{
			Argv: []string{"sh", "-c", line}, Status: api.RunRunning, ExitCode: -1, Started: time.Now(), Repo: params.Repo, Commit: params.Rev,
		}}
		if k.runs = append(k.runs, run); len(k.runs) > api.MaxRuns {
			oldest := slices.IndexFunc(k.runs, func(r *runs.Run) bool { return !r.Active() })
			k.runs = slices.Delete(k.runs, oldest, oldest+1)
		}
		show(run)
		k.open(k.client, runJob(run), params, func(box api.Sandbox, err error) {
			if err != nil {
				k.end(run, api.RunNotRun, err.Error())
				return
			}
			run.Sandbox, run.Provider, run.Isolation, run.Started = box.ID, box.Provider, box.Isolation, time.Now()
			k.exec(run, box)
		})
	})
}

func (k *Keeper) exec(run *runs.Run, box api.Sandbox) {
	params := api.VMExecParams{
		SandboxParams: api.SandboxParams{Token: run.Token, Sandbox: run.Sandbox}, Record: true,
		SandboxCommand: api.SandboxCommand{Argv: run.Argv, In: api.PlaceAuto},
	}
	log := new(runs.Log)
	effect.Stream(k.run, effect.Job{Key: runJob(run)},
		func(ctx context.Context, send func(runs.Output) error) (api.Run, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			go relay(ctx, log, send)
			params.Image = images.ForCommand(ctx, k.client, box, params.Argv)
			return api.VMExec.Call(ctx, k.client, params, wire.Streams{Stdout: log, Stderr: log})
		},
		func(output runs.Output) { run.Output = output },
		func(ended api.Run, err error) {
			if run.Output, _ = log.Take(); err != nil {
				k.end(run, api.RunCancelled, err.Error())
				return
			}
			run.Run = ended
			k.announce(run)
		})
}

// relay sends the output as it grows, and once a second even if it does not, so that the clock on the screen moves.
func relay(ctx context.Context, log *runs.Log, send func(runs.Output) error) {
	tick := time.NewTicker(outputEvery)
	defer tick.Stop()
	for n := time.Duration(1); ; n++ {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		if output, changed := log.Take(); changed || n%(time.Second/outputEvery) == 0 {
			_ = send(output) // fails only when ctx has ended
		}
	}
}

func (k *Keeper) end(run *runs.Run, status api.RunStatus, reason string) {
	run.Status, run.Reason, run.DurationMS = status, reason, time.Since(run.Started).Milliseconds()
	k.announce(run)
}

// announce tells a user who has gone back to the code.
func (k *Keeper) announce(run *runs.Run) {
	if k.space.Page() == nil && !k.space.Message.Failed {
		k.space.Say(run.Outcome() + ": " + run.CommandLine())
	}
}

// Interrupt kills a run's processes.
func (k *Keeper) Interrupt(run *runs.Run) {
	if run == nil || !run.Active() {
		k.space.Say("No command is running")
		return
	}
	k.run.Cancel(runJob(run))
	k.end(run, api.RunCancelled, "")
}

// ReadCitation passes show a run that a review cites.
func (k *Keeper) ReadCitation(id string, show func(*runs.Run)) {
	effect.Run(k.run, effect.Job{Key: within + "citation", Urgent: true},
		func(ctx context.Context) (*runs.Run, error) {
			record, err := api.StoreCitation.Call(ctx, k.client, api.CitationParams{Citation: id})
			run := &runs.Run{Run: record.Run, Clipped: record.OutputBytes > int64(len(record.Output))}
			var log runs.Log
			_, _ = log.Write(record.Output) // it cannot fail
			run.Output, _ = log.Take()
			return run, err
		},
		func(run *runs.Run, err error) {
			if err != nil {
				k.space.Fail(err)
				return
			}
			show(run)
		})
}
