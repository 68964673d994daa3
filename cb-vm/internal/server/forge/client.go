package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"code-browser/lib/build"
	"code-browser/lib/wire"
)

const (
	requestTimeout = 25 * time.Second
	// maxReply bounds what is read of a reply, and maxMessage what is repeated of one, in bytes.
	maxReply, maxMessage = 4 << 20, 500
)

// A Client calls GitHub's REST API.
type Client struct{ http *http.Client }

// NewClient returns a client that connects only through a proxy, since a token's holder chooses the host.
func NewClient(dialProxy func() (net.Conn, error)) *Client {
	return &Client{&http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			Proxy:             http.ProxyURL(&url.URL{Scheme: "http", Host: "cb-egress"}),
			DialContext:       func(context.Context, string, string) (net.Conn, error) { return dialProxy() },
			DisableKeepAlives: true,
		},
	}}
}

// A request is one call. What names it in errors, as in "open the pull request".
type request[B any] struct {
	what, url, token string
	// body is nil for a GET.
	body *B
}

func call[R, B any](ctx context.Context, c *Client, r request[B]) (result R, _ error) {
	fail := func(code wire.Code, cause string) (R, error) {
		return result, wire.Errorf(code, "cannot %s: %.*s", r.what, maxMessage, strings.ReplaceAll(cause, r.token, "***"))
	}
	method, body := http.MethodGet, []byte(nil)
	if r.body != nil {
		method = http.MethodPost
		body, _ = json.Marshal(r.body) // plain structs always can be
	}
	out, err := http.NewRequestWithContext(ctx, method, r.url, bytes.NewReader(body))
	if err != nil {
		return fail(wire.Invalid, err.Error())
	}
	out.Header = http.Header{
		"Authorization": {"Bearer " + r.token}, "Accept": {"application/vnd.github+json"}, "Content-Type": {"application/json"},
		"User-Agent": {"cb/" + build.Version},
	}
	reply, err := c.http.Do(out)
	if err != nil {
		return fail(wire.Unavailable, err.Error())
	}
	defer reply.Body.Close()
	content, err := io.ReadAll(io.LimitReader(reply.Body, maxReply))
	switch status := reply.StatusCode; {
	case status/100 == 2 && err == nil && json.Unmarshal(content, &result) == nil:
		return result, nil
	case status/100 == 3:
		return fail(wire.Conflict, "the repository has moved; make a box for its new address")
	case status == http.StatusUnprocessableEntity:
		return fail(wire.Conflict, explain(status, content))
	case status/100 == 4 && status != http.StatusTooManyRequests:
		return fail(wire.Denied, explain(status, content))
	}
	return fail(wire.Unavailable, explain(reply.StatusCode, content))
}

// explain puts GitHub's account of a failure in one line.
func explain(status int, content []byte) string {
	var failure struct {
		Message string
		Errors  []struct{ Message, Field, Code string }
	}
	_ = json.Unmarshal(content, &failure) // the status is then all there is to say
	parts := []string{fmt.Sprintf("the forge answered %d %s", status, cmp.Or(failure.Message, http.StatusText(status)))}
	for _, detail := range failure.Errors {
		parts = append(parts, cmp.Or(detail.Message, detail.Field+" is "+detail.Code))
	}
	return strings.Join(parts, ": ")
}

// A Pull is a pull request to open.
type Pull struct {
	Head  string `json:"head"`
	Base  string `json:"base"`
	Title string `json:"title"`
	Body  string `json:"body"`
	Draft bool   `json:"draft"`
}

// OpenPull returns the new pull request's number and URL. With no base, it is against the default branch.
func (c *Client) OpenPull(ctx context.Context, repo Repository, token string, pull Pull) (number int, address string, _ error) {
	if _, err := repo.onGitHub(); err != nil {
		return 0, "", err
	}
	home := repo.api() + "/repos/" + repo.Path
	if pull.Base == "" {
		found, err := call[struct {
			Default string `json:"default_branch"`
		}](ctx, c, request[Pull]{what: "find the default branch of " + repo.Path, url: home, token: token})
		if err != nil {
			return 0, "", err
		}
		pull.Base = found.Default
	}
	opened, err := call[struct{ Number int }](ctx, c, request[Pull]{"open the pull request", home + "/pulls", token, &pull})
	if wire.CodeOf(err) == wire.Unavailable {
		return 0, "", fmt.Errorf("%w; it may have been opened all the same, and the forge refuses a second", err)
	} else if err != nil {
		return 0, "", err
	}
	return opened.Number, fmt.Sprint(repo, "/pull/", opened.Number), nil
}
