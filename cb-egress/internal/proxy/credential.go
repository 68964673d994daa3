package proxy

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"code-browser/cb-egress/internal/dial"
	"code-browser/cb-egress/internal/pushes"
	"code-browser/cb-egress/internal/secret"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

func covers(k *secret.Key, r *http.Request) bool {
	_, isGit := k.Git(r.Method, r.URL.RequestURI())
	return k.Covers(r.Method, r.URL.EscapedPath(), time.Now()) && (k.Broker == "" || isGit)
}

// valueOf returns what a credential's header is set to, and what to hide. A broker is troubled only for its own requests.
func (e *exchange) valueOf(key *secret.Key, r *http.Request) (string, secret.Mask, error) {
	switch {
	case key.Broker == "":
		return key.Value()
	case key != e.key:
		return "", key.Known(), nil
	}
	var access api.GitAccess
	if access.Push, _ = key.Git(r.Method, r.URL.RequestURI()); access.Push && r.Method == http.MethodPost {
		var seen bytes.Buffer
		updates, whole := pushes.Read(io.TeeReader(r.Body, &seen))
		access.Updates, access.Opaque = updates, !whole || r.Header["Content-Encoding"] != nil
		r.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(&seen, r.Body), r.Body}
	}
	value, hide, err := key.Ask(e.lifetime, access)
	if wire.CodeOf(err) == wire.Denied {
		err = dial.Refused{Decision: egress.Refusal(err.Error())}
	}
	return value, hide, err
}

// addCredential prepares any request to a host that has credentials. Even one that gets none has its reply searched,
// since a server may repeat later what it was sent earlier.
func (e *exchange) addCredential(r *http.Request) error {
	h := r.Header
	// A compressed reply, a piece of one and another protocol would each get a secret past the search.
	h.Set("Accept-Encoding", "identity")
	for _, name := range []string{"Range", "Request-Range", "If-Range", "Upgrade", "Connection"} {
		delete(h, name)
	}
	for _, key := range e.keys {
		value, hide, err := e.valueOf(key, r)
		if e.mask = append(e.mask, hide...); key != e.key {
			continue
		}
		if err != nil {
			return err
		}
		for name := range h {
			if overridesRequestLine(name) {
				delete(h, name)
			}
		}
		h.Set(key.Header, value)
		e.added.Store(true)
	}
	// Credentials often share a secret, and each spelling costs a pass over the reply.
	slices.SortFunc(e.mask, bytes.Compare)
	e.mask = slices.CompactFunc(e.mask, bytes.Equal)
	return nil
}

// overridesRequestLine reports whether some servers let a header replace the method, the path or the host that was checked.
func overridesRequestLine(name string) bool {
	switch name = strings.ReplaceAll(strings.ToLower(name), "_", "-"); name {
	case "x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-original-uri", "x-rewrite-url", "forwarded":
		return true
	}
	return strings.HasPrefix(name, "x-forwarded-")
}

// hideSecrets deals with the head of a reply.
func (e *exchange) hideSecrets(reply *http.Response) error {
	if slices.ContainsFunc(reply.Header["Content-Encoding"], func(coding string) bool { return !strings.EqualFold(coding, "identity") }) {
		return errors.New("the server compressed its reply unasked, so it cannot be searched for secrets")
	}
	for name, values := range reply.Header {
		for i, value := range values {
			values[i] = e.mask.Text(value)
		}
		if e.mask.InName(name) {
			delete(reply.Header, name)
		}
	}
	return nil
}
