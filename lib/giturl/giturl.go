// Package giturl reads the URL of a git repository, and keeps its credentials apart from what may be shown.
package giturl

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"

	"code-browser/lib/wire"
)

// MaxLength bounds a URL, in bytes.
const MaxLength = 4 << 10

// Schemes lists the protocols that cb lets git use.
func Schemes() []string { return []string{"https", "http", "ssh", "git", "file"} }

// A URL is the address of a repository. It prints without its credentials. The zero value is no address.
type URL struct {
	scheme string // empty for the scp style, [user@]host:path
	login  string // the account on an ssh server and its "@": part of the address, and no secret
	host   string
	path   string
	// secret is the user and password of an HTTP URL, as they were typed. A user alone is often a token.
	secret string
}

// Is reports whether s is meant as a URL, even one that Parse refuses, rather than as a path, a revision or PATH:LINE.
// So the scp style needs a user, or else a host with a dot and a path that ends in .git or holds a slash.
func Is(s string) bool {
	before, after, found := strings.Cut(s, ":")
	switch {
	case !found || before == "" || after == "" || strings.ContainsAny(before, "/ {^~"):
		return false
	case strings.HasPrefix(after, "//"):
		return true
	case after[0] == ':' && !strings.Contains(before, "["):
		return before == "ext" || before == "fd" || strings.Contains(after, "://")
	case strings.Trim(after, "0123456789:-") == "":
		return false
	}
	return strings.Contains(before, "@") || strings.HasSuffix(after, ".git") ||
		strings.Contains(before, ".") && strings.Contains(after, "/")
}

// Parse reads a URL with one of Schemes, or in the scp style. Its errors never repeat s, which may hold a password.
func Parse(s string) (URL, error) {
	before, after, found := strings.Cut(s, ":")
	switch {
	case len(s) > MaxLength:
		return URL{}, wire.Errorf(wire.Limit, "the URL is over the limit of %d KiB; give the one that git clone takes", MaxLength>>10)
	case strings.ContainsFunc(s, unicode.IsControl):
		return URL{}, refuse("holds a control character")
	case strings.HasPrefix(s, "-"):
		return URL{}, refuse("looks like an option")
	case !found || strings.Contains(before, "/"):
		return URL{}, refuse("names no protocol or host")
	case strings.HasPrefix(after, ":") && !strings.Contains(before, "["):
		return URL{}, refuse("names a program for git to run")
	}
	var u URL
	var err error
	if rest, ok := strings.CutPrefix(after, "//"); ok {
		u, err = parseFull(strings.ToLower(before), rest)
	} else {
		u, err = parseSCP(s)
	}
	if err != nil {
		return URL{}, err
	}
	if trimmed := strings.TrimRight(u.path, "/"); trimmed != "" {
		u.path = trimmed
	}
	switch {
	case u.host == "" && u.scheme != "file":
		return URL{}, refuse("names no host")
	case u.path == "":
		return URL{}, refuse("names no repository")
	case optionLike(u.login) || optionLike(u.host) || optionLike(u.path):
		return URL{}, refuse("has a part that looks like an option")
	}
	return u, nil
}

func parseFull(scheme, rest string) (URL, error) {
	if !slices.Contains(Schemes(), scheme) {
		return URL{}, refuse("has a protocol that cb does not use")
	}
	authority, _, _ := strings.Cut(rest, "/")
	at := strings.LastIndexByte(authority, '@')
	u := URL{scheme: scheme, host: strings.ToLower(authority[at+1:]), path: rest[len(authority):]}
	userinfo, web := authority[:max(at, 0)], scheme == "http" || scheme == "https"
	keepsUser := userinfo != "" && (web || userinfo[0] != ':')
	// A slash in a password makes the start of it pass for a port, and the rest for a path.
	_, port, hasPort := strings.Cut(u.host[strings.LastIndexByte(u.host, ']')+1:], ":")
	if strings.Trim(port, "0123456789") != "" || hasPort && !keepsUser && strings.Contains(strings.ReplaceAll(u.path, "/@", ""), "@") {
		return URL{}, wire.Errorf(wire.Invalid, "the URL's port cannot be told from a path or a password; start the path with a slash, and write one in a password as %%2F")
	}
	switch {
	case web:
		if strings.ContainsAny(u.path, "?#") {
			return URL{}, refuse("has a query or a fragment")
		}
		if u.secret = userinfo; strings.ContainsFunc(unescape(userinfo), unicode.IsControl) {
			return URL{}, refuse("holds a control character")
		}
	case keepsUser:
		user, _, _ := strings.Cut(userinfo, ":") // ssh takes no password from a URL
		u.login = user + "@"
	}
	return u, nil
}

func parseSCP(s string) (URL, error) {
	colon := strings.IndexByte(s, ':')
	if bracket := strings.Index(s, "]:"); bracket >= 0 && strings.Contains(s[:colon], "[") {
		colon = bracket + 1
	}
	at := strings.LastIndexByte(s[:colon], '@')
	if first, _, _ := strings.Cut(s[colon:], "/"); at < 0 && strings.Contains(first, "@") {
		return URL{}, refuse("seems to hold a password but names no protocol")
	}
	return URL{login: s[:at+1], host: s[at+1 : colon], path: s[colon+1:]}, nil
}

func optionLike(part string) bool {
	return strings.HasPrefix(strings.TrimPrefix(unescape(part), "["), "-")
}

// unescape leaves a stray percent sign alone, as git does.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

func refuse(why string) error {
	return wire.Errorf(wire.Invalid, "the URL %s; give one like https://host/project, ssh://host/project, user@host:project or file:///path", why)
}

// IsZero reports whether u is no address.
func (u URL) IsZero() bool { return u == URL{} }

// String returns the URL without its credentials.
func (u URL) String() string {
	switch {
	case u.IsZero():
		return ""
	case u.scheme == "":
		return u.login + u.host + ":" + u.path
	}
	return u.Origin() + u.path
}

// Origin returns what comes before the path of a URL that has a scheme.
func (u URL) Origin() string { return u.scheme + "://" + u.login + u.host }

// Reveal returns the URL with its credentials. It is for cb-git alone, never for a screen, a log or a command line.
func (u URL) Reveal() string {
	if u.secret == "" {
		return u.String()
	}
	return u.scheme + "://" + u.secret + "@" + u.host + u.path
}

// Credentials returns the user and the password of an HTTP URL. Either may be empty.
func (u URL) Credentials() (user, password string) {
	user, password, _ = strings.Cut(u.secret, ":")
	return unescape(user), unescape(password)
}

// Key is the same for two spellings of one address: servers take a path with or without ".git".
func (u URL) Key() string {
	if u.scheme == "file" {
		return u.String()
	}
	return strings.TrimSuffix(u.String(), ".git")
}

// Name returns the repository's own name, such as "app" for https://host/team/app.git.
func (u URL) Name() string {
	if name := strings.Trim(path.Base(strings.TrimSuffix(u.path, ".git")), "/."); name != "" {
		return name
	}
	return u.host
}

// Parts returns the scheme, which is empty for the scp style, the host with any port, and the path.
func (u URL) Parts() (scheme, host, path string) { return u.scheme, u.host, u.path }
