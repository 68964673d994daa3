// Package cache answers a registry's clients: from the store if the registry says that it would, or else from the registry.
package cache

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"code-browser/cb-regcache/internal/store"
	"code-browser/cb-regcache/internal/upstream"
	"code-browser/lib/oci"
)

const (
	// DefaultTakeover is how long a request waits for another's fetch of the same object.
	DefaultTakeover = 20 * time.Second
	// DefaultClientStall is how long a fetch waits for its client to take one piece.
	DefaultClientStall = 5 * time.Minute
)

// A Cache serves any number of registries from one store. It must not be copied.
type Cache struct {
	Store *store.Store
	// Record is called from many goroutines.
	Record func(Event)
	// Takeover and ClientStall replace their defaults, if they are set.
	Takeover, ClientStall time.Duration

	flights flights
}

// Serve answers one request that is meant for a registry.
func (c *Cache) Serve(w http.ResponseWriter, r *http.Request, registry upstream.Registry) {
	x := &exchange{cache: c, registry: registry, request: r, reply: &reply{ResponseWriter: w}, kind: Pass}
	var (
		named bool
		err   error
	)
	switch x.object, named = oci.ParseObject(r.URL.Path); {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		err = problem{http.StatusMethodNotAllowed, "UNSUPPORTED", "a mirror only pulls; push to " + registry.Host + " itself"}
	case !isRegistryPath(r.URL.Path):
		err = problem{http.StatusNotFound, "UNSUPPORTED", "this is a mirror of " + registry.Host + ", and serves only /v2/"}
	case named && r.Method == http.MethodGet:
		err = x.get()
	default:
		err = x.pass()
	}
	x.finish(err)
}

// isRegistryPath admits only a path that every server reads alike, since it is passed on as it is. To some, "..;" and a
// backslash are ways out of /v2/.
func isRegistryPath(path string) bool {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-:+=@"
	rest, ok := strings.CutPrefix(strings.TrimSuffix(path, "/")+"/", "/v2/")
	for part := range strings.SplitSeq(strings.TrimSuffix(rest, "/"), "/") {
		ok = ok && (rest == "" || strings.Trim(part, ".") != "" && strings.Trim(part, plain) == "")
	}
	return ok
}

// An exchange is one request and its reply.
type exchange struct {
	cache    *Cache
	registry upstream.Registry
	request  *http.Request
	reply    *reply
	object   oci.Object
	kind     Kind
}

// key has the registry and the repository in it, because leave to read a digest in one says nothing about another:
// anyone can run a registry that claims to have every digest.
func (x *exchange) key() string { return x.registry.Scheme + "://" + x.registry.Host + x.object.Path() }

// ask asks the registry for the object, with the client's credentials.
func (x *exchange) ask(ctx context.Context, method, byteRange string) (upstream.Reply, error) {
	return x.registry.Ask(ctx, upstream.Request{Method: method, Path: x.object.Path(), Header: x.request.Header, Range: byteRange})
}

// pass serves what can change, such as a tag.
func (x *exchange) pass() error {
	r := x.request
	query := r.URL.Query()
	query.Del("ns") // how containerd tells a mirror of several registries which one it means
	answer, err := x.registry.Ask(r.Context(), upstream.Request{Method: r.Method, Path: r.URL.Path, Query: query.Encode(), Header: r.Header})
	if err != nil {
		return err
	}
	return x.relay(answer)
}

// relay passes an answer on, and closes it.
func (x *exchange) relay(answer upstream.Reply) error {
	defer answer.Body.Close()
	if status := answer.StatusCode; answer.Elsewhere != "" && status/100 != 2 {
		// A challenge from there would pass for the registry's own, and the client would answer it with credentials.
		if status == http.StatusUnauthorized {
			status = http.StatusForbidden
		}
		return problem{status, "UNAVAILABLE", fmt.Sprintf("%s, where the registry redirects to, answered %d", answer.Elsewhere, answer.StatusCode)}
	}
	for name, values := range answer.Header {
		if isPassedOn(name) {
			x.reply.Header()[name] = values
		}
	}
	x.reply.WriteHeader(answer.StatusCode)
	_, err := io.Copy(x.reply, answer.Body)
	return err
}

func isPassedOn(header string) bool {
	switch header {
	case "Content-Encoding", "Content-Length", "Content-Type", "Etag", "Link", "Retry-After", "Warning", "Www-Authenticate":
		return true
	}
	return strings.HasPrefix(header, "Docker-") || strings.HasPrefix(header, "Oci-") || strings.HasPrefix(header, "Ratelimit-")
}

// finish records the exchange. If it failed after its reply began, it breaks the connection, so that the part that was
// sent cannot pass for the whole.
func (x *exchange) finish(err error) {
	begun := x.reply.status != 0
	if err != nil && !begun {
		problemOf(err).write(x.reply)
	}
	event := x.event(x.kind, err)
	event.Status, event.Bytes = x.reply.status, x.reply.bytes
	if x.kind == Pass {
		event.Request = fmt.Sprintf("%.10s %.500s", x.request.Method, x.request.URL.Path)
	}
	x.cache.Record(event)
	if err != nil && begun {
		panic(http.ErrAbortHandler)
	}
}
