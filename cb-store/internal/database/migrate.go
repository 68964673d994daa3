package database

import (
	"crypto/sha256"
	"database/sql"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"code-browser/lib/api"
)

// applicationID is "cbrv", in the file's header.
const applicationID = 0x63627276

const ledger = `CREATE TABLE migrations (number INTEGER PRIMARY KEY, sha256 TEXT NOT NULL, applied INTEGER NOT NULL) STRICT`

// A migration that has been released is never edited: its hash is in every store.
//
//go:embed migrations/*.sql
var migrationFiles embed.FS

// A format is the migrations that a build knows, in order. A store's level is how many of them it has had.
type format []string

func currentFormat() (f format) {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql") // the pattern is valid, and the result sorted
	for _, name := range names {
		script, _ := migrationFiles.ReadFile(name) // it is embedded
		f = append(f, string(script))
	}
	return f
}

func (f format) hashes() (hashes []string) {
	for _, script := range f {
		sum := sha256.Sum256([]byte(script))
		hashes = append(hashes, hex.EncodeToString(sum[:]))
	}
	return hashes
}

// migrate takes db up from a level, all the way or not at all.
func (f format) migrate(db *sql.DB, level int) error {
	_, err := transact(db, true, func(tx *Tx) error {
		if level == 0 {
			tx.Exec(fmt.Sprintf("PRAGMA application_id = %d; %s", applicationID, ledger))
		}
		for i, hash := range f.hashes()[level:] {
			tx.Exec(f[level+i])
			tx.Exec(`INSERT INTO migrations VALUES (?, ?, ?)`, level+i+1, hash, time.Now())
		}
		tx.Exec(fmt.Sprintf("PRAGMA user_version = %d", len(f)))
		return nil
	})
	return err
}

// blank returns an empty store in memory.
func (f format) blank() (*sql.DB, error) {
	db := connect("/blank", inMemory)
	if err := f.migrate(db, 0); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// A shape is what a file says of itself.
type shape struct {
	applicationID int
	hashes        []string
	schema        []string
}

func readShape(db *sql.DB) (s shape, err error) {
	_, err = transact(db, false, func(tx *Tx) error {
		s.applicationID = Value[int](tx, `PRAGMA application_id`)
		s.schema = Column[string](tx, `SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`)
		if slices.Contains(s.schema, ledger) {
			s.hashes = Column[string](tx, `SELECT sha256 FROM migrations ORDER BY number`)
		}
		return nil
	})
	return s, err
}

// A finding is a store's condition. Its reason is a clause about the file.
type finding struct {
	condition api.StoreCondition
	reason    string
	level     int
}

func damaged(reason string) finding {
	return finding{condition: api.StoreDamaged, reason: "is damaged (" + reason + ")"}
}

// judge compares a file's shape with the one that this build's migrations give, as far as both go.
func judge(found, want shape) finding {
	level := len(found.hashes)
	switch {
	case found.applicationID != applicationID || level == 0:
		return finding{api.StoreForeign, "belongs to another program", 0}
	case !slices.Equal(found.hashes[:len(want.hashes)], want.hashes):
		return finding{api.StoreForeign, "was written by another branch of cb", level}
	case level > len(want.hashes):
		return finding{api.StoreNewer, "was written by a newer cb", level}
	case !slices.Equal(found.schema, want.schema):
		return finding{api.StoreForeign, "has had its tables altered by another program", level}
	}
	return finding{condition: api.StoreOK, level: level}
}

// examine judges an open file. Being thorough takes reading all of it.
func (f format) examine(db *sql.DB, thorough bool) (finding, error) {
	found, err := readShape(db)
	verdict := "ok"
	if err == nil && thorough {
		err = db.QueryRow(`PRAGMA quick_check(1)`).Scan(&verdict)
	}
	switch {
	case isCorrupt(err):
		return damaged(err.Error()), nil
	case err != nil:
		return finding{}, err
	case verdict != "ok":
		return damaged("it fails SQLite's check"), nil
	}
	model, err := f[:min(len(f), len(found.hashes))].blank()
	if err != nil {
		return finding{}, err
	}
	defer model.Close()
	want, err := readShape(model)
	return judge(found, want), err
}
