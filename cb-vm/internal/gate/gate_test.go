package gate

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestTheHostKeepsNothingThatIsSentAfterItHasClosed(t *testing.T) {
	near, far := net.Pipe()
	defer near.Close()
	go func() {
		noProxy := &wire.Client{Dial: func(context.Context, string) (net.Conn, error) { return nil, errors.New("none") }}
		if host, err := agent.Await(near); err == nil {
			New(noProxy, api.EgressListenParams{}).Serve(t.Context(), host.Accept)
		}
	}()
	guest, err := agent.Greet(far)
	if err != nil {
		t.Fatal(err)
	}
	conn, err := guest.Open()
	if err != nil {
		t.Fatal(err)
	}
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	if answer, err := io.ReadAll(conn); !strings.Contains(string(answer), "cb-egress is not running") {
		t.Fatalf("got %q, %v", answer, err)
	}
	// This is more than a window, so it passes only if the host is taking it out of the session.
	if n, err := conn.Write(make([]byte, 4<<20)); err != nil {
		t.Errorf("the host sat on %d bytes: %v", n, err)
	}
}
