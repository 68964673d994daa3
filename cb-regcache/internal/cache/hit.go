package cache

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"code-browser/cb-regcache/internal/upstream"
)

// get serves an object: from the store, after another request has fetched it, or by a fetch of its own.
func (x *exchange) get() error {
	ctx, store, key := x.request.Context(), x.cache.Store, x.key()
	patience, overdue := time.After(cmp.Or(x.cache.Takeover, DefaultTakeover)), false
	for {
		had := store.Has(key)
		if had {
			if err := x.hit(); !errors.Is(err, errUnproven) {
				return err
			}
		}
		x.kind = Miss
		over, leave := x.cache.flights.join(key, overdue)
		switch {
		case leave == nil:
			select {
			case <-over.Done():
			case <-patience:
				overdue = true
				x.record(Takeover, nil)
			case <-ctx.Done():
				return ctx.Err()
			}
		case !had && store.Has(key): // a flight ended between the look and the join
			leave(false)
		default:
			if err := x.miss(over, leave); !errors.Is(err, errOvertaken) {
				return err
			}
		}
	}
}

// errUnproven means that the registry neither refused nor vouched for the stored copy. Only a fetch can then tell.
var errUnproven = errors.New("the registry does not vouch for the stored copy")

func (x *exchange) hit() error {
	file, size, err := x.cache.Store.Open(x.key())
	if err != nil {
		return errUnproven
	}
	defer file.Close()
	x.kind = Refused
	answer, err := x.check(x.request.Context(), size)
	if err != nil {
		return err
	}
	if answer.StatusCode/100 != 2 {
		return x.relay(answer)
	}
	answer.Body.Close()
	x.kind = Hit
	x.cache.Store.Touch(x.key())
	x.serve(file, answer)
	return nil
}

// check asks whether this client may have the object. Unless it fails, the answer is either a success that vouches for
// a stored copy of that size, or a refusal.
func (x *exchange) check(ctx context.Context, size int64) (upstream.Reply, error) {
	answer, err := x.ask(ctx, http.MethodHead, "")
	if err != nil || x.vouches(answer, size) {
		return answer, err
	}
	answer.Body.Close()
	// Some registries refuse every HEAD of a blob, and a CDN's URL may be signed for GET alone.
	answer, err = x.ask(ctx, http.MethodGet, "bytes=0-0")
	if err != nil || x.vouches(answer, size) || answer.StatusCode/100 != 2 && answer.StatusCode != http.StatusRequestedRangeNotSatisfiable {
		return answer, err
	}
	answer.Body.Close()
	return upstream.Reply{}, errUnproven
}

// vouches wants more than a success, which a redirect to a page for signing in also ends in.
func (x *exchange) vouches(answer upstream.Reply, size int64) bool {
	switch {
	case answer.StatusCode == http.StatusPartialContent:
		return strings.HasSuffix(answer.Header.Get("Content-Range"), "/"+strconv.FormatInt(size, 10))
	case answer.StatusCode != http.StatusOK:
		return false
	case answer.ContentLength < 0:
		return answer.Header.Get("Docker-Content-Digest") == x.object.Digest
	}
	return answer.ContentLength == size
}

// serve sends a stored copy, or the ranges of it that were asked for.
func (x *exchange) serve(content io.ReadSeeker, answer upstream.Reply) {
	x.describe(answer)
	http.ServeContent(x.reply, x.request, "", time.Time{}, content)
}

// describe takes the type from the registry's answer to this client, so that nothing but checked bytes need be stored.
func (x *exchange) describe(answer upstream.Reply) {
	header := x.reply.Header()
	header.Set("Content-Type", cmp.Or(answer.Header.Get("Content-Type"), "application/octet-stream"))
	header.Set("Docker-Content-Digest", x.object.Digest)
	header.Set("Etag", `"`+x.object.Digest+`"`)
	header.Set("Accept-Ranges", "bytes")
}
