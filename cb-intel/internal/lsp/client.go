// Package lsp asks a language server for definitions, references and hovers. It trusts the server with nothing: every
// message and every wait is bounded.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
)

const (
	// maxOpen bounds the documents that a server is told to keep open, and maxWork the tasks that it may report at once.
	maxOpen, maxWork = 64, 1024
	// maxRetries bounds how often one question is asked again.
	maxRetries = 8
	// contentModified is the error with which a server asks for that.
	contentModified = -32801
)

// A Config is what a server must be told.
type Config struct {
	// Root is the project's folder, as the server sees it.
	Root string
	// Options are its initializationOptions, and Settings the answers to workspace/configuration, by section.
	Options  json.RawMessage
	Settings map[string]json.RawMessage
	// Loads is set for a server that is busy from its start until it says otherwise.
	Loads  bool
	Limits Limits
}

// A Process runs a server on some streams, until it exits or its context ends.
type Process func(ctx context.Context, stdin io.Reader, stdout io.Writer) error

// A Client is one running server. It is safe for concurrent use.
type Client struct {
	config Config
	conn   *jsonrpc2.Conn
	alive  context.Context
	end    context.CancelCauseFunc

	opening sync.Mutex
	open    []string // oldest first

	mu      sync.Mutex
	work    map[string]bool // the tokens of the tasks in progress
	changes int             // how often work has become empty
	idle    chan struct{}   // closed when it next does
}

// loading stands in work for a server that has not said that it is quiescent.
const loading = "loading"

// Start runs a server and greets it. The server lasts until ctx ends, or it is closed or breaks a limit.
func Start(ctx context.Context, config Config, run Process) (*Client, error) {
	c := &Client{config: config, work: map[string]bool{}, idle: make(chan struct{})}
	c.alive, c.end = context.WithCancelCause(ctx)
	c.setWork(loading, config.Loads)
	stdin, requests := io.Pipe()
	answers, stdout := io.Pipe()
	go func() {
		err := run(c.alive, stdin, stdout)
		if err == nil {
			err = errors.New("it exited")
		}
		c.end(err)
	}()
	context.AfterFunc(c.alive, func() {
		stdin.Close()
		requests.Close()
		answers.Close()
	})
	stream := jsonrpc2.NewBufferedStream(struct {
		io.Reader
		io.WriteCloser
	}{answers, requests}, &codec{limits: config.Limits, fail: c.end})
	c.conn = jsonrpc2.NewConn(c.alive, stream, handler{c}, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	err := c.within(func() error {
		if err := c.conn.Call(c.alive, "initialize", greeting(config), nil); err != nil {
			return err
		}
		return c.conn.Notify(c.alive, "initialized", struct{}{})
	})
	if err != nil {
		c.end(err)
		return nil, err
	}
	return c, nil
}

// Close stops the server. It has nothing to save, so it is not asked to leave.
func (c *Client) Close() { c.end(errors.New("it was stopped")) }

// Err says why the server has stopped, or is nil.
func (c *Client) Err() error { return context.Cause(c.alive) }

// within runs an exchange, and stops a server that takes too long over it. Nothing else would free a blocked write.
func (c *Client) within(exchange func() error) error {
	limit := c.config.Limits.Answer
	defer time.AfterFunc(limit, func() { c.end(fmt.Errorf("it gave no answer in %v", limit)) }).Stop()
	err := exchange()
	if err != nil && c.Err() != nil {
		return c.Err()
	}
	return err
}

type handler struct{ *Client }

// Handle follows the server's progress, and answers its requests with as little as it will take.
func (h handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params struct {
		Token     json.RawMessage
		Value     struct{ Kind string }
		Quiescent bool
		Items     []struct{ Section string }
	}
	var answer []json.RawMessage
	switch decode := func() bool { return request.Params != nil && json.Unmarshal(*request.Params, &params) == nil }; {
	case request.Method == "$/progress" && decode() && params.Value.Kind != "report":
		h.setWork(fmt.Sprintf("%.100s", params.Token), params.Value.Kind == "begin")
	case request.Method == "experimental/serverStatus" && decode():
		h.setWork(loading, !params.Quiescent)
	case request.Method == "workspace/configuration" && decode():
		for _, item := range params.Items {
			answer = append(answer, h.config.Settings[item.Section])
		}
	}
	if !request.Notif {
		_ = h.within(func() error { return conn.Reply(ctx, request.ID, answer) }) // a failure stops the server
	}
}

func (c *Client) setWork(token string, busy bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if busy && len(c.work) < maxWork {
		c.work[token] = true
	} else if !busy && c.work[token] {
		if delete(c.work, token); len(c.work) == 0 {
			close(c.idle)
			c.idle, c.changes = make(chan struct{}), c.changes+1
		}
	}
}

// state returns a channel that is closed once the server is idle, or nil if it is, and how often it has become so.
func (c *Client) state() (idle <-chan struct{}, changes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.work) == 0 {
		return nil, c.changes
	}
	return c.idle, c.changes
}

// tell gives the server a document's content, unless it has it.
func (c *Client) tell(doc Document) error {
	c.opening.Lock()
	defer c.opening.Unlock()
	if slices.Contains(c.open, doc.Path) {
		return nil
	}
	if c.open = append(c.open, doc.Path); len(c.open) > maxOpen {
		oldest := c.open[0]
		c.open = c.open[1:]
		if err := c.conn.Notify(c.alive, "textDocument/didClose", about{Document: item{URI: uriOf(oldest)}}); err != nil {
			return err
		}
	}
	return c.conn.Notify(c.alive, "textDocument/didOpen", about{Document: item{uriOf(doc.Path), languageOf(doc.Path), 1, &doc.Text}})
}

// Open makes the server start on a document.
func (c *Client) Open(doc Document) error { return c.within(func() error { return c.tell(doc) }) }

// ask asks again when the server says that the content changed, and after an empty answer from one that was busy.
func (c *Client) ask(method string, doc Document, params about) (answer json.RawMessage, err error) {
	params.Document.URI = uriOf(doc.Path)
	err = c.within(func() error {
		if err := c.tell(doc); err != nil {
			return err
		}
		for try := 0; ; try++ {
			_, before := c.state()
			answer = nil
			err := c.conn.Call(c.alive, method, params, &answer)
			refusal, refused := errors.AsType[*jsonrpc2.Error](err)
			idle, after := c.state()
			unsettled := (refused || err == nil && isEmpty(answer)) && (idle != nil || after != before)
			if try == maxRetries || !unsettled && (!refused || refusal.Code != contentModified) {
				return err
			}
			if idle != nil {
				select {
				case <-idle:
				case <-c.alive.Done():
					return c.Err()
				}
			}
		}
	})
	return answer, err
}

func isEmpty(answer json.RawMessage) bool {
	return len(answer) == 0 || string(answer) == "null" || string(answer) == "[]"
}
