package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"code-browser/lib/rest"
)

const (
	// bodyTime is how long a client may pause while it sends a body.
	bodyTime = time.Minute
	// lingerTime is how long it has to notice that its upload was refused.
	lingerTime = 10 * time.Second
)

// Reply sends data in the envelope. It returns nil, for a handler to return.
func Reply[T any](w http.ResponseWriter, status int, data T) error {
	send(w, status, "application/json", rest.Envelope[T]{Data: data})
	return nil
}

func send[T any](w http.ResponseWriter, status int, media string, body T) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // every reply's type can be
	w.Header().Set("Content-Type", media)
	w.Header().Set("Content-Length", strconv.Itoa(text.Len())) // so that no client waits out a linger
	w.WriteHeader(status)
	_, _ = text.WriteTo(w) // fails only if the client has gone
}

// linger reads on after the refusal of an upload. Closing on a client that still sends would reset the connection, and
// it might never see the reason.
func linger(w http.ResponseWriter, r *http.Request) {
	control := http.NewResponseController(w)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(lingerTime)) == nil {
		_, _ = io.Copy(io.Discard, r.Body) // until the client has sent it all, or gone
	}
}

// Decode reads a body as JSON whatever its media type, since curl -d gives the wrong one. No body is an empty object.
func Decode[T any](w http.ResponseWriter, c Call) (body T, err error) {
	text, err := io.ReadAll(io.LimitReader(bodyOf(w, c), rest.MaxBody+1))
	switch {
	case err != nil:
		return body, err
	case len(text) > rest.MaxBody:
		return body, rest.TooLarge.Errorf("the body is over the limit of %d MiB", rest.MaxBody>>20)
	case !utf8.Valid(text):
		return body, rest.Invalid.Errorf("the body is not UTF-8")
	case len(bytes.TrimSpace(text)) == 0:
		return body, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(text, []byte("\ufeff"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&body); err != nil {
		return body, explain(err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return body, rest.Invalid.Errorf("the body goes on after its JSON object")
	}
	return body, nil
}

// explain keeps the names of Go's types from the client.
func explain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return rest.Invalid.Errorf("%.80s cannot be that %.40s; see /v1/openapi.yaml", wrong.Field, wrong.Value)
	} else if ok {
		return rest.Invalid.Errorf("the body must be a JSON object")
	}
	return rest.Invalid.Errorf("the body cannot be read as JSON: %.200s", strings.TrimPrefix(err.Error(), "json: "))
}

// A prompt body fails when its sender stalls.
type prompt struct {
	body    io.Reader
	control *http.ResponseController
}

func bodyOf(w http.ResponseWriter, c Call) io.Reader {
	return prompt{c.Body, http.NewResponseController(w)}
}

func (p prompt) Read(b []byte) (int, error) {
	_ = p.control.SetReadDeadline(time.Now().Add(bodyTime)) // fails only if the read will
	n, err := p.body.Read(b)
	_ = p.control.SetReadDeadline(time.Time{})
	if err != nil && !errors.Is(err, io.EOF) {
		err = rest.Invalid.Errorf("the body broke off: %v", err)
	}
	return n, err
}
