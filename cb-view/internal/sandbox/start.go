package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/cb-view/internal/phrase"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/wire"
)

const (
	settleJob, questionsJob, answerJob = within + "settle", within + "questions", within + "answer"
	openJob, providerJob, consentJobs  = within + "open", within + "provider", within + "consent/"
	// settle is how long a change is on the screen before its sandbox starts unasked. A glance starts none, and the
	// first screens have the machine to themselves.
	settle = 2 * time.Second
	// maxNamed is how many files a dialog names.
	maxNamed = 8
)

// Drawn starts the sandbox of a change unasked, once, if the settings allow that. Browsing starts none.
func (k *Keeper) Drawn() {
	if !k.space.IsOpen() || k.space.Opening() || k.tried || !k.prefs.Sandbox.AutoStart {
		return
	}
	if subject := k.space.Reviewed(); subject.Browsing() || subject.Part != (api.Part{}) {
		return
	}
	k.tried = true
	effect.Run(k.run, effect.Job{Key: settleJob}, effect.After(settle), func(struct{}, error) { k.startUnasked() })
}

// startUnasked leaves its questions for the user to find, since a dialog would take keys that were meant for the code.
func (k *Keeper) startUnasked() {
	if _, begun := k.Current(); begun || !k.prefs.Sandbox.AutoStart {
		return
	}
	k.inquire(k.quiet, questionsJob, true, func(params api.VMOpenParams, questions []api.SandboxQuestion, err error) {
		if k.questions, k.trouble = questions, err; err == nil && len(questions) == 0 {
			k.open(k.quiet, openJob, params, func(api.Sandbox, error) {})
		}
	})
}

// inquire finds out what stands in the way of opening the commit on the screen, unless that changes first.
func (k *Keeper) inquire(client *wire.Client, job string, automatic bool, then func(api.VMOpenParams, []api.SandboxQuestion, error)) {
	params := api.VMOpenParams{Repo: k.repo, Rev: k.commit, Automatic: automatic, Reuse: true}
	if !automatic {
		// The user's next key may be meant for the run's tab, so keys wait while the lease is taken too.
		effect.Run(k.run, effect.Job{Key: job, Urgent: true}, effect.After(time.Minute), func(struct{}, error) {})
	}
	k.take(client, func(token string, err error) {
		if params.Token = token; params.Repo != k.repo || params.Rev != k.commit {
			return
		}
		effect.Run(k.run, effect.Job{Key: job, Urgent: !automatic},
			func(ctx context.Context) (questions []api.SandboxQuestion, _ error) {
				if err == nil {
					questions, _, err = api.VMQuestions.Collect(ctx, client, params)
				}
				return questions, err
			},
			func(questions []api.SandboxQuestion, err error) { then(params, questions, err) })
	})
}

// Answer answers a question that stands in the way of an automatic start.
func (k *Keeper) Answer(answer intent.Answer) {
	i := slices.IndexFunc(k.questions, func(q api.SandboxQuestion) bool { return q.Kind == answer.Kind })
	if i < 0 {
		return
	}
	k.answer(k.questions[i], answer.Yes, func() {
		if k.questions = nil; answer.Yes {
			k.startUnasked()
		}
	})
}

func (k *Keeper) answer(question api.SandboxQuestion, yes bool, then func()) {
	params := api.VMAnswerParams{Repo: k.repo, Question: question, Yes: yes}
	k.Lease(func(token string, err error) {
		params.Token = token
		effect.Run(k.run, effect.Job{Key: answerJob, Urgent: true},
			func(ctx context.Context) (wire.None, error) {
				if err != nil {
					return wire.None{}, err
				}
				return api.VMAnswer.Call(ctx, k.client, params)
			},
			func(_ wire.None, err error) {
				if err != nil {
					k.space.Fail(fmt.Errorf("the answer was not kept: %w", err))
					return
				}
				then()
			})
	})
}

// consent calls then once the user has agreed to all that opening a sandbox on request needs.
func (k *Keeper) consent(then func(api.VMOpenParams)) {
	const waiting = "Asking for a sandbox…"
	k.space.Say(waiting)
	k.inquire(k.client, consentJobs+api.NewID(), false, func(params api.VMOpenParams, questions []api.SandboxQuestion, err error) {
		if k.space.Message.Text == waiting {
			k.space.Say("")
		}
		switch {
		case err != nil:
			k.trouble = err
			k.space.Fail(err)
		case len(questions) == 0:
			then(params)
		default:
			if len(questions[0].Files) > maxNamed {
				k.questions = questions // for the Sandbox tab to list them all
			}
			k.asking = &confirm.Dialog{
				Title: "Start the sandbox?", Detail: k.wording(questions[0]), Verb: "start it",
				Do: func() { k.answer(questions[0], true, func() { k.consent(then) }) },
			}
		}
	})
}

