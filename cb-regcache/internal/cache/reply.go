package cache

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"code-browser/cb-regcache/internal/upstream"
)

// A Kind says what an event is about.
type Kind string

// Each request ends with one of the first four. The others tell of the fetches behind them.
const (
	Hit      Kind = "hit"      // served from the store
	Miss     Kind = "miss"     // asked of the registry, to be stored
	Refused  Kind = "refused"  // in the store, but the registry did not allow it or could not be asked
	Pass     Kind = "pass"     // nothing that can be stored
	Stored   Kind = "stored"   // an object is now in the store
	Unstored Kind = "unstored" // the store could not take it
	Takeover Kind = "takeover" // a request stopped waiting for another's fetch
	Overtook Kind = "overtook" // a fetch was dropped, because another had stored its object
)

// An Event is one line of the log. It never holds a credential or a signed URL.
type Event struct {
	Time       time.Time `json:"time"`
	Kind       Kind      `json:"event"`
	Registry   string    `json:"registry"`
	Repository string    `json:"repository,omitempty"`
	Digest     string    `json:"digest,omitempty"`
	// Request is the method and the path of what was passed on.
	Request string `json:"request,omitempty"`
	Status  int    `json:"status,omitempty"`
	Bytes   int64  `json:"bytes,omitempty"`
	Error   string `json:"error,omitempty"`
}

func (x *exchange) event(kind Kind, err error) Event {
	event := Event{Time: time.Now(), Kind: kind, Registry: x.registry.Host, Repository: x.object.Repository, Digest: x.object.Digest}
	if err != nil {
		event.Error = err.Error()
	}
	return event
}

func (x *exchange) record(kind Kind, err error) { x.cache.Record(x.event(kind, err)) }

// A reply remembers what the client has been sent.
type reply struct {
	http.ResponseWriter
	status int
	bytes  int64
}

func (r *reply) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *reply) Write(p []byte) (int, error) {
	n, err := r.ResponseWriter.Write(p)
	r.bytes += int64(n)
	return n, err
}

// ReadFrom keeps the way open to sendfile.
func (r *reply) ReadFrom(from io.Reader) (int64, error) {
	n, err := io.Copy(r.ResponseWriter, from)
	r.bytes += n
	return n, err
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

// A problem is an error in the form that a registry's clients show to their user.
type problem struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (p problem) Error() string { return p.Message }

func problemOf(err error) problem {
	if p, ok := errors.AsType[problem](err); ok {
		return p
	}
	if _, ok := errors.AsType[upstream.Refused](err); ok {
		return problem{http.StatusForbidden, "DENIED", err.Error()}
	}
	if errors.Is(err, upstream.ErrStalled) {
		return problem{http.StatusGatewayTimeout, "UNAVAILABLE", err.Error()}
	}
	return problem{http.StatusBadGateway, "UNAVAILABLE", err.Error()}
}

func (p problem) write(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Connection", "close")
	w.WriteHeader(p.status)
	p.Message = "cb-regcache: " + p.Message
	_ = json.NewEncoder(w).Encode(map[string][]problem{"errors": {p}}) // fails only if the client has gone
}
