package remote

import (
	"errors"
	"fmt"
	"time"

	"code-browser/lib/wire"
)

// A Cause says what a failure means for the one who asked.
type Cause int

// The causes. Only after Unsure may a write have taken effect.
const (
	Unsure      Cause = iota + 1 // no answer, or one that says nothing
	NoToken                      // or one that the host does not accept
	Forbidden                    // to this account
	Missing                      // or hidden from this account
	Refused                      // as it was put
	RateLimited                  // until a time
)

// A Failure is something that went wrong at a forge. Its message holds no token.
type Failure struct {
	Cause   Cause
	Message string
	Until   time.Time
}

// Fail returns a *Failure.
func Fail(cause Cause, format string, args ...any) error {
	return &Failure{Cause: cause, Message: fmt.Sprintf(format, args...)}
}

// Paused returns the failure of a host that must be left alone until a time.
func Paused(host string, until time.Time) error {
	return &Failure{RateLimited, fmt.Sprintf("%s has asked for a pause in requests; try again after %s", host, until.Local().Format(time.TimeOnly)), until}
}

func (f *Failure) Error() string { return f.Message }

// Unwrap gives the failure its code on the wire.
func (f *Failure) Unwrap() error {
	return &wire.Error{Message: f.Message, Code: [...]wire.Code{
		Unsure: wire.Unavailable, NoToken: wire.Denied, Forbidden: wire.Denied, Missing: wire.NotFound, Refused: wire.Invalid,
		RateLimited: wire.Limit,
	}[f.Cause]}
}

// CauseOf returns 0 for an error that is no Failure.
func CauseOf(err error) Cause {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Cause
	}
	return 0
}
