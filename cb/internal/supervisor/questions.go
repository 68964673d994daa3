package supervisor

import (
	"context"
	"slices"
	"sync"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// questions holds what agents have asked until a window answers. The zero value is ready to use.
type questions struct {
	mu      sync.Mutex
	waiting []*question
	windows []chan struct{} // each is told when waiting changes
}

type question struct {
	api.Question
	outcome chan api.QuestionOutcome
}

func (qs *questions) register(server *wire.Server) {
	api.AskQuestion.Handle(server, qs.ask)
	api.WatchQuestions.Handle(server, qs.watch)
	api.AnswerQuestion.Handle(server, qs.answer)
}

func (qs *questions) ask(ctx context.Context, asked api.Question) (api.Asked, error) {
	if asked.Size() > api.MaxQuestion {
		return api.Asked{}, wire.Errorf(wire.Limit, "the question for the user is over the limit of %d KiB; ask for less at once", api.MaxQuestion>>10)
	}
	asked.ID = api.NewID()
	q := &question{asked, make(chan api.QuestionOutcome, 1)}
	if err := qs.add(q); err != nil {
		return api.Asked{}, err
	}
	select {
	case outcome := <-q.outcome:
		return api.Asked{Outcome: outcome}, nil
	case <-time.After(time.Until(q.Expires)):
	case <-ctx.Done():
	}
	// An answer that was taken at the last moment stands, since its window has been told so.
	qs.settle(q.ID, api.QuestionUnanswered)
	return api.Asked{Outcome: <-q.outcome}, ctx.Err()
}

func (qs *questions) add(q *question) error {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	switch {
	case len(qs.windows) == 0:
		q.outcome <- api.QuestionUnattended
	case len(qs.waiting) == api.MaxQuestions:
		return wire.Errorf(wire.Limit, "%d questions are waiting for the user, which is the limit; wait for their answers", api.MaxQuestions)
	default:
		qs.waiting = append(qs.waiting, q)
		qs.announce()
	}
	return nil
}

// settle ends a question, and reports whether it was waiting.
func (qs *questions) settle(id string, outcome api.QuestionOutcome) bool {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	i := slices.IndexFunc(qs.waiting, func(q *question) bool { return q.ID == id })
	if i < 0 {
		return false
	}
	qs.waiting[i].outcome <- outcome
	qs.waiting = slices.Delete(qs.waiting, i, i+1)
	qs.announce()
	return true
}

func (qs *questions) answer(_ context.Context, params api.AnswerQuestionParams) (none wire.None, err error) {
	outcome := api.QuestionRefused
	if params.Yes {
		outcome = api.QuestionAllowed
	}
	if !qs.settle(params.ID, outcome) {
		return none, wire.Errorf(wire.NotFound, "that question no longer waits: it was answered, withdrawn or left too long")
	}
	return none, nil
}

// announce needs the lock.
func (qs *questions) announce() {
	for _, changed := range qs.windows {
		select {
		case changed <- struct{}{}:
		default:
		}
	}
}

func (qs *questions) watch(ctx context.Context, _ wire.None, send func(api.Questions) error) (wire.None, error) {
	changed := make(chan struct{}, 1)
	qs.mu.Lock()
	qs.windows = append(qs.windows, changed)
	qs.mu.Unlock()
	defer qs.leave(changed)
	for {
		if err := send(qs.describe()); err != nil {
			return wire.None{}, err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return wire.None{}, ctx.Err()
		}
	}
}

func (qs *questions) describe() api.Questions {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if len(qs.waiting) == 0 {
		return api.Questions{}
	}
	return api.Questions{First: &qs.waiting[0].Question, Waiting: len(qs.waiting)}
}

// leave hands the questions back with the last window, so that their askers can try another way.
func (qs *questions) leave(window chan struct{}) {
	qs.mu.Lock()
	defer qs.mu.Unlock()
	if qs.windows = slices.DeleteFunc(qs.windows, func(w chan struct{}) bool { return w == window }); len(qs.windows) > 0 {
		return
	}
	for _, q := range qs.waiting {
		q.outcome <- api.QuestionUnattended
	}
	qs.waiting = nil
}
