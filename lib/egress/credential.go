package egress

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
)

// maxPath bounds a path that can be in a credential's scope, in bytes.
const maxPath = 4096

// A Credential is a rule for adding a secret header to some requests. It says where the secret is, and never holds it.
type Credential struct {
	Name string `json:"name"`
	// Host is NAME or NAME:PORT. The port is HTTPS unless it is given.
	Host string `json:"host"`
	// Paths are prefixes of whole segments.
	Paths []string `json:"paths"`
	// Methods are GET and HEAD unless they are given.
	Methods []string `json:"methods,omitempty"`
	// Header is Authorization unless it is given.
	Header string `json:"header,omitempty"`
	// Scheme, such as Bearer, goes before the secret. With User instead, the secret is the password of Basic.
	Scheme string `json:"scheme,omitempty"`
	User   string `json:"user,omitempty"`
	// Exactly one of Env, File, Command and Broker gives the secret.
	Env     string   `json:"env,omitempty"`
	File    string   `json:"file,omitempty"`
	Command []string `json:"command,omitempty"`
	// Broker is a Unix socket that is asked for each request. Paths are then git repositories, and the scope is git's
	// protocol for those alone.
	Broker string `json:"broker,omitempty"`
	// Expires is when the rule stops applying, if it does.
	Expires time.Time `json:"expires,omitzero"`
}

// Checked returns the credential with its defaults filled in and its host in the spelling of Target.String.
func (c Credential) Checked() (Credential, error) {
	target, err := ParseTarget(c.Host, HTTPS)
	if _, literal := target.Addr(); err != nil || literal {
		return c, fmt.Errorf("the host %.80q is not one name; give NAME or NAME:PORT", c.Host)
	}
	c.Host, c.Header = target.String(), cmp.Or(c.Header, "Authorization")
	if c.Broker != "" {
		c.Methods = []string{"GET", "POST"}
	}
	c.Methods = strings.Fields(strings.ToUpper(cmp.Or(strings.Join(c.Methods, " "), "GET HEAD")))
	sources := 0
	for _, size := range []int{len(c.Env), len(c.File), len(c.Command), len(c.Broker)} {
		sources += min(size, 1)
	}
	switch {
	case len(c.Paths) == 0 || slices.ContainsFunc(c.Paths, func(path string) bool { return !isPlainPath(path) }):
		return c, errors.New(`its paths are missing or ambiguous; give prefixes such as "/team/app.git", or "/" for all`)
	case slices.ContainsFunc(c.Methods, func(m string) bool { return !isWord(m) || m == "TRACE" || m == "CONNECT" }):
		return c, errors.New("one of its methods cannot carry a secret; give ones such as GET and POST")
	case !isWord(c.Header) || c.Scheme != "" && !isWord(c.Scheme):
		return c, errors.New("its header and its scheme must each be one word, such as Authorization and Bearer")
	case c.Scheme != "" && c.User != "":
		return c, errors.New("it has both a scheme and a user, which implies Basic; remove one")
	case sources != 1:
		return c, errors.New("it needs one source for its secret; give one of env, file and command")
	}
	return c, nil
}

func isWord(s string) bool {
	return s != "" && !slices.ContainsFunc([]byte(s), func(c byte) bool { return !isAlphanumeric(c) && c != '-' && c != '_' })
}

// Covers reports whether a request to a checked credential's host is in its scope. The path is as it will be sent.
func (c Credential) Covers(method, path string, now time.Time) bool {
	live := c.Expires.IsZero() || now.Before(c.Expires)
	return live && slices.Contains(c.Methods, method) && isPlainPath(path) && slices.ContainsFunc(c.Paths, func(prefix string) bool {
		return strings.HasPrefix(path+"/", strings.TrimSuffix(prefix, "/")+"/")
	})
}

// Git reports whether a request is one of git's smart protocol to a repository among Paths, and whether it is part of
// a push. The target is the path and the query, as they will be sent.
func (c Credential) Git(method, target string) (push, ok bool) {
	for _, repository := range c.Paths {
		if rest, inside := strings.CutPrefix(target, repository+"/"); inside {
			switch method + " " + rest {
			case "GET info/refs?service=git-upload-pack", "POST git-upload-pack":
				return false, true
			case "GET info/refs?service=git-receive-pack", "POST git-receive-pack":
				return true, true
			}
		}
	}
	return false, false
}

// isPlainPath reports whether every server would split a path into the same segments. Servers normalise in too many
// ways to imitate, so a path that any of them might change is in no scope.
func isPlainPath(path string) bool {
	if !strings.HasPrefix(path, "/") || len(path) > maxPath || strings.Contains(path, "//") {
		return false
	}
	for segment := range strings.SplitSeq(path, "/") {
		decoded, err := url.PathUnescape(segment)
		ambiguous := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`/\;%?#`, r) }
		if err != nil || strings.ContainsFunc(decoded, ambiguous) || decoded != "" && strings.Trim(decoded, ". ") == "" {
			return false
		}
	}
	return true
}
