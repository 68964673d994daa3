package state

import (
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"errors"
	"regexp"
	"strings"
	"time"

	"code-browser/lib/wire"
)

// secretPrefix lets a scanner for leaked secrets tell one of these.
const secretPrefix = "cbt_"

var tokenName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,63}$`)

// An Owner is whoever holds a token, whatever its secret is by now. It is safe in a file's name.
type Owner string

// A Token is all that is known of one, which leaves out its secret.
type Token struct {
	Owner   Owner     `json:"-"`
	Name    string    `json:"name"`
	Created time.Time `json:"created"`
	Revoked bool      `json:"revoked"`
}

// hash needs neither salt nor stretching, since a secret is 130 random bits.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// CreateToken returns the secret of a new token. Only its hash is kept.
func (s *Store) CreateToken(name string) (secret string, err error) {
	if !tokenName.MatchString(name) {
		return "", wire.Errorf(wire.Invalid, "%.70q is no name for a token; use up to 64 letters, digits and ._@-", name)
	}
	secret = secretPrefix + rand.Text()
	taken := wire.Errorf(wire.Conflict, "there is a token called %s; choose another name, or rotate that one", name)
	return secret, s.changeOne(taken, "INSERT INTO tokens (owner, name, hash, created) VALUES (?, ?, ?, ?) ON CONFLICT (name) DO NOTHING",
		strings.ToLower(rand.Text()[:16]), name, hash(secret), time.Now().Unix())
}

// RotateToken gives a token a new secret, even if it was revoked. It keeps all that it owns.
func (s *Store) RotateToken(name string) (secret string, err error) {
	secret = secretPrefix + rand.Text()
	return secret, s.changeOne(noToken(name), "UPDATE tokens SET hash = ? WHERE name = ?", hash(secret), name)
}

// RevokeToken leaves a token with no secret.
func (s *Store) RevokeToken(name string) error {
	return s.changeOne(noToken(name), "UPDATE tokens SET hash = NULL WHERE name = ?", name)
}

func noToken(name string) error {
	return wire.Errorf(wire.NotFound, "there is no token called %.70q; see cb-vm serve token list", name)
}

// changeOne returns unchanged if the statement touched no row.
func (s *Store) changeOne(unchanged error, statement string, args ...any) error {
	result, err := s.db.Exec(statement, args...)
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n > 0 {
		return err
	}
	return unchanged
}

// Tokens lists them in order of name.
func (s *Store) Tokens() ([]Token, error) {
	rows, err := s.db.Query("SELECT owner, name, created, hash IS NULL FROM tokens ORDER BY name")
	if err != nil {
		return nil, err
	}
	return collect(rows, func(t *Token) error {
		var created int64
		err := rows.Scan(&t.Owner, &t.Name, &created, &t.Revoked)
		t.Created = time.Unix(created, 0).UTC()
		return err
	})
}

// TokenName is for the log, so it gives the owner itself if the name cannot be read.
func (s *Store) TokenName(owner Owner) (name string) {
	if s.db.QueryRow("SELECT name FROM tokens WHERE owner = ?", owner).Scan(&name) != nil {
		return string(owner)
	}
	return name
}

// Revoked returns the set of owners whose tokens are.
func (s *Store) Revoked() (map[Owner]bool, error) {
	tokens, err := s.Tokens()
	revoked := map[Owner]bool{}
	for _, t := range tokens {
		if t.Revoked {
			revoked[t.Owner] = true
		}
	}
	return revoked, err
}

// Authenticate returns the token that has a secret, or false.
func (s *Store) Authenticate(secret string) (t Token, ok bool, err error) {
	err = s.db.QueryRow("SELECT owner, name FROM tokens WHERE hash = ?", hash(secret)).Scan(&t.Owner, &t.Name)
	if errors.Is(err, sql.ErrNoRows) {
		return t, false, nil
	}
	return t, err == nil, err
}
