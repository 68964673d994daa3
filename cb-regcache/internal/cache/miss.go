package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"code-browser/cb-regcache/internal/store"
	"code-browser/cb-regcache/internal/upstream"
)

const bufferSize = 256 << 10

var (
	errOvertaken = errors.New("another request has stored the object")
	errUnstored  = errors.New("the object cannot be stored")
)

// miss fetches the object. It fails with errOvertaken if nothing has been sent and the object is now a hit.
func (x *exchange) miss(over context.Context, leave func(stored bool)) error {
	ctx, cancel := context.WithCancelCause(x.request.Context())
	defer cancel(nil)
	defer context.AfterFunc(over, func() {
		if x.mayHaveStored(ctx) {
			cancel(errOvertaken)
		}
	})()
	// A part can be checked only by fetching the whole. If that cannot be kept, the client gets the whole, as HTTP allows.
	if wanted := x.request.Header.Get("Range"); wanted != "" && wanted != "bytes=0-" {
		if err := x.fetch(ctx, leave, false); !errors.Is(err, errUnstored) {
			return err
		}
	}
	return x.fetch(ctx, leave, true)
}

// mayHaveStored reports whether the object is in the store, and the registry lets this client have it.
func (x *exchange) mayHaveStored(ctx context.Context) bool {
	file, size, err := x.cache.Store.Open(x.key())
	if err != nil {
		return false
	}
	file.Close()
	answer, err := x.check(ctx, size)
	if err != nil {
		return false
	}
	answer.Body.Close()
	return answer.StatusCode/100 == 2
}

// A download is an object on its way from the registry to the store, and perhaps to the client.
type download struct {
	*exchange
	answer upstream.Reply
	leave  func(stored bool)
	// streaming sends the client each piece as it comes.
	streaming bool
	// draft is nil once it has been given up.
	draft *store.Draft
	hash  hash.Hash
	size  int64
	// held is the last byte so far, which the client gets only when more follows or the digest is right.
	held []byte
}

func (x *exchange) fetch(ctx context.Context, leave func(stored bool), streaming bool) error {
	answer, err := x.ask(ctx, http.MethodGet, "")
	if err != nil {
		if leave(false); errors.Is(err, errOvertaken) {
			x.record(Overtook, nil)
		}
		return err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		if leave(false); answer.StatusCode/100 == 2 {
			return fmt.Errorf("the registry answered %d when asked for all of %s", answer.StatusCode, x.object.Digest)
		}
		return x.relay(answer)
	}
	d := &download{exchange: x, answer: answer, leave: leave, streaming: streaming, hash: sha256.New()}
	if strings.HasPrefix(x.object.Digest, "sha512:") {
		d.hash = sha512.New()
	}
	if d.draft, err = x.cache.Store.Draft(answer.ContentLength); err != nil {
		d.giveUpDraft(err)
	}
	done := make(chan struct{})
	defer close(done)
	err = d.copy(readAhead(answer.Body, done))
	if errors.Is(err, errOvertaken) {
		d.giveUpDraft(nil)
		if x.record(Overtook, nil); x.reply.status != 0 {
			return d.copyRestFromStore()
		}
	}
	switch {
	case err != nil:
		d.giveUpDraft(nil)
		return err
	case !streaming:
		return d.commitAndServe()
	case d.draft != nil:
		go d.commit() // the client's next request need not wait for the disk
	}
	return nil
}

// copy reads to the end of the object, and fails unless it has its digest.
func (d *download) copy(from io.Reader) error {
	buffer := make([]byte, 1+bufferSize)
	for d.streaming || d.draft != nil {
		held := copy(buffer, d.held)
		n, err := from.Read(buffer[held:])
		d.take(buffer[held : held+n])
		ready := buffer[:held+n]
		if errors.Is(err, io.EOF) {
			if err := d.verify(); err != nil {
				return err
			}
			return d.send(ready)
		}
		if last := len(ready) - 1; last >= 0 {
			ready, d.held = ready[:last], append(d.held[:0], ready[last])
		}
		if len(ready) > 0 {
			err = errors.Join(err, d.send(ready))
		}
		if err != nil {
			return err
		}
	}
	return errUnstored
}

// copyRestFromStore goes on hashing, since what the client already has came from elsewhere.
func (d *download) copyRestFromStore() error {
	file, size, err := d.cache.Store.Open(d.key())
	if err != nil {
		return err
	}
	defer file.Close()
	return d.copy(io.NewSectionReader(file, d.size, max(0, size-d.size)))
}

func (d *download) take(piece []byte) {
	d.hash.Write(piece)
	if d.size += int64(len(piece)); d.draft == nil {
		return
	}
	if _, err := d.draft.Write(piece); err != nil {
		d.giveUpDraft(err)
	}
}

func (d *download) verify() error {
	algorithm, _, _ := strings.Cut(d.object.Digest, ":")
	if got := fmt.Sprintf("%s:%x", algorithm, d.hash.Sum(nil)); got != d.object.Digest {
		return problem{http.StatusBadGateway, "DIGEST_INVALID", fmt.Sprintf("asked for %s, the registry sent %s", d.object.Digest, got)}
	}
	return nil
}

func (d *download) send(piece []byte) error {
	if !d.streaming {
		return nil
	}
	if d.reply.status == 0 {
		if d.describe(d.answer); d.answer.ContentLength >= 0 {
			d.reply.Header().Set("Content-Length", strconv.FormatInt(d.answer.ContentLength, 10))
		}
		d.reply.WriteHeader(http.StatusOK)
	}
	// A client that has stopped reading would keep its draft on the disk, and in the room that all drafts share.
	control := http.NewResponseController(d.reply)
	if err := control.SetWriteDeadline(time.Now().Add(cmp.Or(d.cache.ClientStall, DefaultClientStall))); err != nil {
		return err
	}
	if _, err := d.reply.Write(piece); err != nil {
		return err
	}
	return cmp.Or(control.Flush(), control.SetWriteDeadline(time.Time{}))
}

// giveUpDraft also frees the requests that wait for this one, which has nothing for them now.
func (d *download) giveUpDraft(why error) {
	if d.draft != nil {
		d.draft.Discard()
		d.draft = nil
	}
	if d.leave(false); why != nil {
		d.record(Unstored, why)
	}
}

func (d *download) commit() {
	err := d.draft.Commit(d.key())
	if d.leave(err == nil); err != nil {
		d.record(Unstored, err)
		return
	}
	_, err = d.cache.Store.Prune()
	event := d.event(Stored, err)
	event.Bytes = d.size
	d.cache.Record(event)
}

func (d *download) commitAndServe() error {
	if d.draft == nil {
		return errUnstored
	}
	d.commit()
	file, size, err := d.cache.Store.Open(d.key())
	if err != nil {
		return errUnstored
	}
	defer file.Close()
	if size != d.size { // a damaged copy that the commit could not replace
		return errUnstored
	}
	d.serve(file, d.answer)
	return nil
}
