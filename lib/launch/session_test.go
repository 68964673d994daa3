package launch

import (
	"context"
	"net"
	"os"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

// The real supervisor is another module's, and the end-to-end tests run it. These tests need to see each lease come
// and go, and have no cb beside them to start.

func newProfile(t *testing.T) profile.Profile {
	t.Setenv("CB_HOME", t.TempDir())
	p, err := profile.Load(profile.Default)
	if err == nil {
		err = p.Create()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(p.Run) })
	return p
}

// serveLeases plays the supervisor until stop is called. Its events are "+title" and "-title".
func serveLeases(t *testing.T, p profile.Profile) (expect func(events ...string), stop func()) {
	lock, err := acquire(t.Context(), lockPath(p))
	if err == nil {
		err = owner{build: build.ID}.write(lock)
	}
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", p.Socket(api.ServiceSupervisor))
	if err != nil {
		t.Fatal(err)
	}
	events := make(chan string, 100)
	var server wire.Server
	api.Status.Handle(&server, func(context.Context, wire.None) (status api.SupervisorStatus, _ error) { return status, nil })
	api.TakeLease.Handle(&server, func(ctx context.Context, lease api.Lease, send func(wire.None) error) (wire.None, error) {
		events <- "+" + lease.Title
		defer func() { events <- "-" + lease.Title }()
		if err := send(wire.None{}); err != nil {
			return wire.None{}, err
		}
		<-ctx.Done()
		return wire.None{}, ctx.Err()
	})
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer lock.Close()
		_ = server.Serve(ctx, listener)
	}()
	expect = func(wanted ...string) {
		t.Helper()
		for _, want := range wanted {
			if got := <-events; got != want {
				t.Fatalf("lease event %q, want %q", got, want)
			}
		}
	}
	return expect, func() { cancel(); <-done }
}

func TestLeaseFollowsTitleAndSupervisor(t *testing.T) {
	p := newProfile(t)
	expect, stop := serveLeases(t, p)
	session := Connect(p, api.Lease{Title: "one"})
	defer session.Close()
	call := func() {
		if _, err := api.Status.Call(t.Context(), session.Client(), wire.None{}); err != nil {
			t.Fatal(err)
		}
	}
	expect("+one")
	call()
	session.Retitle("two")
	expect("+two", "-one")
	call()
	stop()

	expect, stop = serveLeases(t, p)
	defer stop()
	call()
	expect("+two")
	session.Close()
	expect("-two")
	if _, err := os.Stat(gatePath(p)); err == nil {
		t.Error("the session tried to start a supervisor by itself")
	}
}

func TestFailureToStartIsUnavailableAndHoldsNoLock(t *testing.T) {
	p := newProfile(t)
	if _, _, err := HeadStart(t.Context(), p, api.ServiceGit); wire.CodeOf(err) != wire.Unavailable || !strings.Contains(err.Error(), "install cb again") {
		t.Errorf("got %v", err)
	}
	if stopped, err := Stop(t.Context(), p); stopped || err != nil {
		t.Errorf("stopped %v, %v", stopped, err)
	}
}
