//go:build linux

package docker

import (
	"context"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func TestAPullHasALimitAndASecondTry(t *testing.T) {
	type attempt func(context.Context, io.Writer) agent.Exit
	var (
		works attempt = func(context.Context, io.Writer) agent.Exit { return agent.Exit{} }
		hangs attempt = func(ctx context.Context, _ io.Writer) agent.Exit { <-ctx.Done(); return agent.Exit{Code: 137} }
		dies  attempt = func(context.Context, io.Writer) agent.Exit { return agent.Exit{Code: 1} }
		fails attempt = func(_ context.Context, stderr io.Writer) agent.Exit {
			fmt.Fprintln(stderr, "Error response from daemon: manifest unknown")
			return agent.Exit{Code: 1}
		}
	)
	for _, test := range []struct {
		attempts       []attempt
		patience, took time.Duration
		want           string
	}{
		{[]attempt{works}, time.Hour, 0, "<nil>"},
		{[]attempt{fails, works}, time.Hour, 0, "<nil>"},
		{[]attempt{hangs, works}, time.Hour, 150 * time.Second, "<nil>"},
		{[]attempt{hangs, fails}, time.Hour, 150 * time.Second, "it could not be pulled: manifest unknown"},
		{[]attempt{fails, dies}, time.Hour, 0, "it could not be pulled: see its log"},
		{[]attempt{hangs, hangs}, time.Hour, 300 * time.Second, "it could not be pulled: that took more than 150 s, which is sandbox.pull_seconds"},
		{[]attempt{hangs}, time.Minute, time.Minute, "it could not be pulled: context deadline exceeded"},
	} {
		synctest.Test(t, func(t *testing.T) {
			made, began := 0, time.Now()
			engine := &Engine{host: Host{Run: func(ctx context.Context, _ agent.Command, streams wire.Streams) (agent.Exit, error) {
				made++
				return test.attempts[made-1](ctx, streams.Stderr), nil
			}}}
			ctx, cancel := context.WithTimeout(t.Context(), test.patience)
			defer cancel()
			err := job{engine, agent.UpParams{Container: "node:22", PullSeconds: 150}, &log{to: io.Discard}}.pull(ctx)
			if fmt.Sprint(err) != test.want || made != len(test.attempts) || time.Since(began) != test.took {
				t.Errorf("got %v after %d attempts and %s, want %s after %d and %s", err, made, time.Since(began), test.want, len(test.attempts), test.took)
			}
		})
	}
}
