package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/coder/websocket"

	"code-browser/lib/wire"
)

// maxReply bounds a reply that is JSON.
const maxReply = 64 << 20

// A Client talks to one server with one token. It is safe for concurrent use. Its errors have wire codes.
type Client struct {
	// URL is the server's address, without /v1.
	URL   string
	token string
	http  *http.Client
}

// SandboxPath returns the path of a sandbox, given by id or by name, or of something under it.
func SandboxPath(sandbox string, under ...string) string {
	return strings.Join(append([]string{"/v1/sandboxes", url.PathEscape(sandbox)}, under...), "/")
}

// Host says what the server offers.
func (c *Client) Host(ctx context.Context) (Host, error) { return Get[Host](ctx, c, "/v1/host") }

// Create returns a sandbox that is starting.
func (c *Client) Create(ctx context.Context, request CreateSandbox) (Sandbox, error) {
	return Do[Sandbox](ctx, c, http.MethodPost, "/v1/sandboxes", request)
}

// Get returns a sandbox.
func (c *Client) Get(ctx context.Context, sandbox string) (Sandbox, error) {
	return Get[Sandbox](ctx, c, SandboxPath(sandbox))
}

// List returns the token's sandboxes of one mode, or with none of both, oldest first.
func (c *Client) List(ctx context.Context, mode Mode) ([]Sandbox, error) {
	if mode == "" {
		return Get[[]Sandbox](ctx, c, "/v1/sandboxes")
	}
	return Get[[]Sandbox](ctx, c, "/v1/sandboxes?mode="+url.QueryEscape(string(mode)))
}

// SetState asks for a state, and does not wait for it.
func (c *Client) SetState(ctx context.Context, sandbox string, desired State) (Sandbox, error) {
	return Do[Sandbox](ctx, c, http.MethodPatch, SandboxPath(sandbox), ChangeSandbox{DesiredState: desired})
}

// Await returns a sandbox once it has settled, perhaps as Failed. One that is being destroyed must be given by id.
func (c *Client) Await(ctx context.Context, sandbox string) (Sandbox, error) {
	for {
		s, err := Get[Sandbox](ctx, c, fmt.Sprint(SandboxPath(sandbox), "?wait=", MaxWait.Seconds()/2))
		if err != nil || s.State.Settled() {
			return s, err
		}
	}
}

// HasLayer reports whether the server still holds one of the token's layers.
func (c *Client) HasLayer(ctx context.Context, name string) (bool, error) {
	_, err := Get[Layer](ctx, c, layerPath(name))
	if NotFound.Of(err) {
		return false, nil
	}
	return err == nil, err
}

// PutLayer uploads a tar, which may be gzipped. It fails with Conflict if the name is taken.
func (c *Client) PutLayer(ctx context.Context, name string, tar io.Reader) error {
	_, err := exchange[Layer](ctx, c, http.MethodPut, layerPath(name), "application/x-tar", tar)
	return err
}

func layerPath(name string) string { return "/v1/layers/" + url.PathEscape(name) }

// Mount adds a layer to a sandbox. Asking twice does no harm.
func (c *Client) Mount(ctx context.Context, sandbox string, mount Mount) error {
	_, err := Do[Mount](ctx, c, http.MethodPost, SandboxPath(sandbox, "mounts"), mount)
	return err
}

// Get returns the data at a path.
func Get[R any](ctx context.Context, c *Client, path string) (R, error) {
	return exchange[R](ctx, c, http.MethodGet, path, "", nil)
}

// Do sends a body as JSON, or none if that is wire.None, and returns the reply's data.
func Do[R, B any](ctx context.Context, c *Client, method, path string, body B) (data R, err error) {
	if _, none := any(body).(wire.None); none {
		return exchange[R](ctx, c, method, path, "", nil)
	}
	text, err := json.Marshal(body)
	if err != nil {
		return data, err
	}
	return exchange[R](ctx, c, method, path, "application/json", bytes.NewReader(text))
}

func exchange[R any](ctx context.Context, c *Client, method, path, media string, body io.Reader) (data R, err error) {
	request, err := http.NewRequestWithContext(ctx, method, c.URL+path, body)
	if err != nil {
		return data, err
	}
	if request.Header = c.header(); body != nil {
		request.Header.Set("Content-Type", media)
	}
	reply, err := c.http.Do(request)
	if err != nil {
		return data, c.unreachable(ctx, err)
	}
	defer reply.Body.Close()
	if reply.StatusCode/100 != 2 {
		return data, c.refusal(reply)
	}
	text, err := io.ReadAll(io.LimitReader(reply.Body, maxReply))
	if err != nil {
		return data, c.unreachable(ctx, err)
	}
	var envelope Envelope[*R]
	if json.Unmarshal(text, &envelope) != nil || envelope.Data == nil {
		return data, wire.Errorf(wire.Unavailable, "%s does not answer as cb-vm serve does; check remote.url", c.URL)
	}
	return *envelope.Data, nil
}

// Open opens the WebSocket at a path. The context bounds only the opening.
func (c *Client) Open(ctx context.Context, path string) (*Socket, error) {
	conn, reply, err := websocket.Dial(ctx, c.URL+path, &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: c.header()}) //nolint:bodyclose // Dial does
	switch {
	case err == nil:
		socket := NewSocket(conn)
		socket.PeerBeats = true
		return socket, nil
	case reply != nil && reply.Body != nil:
		return nil, c.refusal(reply)
	}
	return nil, c.unreachable(ctx, err)
}

func (c *Client) header() http.Header { return http.Header{"Authorization": {"Bearer " + c.token}} }

func (c *Client) unreachable(ctx context.Context, err error) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return wire.Errorf(wire.Unavailable, "cannot reach the server at %s: %.300v%s", c.URL, err, remedy(err))
}

func (c *Client) refusal(reply *http.Response) error {
	var problem Problem
	if json.NewDecoder(io.LimitReader(reply.Body, maxReply)).Decode(&problem) != nil || problem.Type == "" {
		return wire.Errorf(wire.Unavailable, "%s answered %.80s, and not as cb-vm serve does; check remote.url", c.URL, reply.Status)
	}
	return &problem
}
