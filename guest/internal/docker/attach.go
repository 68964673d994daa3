//go:build linux

package docker

import (
	"context"
	"encoding/json"

	"code-browser/lib/agent"
)

// An attachment is a run of a devcontainer's postAttachCommand. That often starts a server and never ends, so it belongs
// to no call.
type attachment struct {
	ended  chan struct{}
	result agent.Attachment
}

// attach starts the hook, through a command line of the CLI.
func (j job) attach(ctx context.Context, argv []string) *attachment {
	a := &attachment{ended: make(chan struct{})}
	go func() {
		defer close(a.ended)
		var said ending
		j.log = &log{to: &said}
		if text, err := j.run(context.WithoutCancel(ctx), argv...); err != nil {
			a.result = agent.Attachment{Failure: err.Error(), Log: string(said)}
			if result := (outcome{}); json.Unmarshal(text, &result) == nil && result.Message != "" {
				a.result.Failure = result.failure(j.log.complaint)
			}
		}
	}()
	return a
}

// Attached waits for the devcontainer's postAttachCommand to end, if it has one.
func (e *Engine) Attached(ctx context.Context) (agent.Attachment, error) {
	c, _ := e.container(agent.Devcontainer)
	if c.attachment == nil {
		return agent.Attachment{}, nil
	}
	select {
	case <-c.attachment.ended:
		return c.attachment.result, nil
	case <-ctx.Done():
		return agent.Attachment{}, ctx.Err()
	}
}
