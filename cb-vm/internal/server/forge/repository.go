// Package forge speaks for a dev box to the host of its repository: it mints a GitHub App's tokens, and opens pull
// requests. Nothing that it returns holds a secret, except the tokens themselves.
package forge

import (
	"net/url"
	"slices"
	"strings"

	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

// maxAddress bounds a repository's URL, in bytes.
const maxAddress = 1 << 10

// A Repository is one that git reaches over HTTPS. Its fields are safe in a URL as they are.
type Repository struct {
	Host egress.Target
	// Path has no slash at either end, and no .git.
	Path string
}

// ParseRepository reads an https URL. Its errors never repeat that, since it may hold a password.
func ParseRepository(address string) (Repository, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || len(address) > maxAddress || u.Scheme != "https" || u.RawQuery != "" || u.Fragment != "":
		return Repository{}, wire.Errorf(wire.Invalid, "the repository must be an https URL, such as https://github.com/OWNER/NAME")
	case u.User != nil:
		return Repository{}, wire.Errorf(wire.Invalid, "the repository's URL holds a user or a password, which the box would see; give the token apart")
	}
	host, err := egress.ParseTarget(u.Host, egress.HTTPS)
	if _, literal := host.Addr(); err != nil || literal {
		return Repository{}, wire.Errorf(wire.Invalid, "the repository's host must be a name, not an address")
	}
	path := strings.TrimSuffix(strings.Trim(u.EscapedPath(), "/"), ".git")
	if slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return !isName(name) }) {
		return Repository{}, wire.Errorf(wire.Invalid, "the repository's path must be names of letters, digits and ._-~, such as OWNER/NAME")
	}
	return Repository{host, path}, nil
}

func isName(s string) bool {
	return strings.Trim(s, ".") != "" && strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-~") == ""
}

func (r Repository) origin() string { return "https://" + strings.TrimSuffix(r.Host.String(), ":443") }

// String returns the one spelling of its URL.
func (r Repository) String() string { return r.origin() + "/" + r.Path }

// CloneURL has the suffix without which some hosts answer git with a redirect.
func (r Repository) CloneURL() string { return r.String() + ".git" }

// api is made from the host alone, so that a token goes to no other owner's server.
func (r Repository) api() string {
	if name := r.Host.Host; r.Host.Port == egress.HTTPS && (name == "github.com" || strings.HasSuffix(name, ".ghe.com")) {
		return "https://api." + name
	}
	return r.origin() + "/api/v3"
}

// onGitHub splits the path as GitHub does.
func (r Repository) onGitHub() (name string, err error) {
	_, name, ok := strings.Cut(r.Path, "/")
	if !ok || strings.Contains(name, "/") {
		return "", wire.Errorf(wire.Invalid, "%s is not a repository on GitHub, whose paths are OWNER/NAME", r)
	}
	return name, nil
}

// ParseGrant reads OWNER/NAME, or OWNER/* for all of an owner's repositories, and returns its one spelling.
func ParseGrant(text string) (string, error) {
	if owner, name, _ := strings.Cut(text, "/"); !isName(owner) || name != "*" && !isName(name) {
		return "", wire.Errorf(wire.Invalid, "%.100q names no repositories; give OWNER/NAME or OWNER/*", text)
	}
	return strings.TrimSuffix(strings.ToLower(text), ".git"), nil
}

// Among reports whether one of the grants covers the repository. GitHub ignores case.
func (r Repository) Among(grants []string) bool {
	path := strings.ToLower(r.Path)
	owner, _, _ := strings.Cut(path, "/")
	return strings.Count(path, "/") == 1 && (slices.Contains(grants, path) || slices.Contains(grants, owner+"/*"))
}
