package wire

import (
	"errors"
	"fmt"
)

// A Code is the kind of a failure, for programs. The message beside it is for people.
type Code string

// The codes that a call can fail with.
const (
	Invalid     Code = "invalid"     // the request makes no sense
	NotFound    Code = "not_found"   // it names something that does not exist
	Conflict    Code = "conflict"    // it rests on state that has since changed
	Denied      Code = "denied"      // it is not allowed
	Limit       Code = "limit"       // something is over a stated limit
	Unavailable Code = "unavailable" // the service, or something it needs, cannot be reached
	Internal    Code = "internal"    // anything else
)

// An Error is a failure that crosses the wire. Its message names the cause and, where there is one, the next step.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an *Error with the given code.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the first *Error in err's chain, Internal if there is none, and "" for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Internal
}
