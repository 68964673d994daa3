package database

import (
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"time"

	"code-browser/lib/api"
)

// A Tx is a transaction. After its first failure it does nothing and finds nothing, and that failure is what Read or
// Write returns, so statements need no checks of their own.
//
// Paths are stored in their quoted form, and times as milliseconds since 1970 with NULL for the zero time.
type Tx struct {
	tx      *sql.Tx
	err     error
	changed bool
}

// Exec runs a statement.
func (t *Tx) Exec(query string, args ...any) {
	if t.err != nil {
		return
	}
	result, err := t.tx.Exec(query, encode(args)...)
	if t.err = err; err == nil {
		n, _ := result.RowsAffected() // SQLite always knows
		t.changed = t.changed || n > 0
	}
}

// A Row copies its columns into variables.
type Row func(dest ...any)

// Rows runs a query.
func (t *Tx) Rows(query string, args ...any) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		if t.err != nil {
			return
		}
		rows, err := t.tx.Query(query, encode(args)...)
		if t.err = err; err != nil {
			return
		}
		defer rows.Close()
		scan := func(dest ...any) { t.err = errors.Join(t.err, rows.Scan(decode(dest)...)) }
		for t.err == nil && rows.Next() {
			if !yield(scan) {
				return
			}
		}
		t.err = errors.Join(t.err, rows.Err())
	}
}

// Value returns the first column of a query's first row, or the zero value if it has none.
func Value[T any](t *Tx, query string, args ...any) (value T) {
	for scan := range t.Rows(query, args...) {
		scan(&value)
		break
	}
	return value
}

// Column returns the one column of a query.
func Column[T any](t *Tx, query string, args ...any) (values []T) {
	for scan := range t.Rows(query, args...) {
		var value T
		scan(&value)
		values = append(values, value)
	}
	return values
}

// transact runs f, and commits if f succeeds and keep is set.
func transact(db *sql.DB, keep bool, f func(*Tx) error) (changed bool, err error) {
	tx, err := db.Begin()
	if err != nil {
		return false, err
	}
	defer func() { _ = tx.Rollback() }() // has nothing to do after a commit
	t := &Tx{tx: tx}
	switch err := f(t); {
	case t.err != nil:
		return false, t.err
	case err != nil || !keep:
		return t.changed, err
	}
	return t.changed, tx.Commit()
}

func encode(args []any) []any {
	for i, arg := range args {
		switch arg := arg.(type) {
		case api.Path:
			args[i] = arg.Quoted()
		case time.Time:
			args[i] = sql.NullInt64{Int64: arg.UnixMilli(), Valid: !arg.IsZero()}
		}
	}
	return args
}

func decode(dest []any) []any {
	for i, d := range dest {
		switch d := d.(type) {
		case *api.Path:
			dest[i] = (*pathColumn)(d)
		case *time.Time:
			dest[i] = (*timeColumn)(d)
		}
	}
	return dest
}

type pathColumn api.Path

func (p *pathColumn) Scan(src any) error {
	quoted, ok := src.(string)
	if !ok {
		return fmt.Errorf("a path is stored as %T", src)
	}
	return (*api.Path)(p).UnmarshalText([]byte(quoted))
}

type timeColumn time.Time

func (t *timeColumn) Scan(src any) error {
	var millis sql.NullInt64
	err := millis.Scan(src)
	if *t = (timeColumn{}); millis.Valid {
		*t = timeColumn(time.UnixMilli(millis.Int64).UTC())
	}
	return err
}
