package state

import (
	"database/sql"
	"errors"

	"code-browser/lib/wire"
)

// A Grant lets a token's boxes use the server's GitHub App for some repositories.
type Grant struct {
	Token string `json:"token"`
	// Repositories is OWNER/NAME or OWNER/*, in lower case.
	Repositories string `json:"repositories"`
}

// AddGrant does nothing if the grant has been made.
func (s *Store) AddGrant(g Grant) error {
	var owner Owner
	err := s.db.QueryRow("SELECT owner FROM tokens WHERE name = ?", g.Token).Scan(&owner)
	if errors.Is(err, sql.ErrNoRows) {
		return noToken(g.Token)
	} else if err == nil {
		_, err = s.db.Exec("INSERT OR IGNORE INTO grants (owner, repositories) VALUES (?, ?)", owner, g.Repositories)
	}
	return err
}

// RemoveGrant takes back exactly what AddGrant gave.
func (s *Store) RemoveGrant(g Grant) error {
	none := wire.Errorf(wire.NotFound, "%.70q has no grant of %s; see cb-vm serve token grants", g.Token, g.Repositories)
	return s.changeOne(none, "DELETE FROM grants WHERE repositories = ? AND owner = (SELECT owner FROM tokens WHERE name = ?)", g.Repositories, g.Token)
}

// Grants lists those of every token.
func (s *Store) Grants() ([]Grant, error) {
	rows, err := s.db.Query("SELECT name, repositories FROM grants JOIN tokens USING (owner) ORDER BY 1, 2")
	if err != nil {
		return nil, err
	}
	return collect(rows, func(g *Grant) error { return rows.Scan(&g.Token, &g.Repositories) })
}

// GrantsOf lists the repositories of a token's grants. One that is revoked has none.
func (s *Store) GrantsOf(owner Owner) ([]string, error) {
	rows, err := s.db.Query("SELECT repositories FROM grants JOIN tokens USING (owner) WHERE owner = ? AND hash IS NOT NULL", owner)
	if err != nil {
		return nil, err
	}
	return collect(rows, func(repositories *string) error { return rows.Scan(repositories) })
}
