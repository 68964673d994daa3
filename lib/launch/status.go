package launch

import (
	"context"
	"errors"
	"fmt"

	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// Status describes the profile's supervisor, of whatever build. It starts nothing, and returns nil if there is none.
func Status(ctx context.Context, p profile.Profile) (*api.SupervisorStatus, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	status, err := api.Status.Call(ctx, &wire.Client{Dial: p.Dial}, wire.None{})
	switch {
	case Absent(err):
		return nil, nil
	case errors.Is(err, context.DeadlineExceeded):
		return nil, fmt.Errorf("the supervisor (pid %d) does not answer; run cb stop", readOwner(p).pid)
	case err != nil:
		return nil, err
	}
	return &status, nil
}
