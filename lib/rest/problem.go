package rest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"code-browser/lib/wire"
)

// ProblemMedia is the media type of a Problem.
const ProblemMedia = "application/problem+json"

// A ProblemType is a kind of failure, for programs.
type ProblemType string

// The types of problem.
const (
	Invalid         ProblemType = "urn:cb:problem:invalid"
	Unauthenticated ProblemType = "urn:cb:problem:unauthenticated"
	Denied          ProblemType = "urn:cb:problem:denied"
	NotFound        ProblemType = "urn:cb:problem:not-found"
	WrongMethod     ProblemType = "urn:cb:problem:wrong-method"
	Conflict        ProblemType = "urn:cb:problem:conflict"
	TooLarge        ProblemType = "urn:cb:problem:too-large"
	OverLimit       ProblemType = "urn:cb:problem:limit"
	Full            ProblemType = "urn:cb:problem:full"
	Internal        ProblemType = "urn:cb:problem:internal"
	Unavailable     ProblemType = "urn:cb:problem:unavailable"
)

type problemKind struct {
	kind   ProblemType
	status int
	code   wire.Code
	title  string
}

// problemKinds has the usual type for each code before any other.
var problemKinds = []problemKind{
	{Invalid, http.StatusBadRequest, wire.Invalid, "The request is invalid"},
	{Denied, http.StatusForbidden, wire.Denied, "That is not allowed"},
	{NotFound, http.StatusNotFound, wire.NotFound, "There is no such thing"},
	{Conflict, http.StatusConflict, wire.Conflict, "That does not fit the present state"},
	{OverLimit, http.StatusUnprocessableEntity, wire.Limit, "That is over a limit"},
	{Unavailable, http.StatusServiceUnavailable, wire.Unavailable, "Something that is needed is unavailable"},
	{Unauthenticated, http.StatusUnauthorized, wire.Denied, "A valid token is needed"},
	{WrongMethod, http.StatusMethodNotAllowed, wire.Invalid, "The path does not take that method"},
	{TooLarge, http.StatusRequestEntityTooLarge, wire.Limit, "The request is too large"},
	{Full, http.StatusUnprocessableEntity, wire.Limit, "The host is full"},
}

func findKind(matches func(problemKind) bool) problemKind {
	for _, k := range problemKinds {
		if matches(k) {
			return k
		}
	}
	return problemKind{Internal, http.StatusInternalServerError, wire.Internal, "The server failed"}
}

func (t ProblemType) kind() problemKind {
	return findKind(func(k problemKind) bool { return k.kind == t })
}

// A Problem is a failure, as RFC 9457 has it. wire.CodeOf gives its code.
type Problem struct {
	Type   ProblemType `json:"type"`
	Title  string      `json:"title"`
	Status int         `json:"status"`
	// Detail names the cause and, where there is one, the next step.
	Detail string `json:"detail"`
}

// Errorf returns a problem of the type.
func (t ProblemType) Errorf(format string, args ...any) error {
	return t.kind().problem(fmt.Sprintf(format, args...))
}

// Of reports whether err is a problem of the type.
func (t ProblemType) Of(err error) bool {
	p, ok := errors.AsType[*Problem](err)
	return ok && p.Type == t
}

func (k problemKind) problem(detail string) *Problem {
	return &Problem{Type: k.kind, Title: k.title, Status: k.status, Detail: detail}
}

// ProblemOf describes any error.
func ProblemOf(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p.Type.kind().problem(err.Error())
	}
	code := wire.CodeOf(err)
	return findKind(func(k problemKind) bool { return k.code == code }).problem(err.Error())
}

func (p *Problem) Error() string { return fmt.Sprintf("%.2000s", cmp.Or(p.Detail, p.Title)) }

func (p *Problem) Unwrap() error { return &wire.Error{Code: p.Type.kind().code, Message: p.Error()} }
