//go:build cgo

package database

import (
	"errors"

	"github.com/mattn/go-sqlite3"
)

// resultCode returns SQLite's code for an error, or 0, and the system's reason behind it.
func resultCode(err error) (code int, cause error) {
	e, _ := errors.AsType[sqlite3.Error](err)
	return int(e.Code), e.SystemErrno
}