// Question hands over the dialog that is waiting to be shown, or nil.
func (k *Keeper) Question() (dialog *confirm.Dialog) {
	dialog, k.asking = k.asking, nil
	return dialog
}

func (k *Keeper) wording(q api.SandboxQuestion) string {
	if len(q.Files) == 0 {
		return q.Text
	}
	var names []string
	for _, file := range q.Files[:min(len(q.Files), maxNamed)] {
		names = append(names, file.Quoted())
	}
	if more := len(q.Files) - len(names); more > 0 {
		names = append(names, "and "+phrase.Number(more)+" more, which "+k.space.Keys.Key(command.Sandbox)+" lists")
	}
	return q.Text + " They are: " + strings.Join(names, ", ")
}

// Start opens the sandbox of the commit on the screen at the user's request, and passes it to then once it is ready.
func (k *Keeper) Start(then func(api.Sandbox)) {
	k.consent(func(params api.VMOpenParams) {
		k.open(k.client, openJob, params, func(box api.Sandbox, err error) {
			if err != nil {
				k.space.Fail(err)
				return
			}
			then(box)
		})
	})
}

func (k *Keeper) open(client *wire.Client, job string, params api.VMOpenParams, then func(api.Sandbox, error)) {
	k.questions, k.trouble = nil, nil
	k.run.Cancel(questionsJob)
	effect.Run(k.run, effect.Job{Key: job},
		func(ctx context.Context) (api.Sandbox, error) { return api.VMOpen.Call(ctx, client, params) },
		func(box api.Sandbox, err error) {
			if params.Repo == k.repo && params.Rev == k.commit {
				k.trouble = err
			}
			if err == nil {
				k.retire(box.ID)
			}
			then(box, err)
		})
}

// retire stops this window's sandboxes but the last two and those at work, so that going through a branch commit by
// commit does not use up the places of every window.
func (k *Keeper) retire(latest string) {
	const kept = 2
	k.opened = append(slices.DeleteFunc(k.opened, func(id string) bool { return id == latest }), latest)
	recent := slices.Clone(k.opened[max(len(k.opened)-kept, 0):])
	k.opened = slices.DeleteFunc(k.opened, func(id string) bool {
		idle := !slices.Contains(recent, id) && !k.atWork(id)
		if idle {
			k.stop(id, func(error) {}) // one that is left stops when it has been idle for long
		}
		return idle
	})
}

// Stop ends the sandbox of the commit on the screen, which discards what was written in it.
func (k *Keeper) Stop() {
	box, _ := k.Current()
	if !isLive(box) {
		k.space.Say("No sandbox is running for this commit")
		return
	}
	k.run.Cancel(openJob)
	k.stop(box.ID, func(err error) {
		if k.space.Say("The sandbox has stopped. The next command gets a new one"); err != nil {
			k.space.Fail(err)
		}
	})
}

func (k *Keeper) stop(id string, done func(error)) {
	params := api.SandboxParams{Token: k.lease.Token, Sandbox: id}
	effect.Run(k.run, effect.Job{Key: "sandbox/stop/" + id},
		func(ctx context.Context) (wire.None, error) { return api.VMStop.Call(ctx, k.quiet, params) },
		func(_ wire.None, err error) { done(err) })
}

// Survey finds out what would run a sandbox here, for the Sandbox tab.
func (k *Keeper) Survey() {
	params := api.VMProvidersParams{Repo: k.repo}
	effect.Run(k.run, effect.Job{Key: providerJob},
		func(ctx context.Context) ([]api.SandboxProvider, error) {
			providers, _, err := api.VMProviders.Collect(ctx, k.client, params)
			return providers, err
		},
		func(providers []api.SandboxProvider, err error) {
			k.provider = &api.SandboxProvider{}
			if i := slices.IndexFunc(providers, func(p api.SandboxProvider) bool { return p.Chosen }); i >= 0 {
				k.provider = &providers[i]
			} else if err != nil {
				k.provider.Problem = err.Error()
			} else {
				for _, p := range providers {
					if p.Problem != "" {
						k.provider.Problem += p.Name + ": " + p.Problem + ". "
					}
				}
			}
		})
}
