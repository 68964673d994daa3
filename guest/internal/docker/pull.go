//go:build linux

package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
)

// pull gets the job's image. A CDN may trickle one download and serve the next well, so a pull has a limit and a second try.
func (j job) pull(ctx context.Context) error {
	err := j.pullOnce(ctx)
	if err != nil && ctx.Err() == nil {
		fmt.Fprintf(j.log, "Pulling again: %v\n", err)
		err = j.pullOnce(ctx)
	}
	if err != nil {
		return fmt.Errorf("it could not be pulled: %w", err)
	}
	return nil
}

func (j job) pullOnce(ctx context.Context) error {
	tooSlow := fmt.Errorf("that took more than %d s, which is sandbox.pull_seconds", j.PullSeconds)
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(j.PullSeconds)*time.Second, tooSlow)
	defer cancel()
	j.log.complaint = ""
	if _, err := j.run(ctx, "sh", "-c", `exec docker pull -- "$0" >&2`, j.Container); err != nil {
		return cmp.Or(context.Cause(ctx), errors.New(cmp.Or(j.log.complaint, "see its log")))
	}
	return nil
}
