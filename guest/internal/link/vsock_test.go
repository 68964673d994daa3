//go:build linux && inguest

package link

import (
	"context"
	"net"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/mdlayher/vsock"

	"code-browser/lib/agent"
	"code-browser/lib/wire"
)

func TestVsock(t *testing.T) {
	// On any other machine, vsock leads to somebody else's hypervisor.
	if version, _ := os.ReadFile("/proc/version"); !strings.Contains(string(version), "(cb@guest)") {
		t.Fatal("this test runs only in cb's own guest; use make test-full")
	}
	echo := wire.Unary[string, string]{Name: "test.echo"}
	failed := make(chan error, 1)
	go func() {
		host, err := Vsock()
		var session *agent.Session
		if err == nil {
			session, err = agent.Greet(host)
		}
		if err == nil {
			var server wire.Server
			echo.Handle(&server, func(_ context.Context, text string) (string, error) { return text, nil })
			err = server.Serve(t.Context(), session)
		}
		failed <- err
	}()

	conn, err := vsock.Dial(vsock.Local, agent.VsockPort, nil)
	for ; err != nil; conn, err = vsock.Dial(vsock.Local, agent.VsockPort, nil) {
		select {
		case err := <-failed:
			t.Fatal(err)
		default:
			runtime.Gosched()
		}
	}
	session, err := agent.Await(conn)
	if err != nil {
		t.Fatal(err)
	}
	text := strings.Repeat("x", 1<<20)
	client := &wire.Client{Dial: func(context.Context, string) (net.Conn, error) { return session.Open() }}
	if got, err := echo.Call(t.Context(), client, text); got != text {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
	if _, err := vsock.Dial(vsock.Local, agent.VsockPort, nil); err == nil {
		t.Error("the agent took a second connection")
	}
}
