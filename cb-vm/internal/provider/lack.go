package provider

import (
	"errors"
	"strings"
)

// lacks are problems that can each be mended without the others.
type lacks []string

func (l lacks) Error() string { return strings.Join(l, ". ") }

// Lacking joins the errors that are not nil into one, on one line, so that the user learns of them all at once.
func Lacking(errs ...error) error {
	var all lacks
	for _, err := range errs {
		all = append(all, Problems(err)...)
	}
	if all == nil {
		return nil
	}
	return all
}

// Problems takes apart what Lacking has joined. Any other error is one problem.
func Problems(err error) []string {
	if all, ok := errors.AsType[lacks](err); ok || err == nil {
		return all
	}
	return []string{err.Error()}
}
