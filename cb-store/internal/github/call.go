package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	ghapi "github.com/cli/go-gh/v2/pkg/api"

	"code-browser/cb-store/internal/remote"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
)

const (
	maxReply = 128 << 20
	// maxComplaint is how many characters of a server's message are passed on.
	maxComplaint = 300
	// usualPause follows a rate limit that names no end, and maxPause bounds one that does.
	usualPause, maxPause = time.Minute, 24 * time.Hour
)

type request[V any] struct {
	Query     string `json:"query"`
	Operation string `json:"operationName"`
	Variables V      `json:"variables"`
}

// A complaint is what a reply says has gone wrong: in GraphQL's form, or else in that of the REST API.
type complaint struct {
	Errors  []ghapi.GraphQLErrorItem
	Message string
}

// call sends one operation. A reply with errors is a failure, whatever data comes with them.
func call[D, V any](ctx context.Context, h *host, operation string, variables V) (data D, err error) {
	s, err := h.connect(ctx)
	if err != nil {
		return data, err
	}
	query := document(operation, h.old.Load())
	sent, err := json.Marshal(request[V]{query, operation, variables})
	if err != nil {
		return data, err
	}
	// A comment or a log may quote the token.
	status, header, body, err := s.post(ctx, endpoint(h.origin), s.scrub.Replace(string(sent)))
	if err != nil {
		return data, cmp.Or(ctx.Err(), remote.Fail(remote.Unsure, "no answer from %s: %.300s", h.name, s.scrub.Replace(err.Error())))
	}
	var reply struct {
		Data *D
		complaint
	}
	malformed := json.Unmarshal(body, &reply) != nil
	fit(reflect.ValueOf(&reply), s.scrub)

	switch failure := h.judge(status, header, reply.complaint, time.Now()); {
	case reply.rejectsField() && strings.Contains(query, newer):
		h.old.Store(true)
		return call[D](ctx, h, operation, variables)
	case failure != nil:
		if status == http.StatusUnauthorized {
			h.forgetToken()
		} else if (status == http.StatusBadGateway || status == http.StatusGatewayTimeout) && strings.HasPrefix(query, "query") {
			h.timeouts.Add(1)
		}
		return data, failure
	case malformed || reply.Data == nil:
		return data, remote.Fail(remote.Unsure, "the answer from %s is not GitHub's; check the host's name", h.name)
	}
	return *reply.Data, nil
}

func (s *session) post(ctx context.Context, to, content string) (status int, header http.Header, body []byte, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, to, strings.NewReader(content))
	if err != nil {
		return 0, nil, nil, err
	}
	resp, err := s.client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return 0, nil, nil, failure.Err
	}
	defer resp.Body.Close()
	var all bytes.Buffer
	if n, err := all.ReadFrom(io.LimitReader(resp.Body, maxReply+1)); err != nil || n > maxReply {
		return 0, nil, nil, cmp.Or(err, errors.New("it sent over 128 MiB"))
	}
	return resp.StatusCode, resp.Header, all.Bytes(), nil
}

// fit scrubs and bounds every string of a reply. It comes after decoding, because JSON can spell a token in many ways.
func fit(v reflect.Value, scrub *strings.Replacer) {
	switch v.Kind() {
	case reflect.String:
		if text := scrub.Replace(v.String()); v.CanSet() {
			v.SetString(bounded.Text(text, api.MaxBody))
		}
	case reflect.Pointer:
		fit(v.Elem(), scrub)
	case reflect.Slice:
		for i := range v.Len() {
			fit(v.Index(i), scrub)
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[time.Time]() {
			for _, field := range v.Fields() {
				fit(field, scrub)
			}
		}
	}
}

func (c complaint) has(types ...string) bool {
	return slices.ContainsFunc(c.Errors, func(e ghapi.GraphQLErrorItem) bool { return slices.Contains(types, e.Type) })
}

func (c complaint) rejectsField() bool {
	return slices.ContainsFunc(c.Errors, func(e ghapi.GraphQLErrorItem) bool { return e.Extensions["code"] == "undefinedField" })
}

func (c complaint) String() string {
	words := strings.Fields(c.Message)
	for _, e := range c.Errors {
		words = append(words, strings.Fields(e.Message)...)
	}
	return strings.Join(words, " ")
}

// judge classifies a reply. What it does not recognise is Unsure, so that a write is looked for before it is repeated.
func (h *host) judge(status int, header http.Header, c complaint, now time.Time) error {
	said := strings.TrimSuffix(cmp.Or(c.String(), "HTTP "+strconv.Itoa(status)), ".")
	says := func(words string) bool { return strings.Contains(strings.ToLower(said), words) }
	switch {
	case status == http.StatusOK && len(c.Errors) == 0 && c.Message == "":
		return nil
	case status >= http.StatusInternalServerError:
	case status == http.StatusTooManyRequests, c.has("RATE_LIMITED", "RATE_LIMIT"), says("rate limit"), says("submitted too quickly"),
		status == http.StatusForbidden && (header.Get("Retry-After") != "" || header.Get("X-Ratelimit-Remaining") == "0"):
		return remote.Paused(h.name, pauseEnd(header, now))
	case status == http.StatusUnauthorized:
		return remote.Fail(remote.NoToken, "%s does not accept the token; renew it, as with gh auth login --hostname %[1]s", h.name)
	case status == http.StatusForbidden, c.has("FORBIDDEN", "INSUFFICIENT_SCOPES"):
		return remote.Fail(remote.Forbidden, "%s forbids it: %.*s; check what the token may do", h.name, maxComplaint, said)
	case status == http.StatusNotFound, c.has("NOT_FOUND"):
		return remote.Fail(remote.Missing, "%s says: %.*s; check the address, and that the token can see it", h.name, maxComplaint, said)
	case c.has("UNPROCESSABLE", "VALIDATION"), c.rejectsField(), says("was provided invalid value"):
		return remote.Fail(remote.Refused, "%s refused it: %.*s", h.name, maxComplaint, said)
	}
	return remote.Fail(remote.Unsure, "%s failed: %.*s", h.name, maxComplaint, said)
}

func pauseEnd(header http.Header, now time.Time) time.Time {
	pause := usualPause
	reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 40)
	if seconds, bad := strconv.ParseUint(header.Get("Retry-After"), 10, 31); bad == nil {
		pause = time.Duration(seconds) * time.Second
	} else if date, bad := http.ParseTime(header.Get("Retry-After")); bad == nil {
		pause = date.Sub(now)
	} else if err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		pause = time.Unix(reset, 0).Sub(now)
	}
	return now.Add(min(max(pause, 0), maxPause))
}
