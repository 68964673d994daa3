package proxy

import (
	"bytes"
	"errors"
	"net/http"
	"slices"
	"strings"
)

// addCredential prepares any request to a host that has credentials. Even one that gets none has its reply searched,
// since a server may repeat later what it was sent earlier.
func (e *exchange) addCredential(h http.Header) error {
	// A compressed reply, a piece of one and another protocol would each get a secret past the search.
	h.Set("Accept-Encoding", "identity")
	for _, name := range []string{"Range", "Request-Range", "If-Range", "Upgrade", "Connection"} {
		delete(h, name)
	}
	for _, key := range e.keys {
		value, hide, err := key.Value()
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
