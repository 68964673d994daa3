package forge

import (
	"context"
	"crypto/rsa"
	"fmt"
	"maps"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

const (
	// A JWT starts early and ends before GitHub's limit of ten minutes, in case the clocks differ.
	skew, jwtLife = time.Minute, 5 * time.Minute
	// renewal is how long before it expires a token is replaced.
	renewal = 5 * time.Minute
)

// A Purpose is what a token is for. It gets no more rights than that needs.
type Purpose int

// The purposes.
const (
	Fetching Purpose = iota
	Pushing
	Proposing
)

func (p Purpose) permissions() map[string]string {
	switch p {
	case Pushing:
		return map[string]string{"contents": "write"}
	case Proposing:
		return map[string]string{"contents": "read", "pull_requests": "write"}
	}
	return map[string]string{"contents": "read"}
}

// An App is a GitHub App. It keeps its tokens in memory only.
type App struct {
	// Host is the only one that it serves.
	Host egress.Target
	id   string
	key  *rsa.PrivateKey

	mu     sync.Mutex
	tokens map[scope]minted
}

type scope struct {
	path    string
	purpose Purpose
}

type minted struct {
	Token        string
	Expires      time.Time `json:"expires_at"`
	Repositories []struct {
		Path string `json:"full_name"`
	}
}

// LoadApp reads the private key that GitHub made for an App.
func LoadApp(host, id, keyFile string) (*App, error) {
	target, err := egress.ParseTarget(host, egress.HTTPS)
	if err != nil {
		return nil, fmt.Errorf("the GitHub App's host: %w", err)
	}
	text, err := os.ReadFile(keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot read the GitHub App's key: %w", err)
	}
	key, err := jwt.ParseRSAPrivateKeyFromPEM(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a GitHub App's key; give the .pem file that GitHub made", keyFile)
	}
	return &App{Host: target, id: id, key: key, tokens: map[scope]minted{}}, nil
}

// Token returns a token for one repository and one purpose. Whether the caller may have it is not its concern.
func (a *App) Token(ctx context.Context, c *Client, repo Repository, purpose Purpose) (string, error) {
	if repo.Host != a.Host {
		return "", wire.Errorf(wire.Denied, "the server's GitHub App is on %s, not %s", a.Host.Host, repo.Host.Host)
	}
	key := scope{strings.ToLower(repo.Path), purpose}
	a.mu.Lock()
	maps.DeleteFunc(a.tokens, func(_ scope, m minted) bool { return time.Until(m.Expires) < renewal })
	m, ok := a.tokens[key]
	a.mu.Unlock()
	if ok {
		return m.Token, nil
	}
	m, err := a.mint(ctx, c, repo, purpose)
	if err != nil {
		return "", err
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tokens[key] = m
	return m.Token, nil
}

func (a *App) mint(ctx context.Context, c *Client, repo Repository, purpose Purpose) (minted, error) {
	name, err := repo.onGitHub()
	if err != nil {
		return minted{}, err
	}
	now := time.Now()
	proof, err := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
		Issuer: a.id, IssuedAt: jwt.NewNumericDate(now.Add(-skew)), ExpiresAt: jwt.NewNumericDate(now.Add(jwtLife)),
	}).SignedString(a.key)
	if err != nil {
		return minted{}, err
	}
	type wish struct {
		Repositories []string          `json:"repositories"`
		Permissions  map[string]string `json:"permissions"`
	}
	installation, err := call[struct{ ID int64 }](ctx, c, request[wish]{
		what: "find where the server's GitHub App is installed on " + repo.Path, url: repo.api() + "/repos/" + repo.Path + "/installation", token: proof,
	})
	if err != nil {
		return minted{}, err
	}
	m, err := call[minted](ctx, c, request[wish]{
		what: "have the server's GitHub App mint a token for " + repo.Path, token: proof,
		url:  fmt.Sprint(repo.api(), "/app/installations/", installation.ID, "/access_tokens"),
		body: &wish{[]string{name}, purpose.permissions()},
	})
	if err == nil && (m.Token == "" || len(m.Repositories) != 1 || !strings.EqualFold(m.Repositories[0].Path, repo.Path)) {
		return minted{}, wire.Errorf(wire.Unavailable, "the forge minted a token that is not for %s alone, so it is not used", repo.Path)
	}
	return m, err
}
