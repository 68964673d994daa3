package proxy

import (
	"net/http"
	"slices"

	"code-browser/lib/authority"
	"code-browser/lib/egress"
	"code-browser/lib/oci"
)

// A Cache takes a door's requests for the blobs and manifests of some registries.
type Cache struct {
	Registries []egress.Target
	// Authority is one that the door's clients trust for those hosts.
	Authority *authority.Authority
	Transport http.RoundTripper
}

// cached reports whether the session is with a registry of the cache. One that has a credential is not, since the
// cache would have to be given the secret.
func (s *session) cached() bool {
	cache := s.client.cache
	return cache != nil && len(s.keys) == 0 && slices.Contains(cache.Registries, s.target)
}

// send sends a request on: to the cache if it is for that, and otherwise, or if the cache is down, to its target.
func (e *exchange) send(r *http.Request) (*http.Response, error) {
	if e.cached() && r.Method == http.MethodGet && r.URL.Scheme == "https" && r.ContentLength == 0 {
		if _, named := oci.ParseObject(r.URL.Path); named {
			if reply, err := e.client.cache.Transport.RoundTrip(r); err == nil {
				return reply, nil
			}
		}
	}
	return e.regime.transport.RoundTrip(r)
}
