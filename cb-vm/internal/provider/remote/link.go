package remote

import (
	"context"
	"errors"
	"io"
	"sync"

	"code-browser/lib/agent"
	"code-browser/lib/rest"
)

// A link is one connection to a sandbox. What was started over it ends with it.
type link struct {
	io.Reader
	socket  *rest.Socket
	session *agent.Session
	// path holds the sandbox's folders of programs.
	path []string
	// ctx ends with the link, and has the reason as its cause.
	ctx context.Context
	// fail comes before any call can find the link broken.
	fail func(error)
}

// openLink waits for the sandbox to boot. It calls limited with each limit that is enforced, and broken once.
func openLink(ctx context.Context, client *rest.Client, sandbox string, limited func(string), broken func(error)) (*link, error) {
	socket, err := client.Open(ctx, rest.SandboxPath(sandbox, "link"))
	if err != nil {
		return nil, err
	}
	go socket.Beat()
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	l := &link{socket: socket}
	if l.path, err = awaitReady(socket); err != nil {
		socket.Close()
		return nil, err
	}
	var end context.CancelCauseFunc
	var once sync.Once
	l.ctx, end = context.WithCancelCause(context.Background())
	l.fail = func(err error) {
		once.Do(func() { broken(err); end(err) })
	}
	l.Reader = socket.Stream(func(m rest.Message) error {
		if m.Type == rest.MessageLimited {
			limited(m.Reason)
		}
		return nil
	}, l.fail)
	if l.session, err = agent.Relay(l, true); err != nil {
		socket.Close()
		return nil, err
	}
	return l, nil
}

func awaitReady(socket *rest.Socket) (path []string, err error) {
	ready := errors.New("ready")
	err = socket.Receive(func([]byte) error { return errors.New("the server's link did not start as it should") }, func(m rest.Message) error {
		if path = m.Path; m.Type == rest.MessageReady {
			return ready
		}
		return nil
	})
	if errors.Is(err, ready) {
		return path, nil
	}
	return nil, err
}

func (l *link) Write(p []byte) (int, error) {
	n, err := l.socket.Write(p)
	if err != nil {
		l.fail(err)
	}
	return n, err
}

func (l *link) Close() error {
	l.fail(rest.ErrLost)
	return l.socket.Close()
}
