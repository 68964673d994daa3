//go:build linux

package docker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"time"
)

// maxReply is far more than a list of a thousand containers.
const maxReply = 16 << 20

// A client calls Docker's API at a socket. It speaks HTTP/1.0, where a reply simply runs to the end of the connection,
// because net/http would double the agent that every boot loads and every command starts.
type client string

func (c client) call(ctx context.Context, method, path string) ([]byte, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "unix", string(c))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err := fmt.Fprintf(conn, "%s %s HTTP/1.0\r\nContent-Length: 0\r\n\r\n", method, path); err != nil {
		return nil, err
	}
	reply, err := io.ReadAll(io.LimitReader(conn, maxReply))
	if err != nil {
		return nil, err
	}
	head, body, _ := bytes.Cut(reply, []byte("\r\n\r\n"))
	if !bytes.HasPrefix(head, []byte("HTTP/1.0 2")) {
		return nil, fmt.Errorf("the Docker daemon answered %.300s", bytes.TrimSpace(body))
	}
	return body, nil
}

func (c client) do(ctx context.Context, method, path string) error {
	_, err := c.call(ctx, method, path)
	return err
}

func get[T any](ctx context.Context, c client, path string) (value T, err error) {
	body, err := c.call(ctx, "GET", path)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}

// A listing is what Docker says of each of its containers.
type listing struct {
	ID     string
	Names  []string
	Labels map[string]string
}

// service is its name in a compose file, if it came from one.
func (l listing) service() string { return l.Labels["com.docker.compose.service"] }

// list includes those that have yet to start. It takes no container's lock, so a runtime may call it.
func (c client) list(ctx context.Context) ([]listing, error) {
	return get[[]listing](ctx, c, "/containers/json?all=1")
}

// pid returns that of a container's first process, as the daemons see it, or 0 if it is not running.
func (c client) pid(ctx context.Context, id string) (int, error) {
	found, err := get[struct{ State struct{ Pid int } }](ctx, c, "/containers/"+id+"/json")
	return found.State.Pid, err
}

// refuse answers a client of Docker in the daemon's place.
func refuse(conn net.Conn, why error) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	_, _ = conn.Read(make([]byte, 64<<10)) // a client ignores a reply that comes before its request
	fmt.Fprintf(conn, "HTTP/1.0 503 Service Unavailable\r\nContent-Type: text/plain\r\n\r\n%v\n", why)
}
