package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"
	"syscall"

	"github.com/mattn/go-sqlite3"
)

// The ways to open a file. Pragmas go here so that every connection of a pool has them.
const (
	common    = "_busy_timeout=5000&_foreign_keys=1&_stmt_cache_size=64"
	readOnly  = common + "&mode=ro"
	readWrite = common + "&mode=rw&_journal_mode=WAL&_synchronous=FULL&_txlock=immediate"
	inMemory  = common + "&mode=memory"
	// A backup is read without a lock or a -shm file, and so without leaving a trace beside it.
	atRest = readOnly + "&immutable=1"
)

// connect returns a pool of one connection, which is made on first use.
func connect(path, options string) *sql.DB {
	db := sql.OpenDB(connector((&url.URL{Scheme: "file", Path: path, RawQuery: options}).String()))
	db.SetMaxOpenConns(1)
	return db
}

type connector string

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	// The driver takes neither of these in its address. Without the first, macOS leaves a commit in the drive's cache.
	const pragmas = "PRAGMA fullfsync = ON; PRAGMA trusted_schema = OFF"
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, pragmas, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// SQLite's primary result codes.
const (
	codeIO      = 10
	codeCorrupt = 11
	codeFull    = 13
	codeRule    = 19
	codeNotADB  = 26
)

func isCorrupt(err error) bool {
	code, _ := resultCode(err)
	return code == codeCorrupt || code == codeNotADB
}

func isFull(err error) bool {
	code, cause := resultCode(err)
	if code != codeIO {
		cause = err
	}
	return code == codeFull || errors.Is(cause, syscall.ENOSPC) || errors.Is(cause, syscall.EDQUOT) || errors.Is(cause, syscall.EFBIG)
}
