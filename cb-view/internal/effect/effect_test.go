package effect

import (
	"context"
	"slices"
	"strings"
	"testing"
)

func drain(r *Runner) {
	for !r.Idle() {
		(<-r.Callbacks())()
	}
}

func TestASupersededJobIsCancelledAndItsAnswersDropped(t *testing.T) {
	r, sent, ended := NewRunner(t.Context()), make(chan struct{}), make(chan struct{})
	var got []string
	keep := func(s string, _ error) { got = append(got, s) }
	Stream(r, Job{Key: "k", Urgent: true}, func(ctx context.Context, send func(string) error) (string, error) {
		defer close(ended)
		err := send("stale item")
		close(sent)
		<-ctx.Done()
		return "stale result", err
	}, func(s string) { keep(s, nil) }, keep)
	<-sent
	if !r.Urgent() {
		t.Error("the job is not urgent")
	}
	Run(r, Job{Key: "k"}, func(context.Context) (string, error) { <-ended; return "fresh", nil }, keep)
	if drain(r); !slices.Equal(got, []string{"fresh"}) {
		t.Errorf("got %q", got)
	}
}

func TestAPanicReachesTheLoop(t *testing.T) {
	defer func() {
		if report, _ := recover().(string); !strings.Contains(report, "boom") {
			t.Errorf("the loop panicked with %q", report)
		}
	}()
	r := NewRunner(t.Context())
	Run(r, Job{Key: "k"}, func(context.Context) (int, error) { panic("boom") }, func(int, error) {})
	drain(r)
}
