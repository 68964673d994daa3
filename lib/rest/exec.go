package rest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A Command is something to run. See api.SandboxCommand.
type Command struct {
	Argv []string `json:"argv"`
	Dir  string   `json:"dir,omitempty"`
	Env  []string `json:"env,omitempty"`
	// Tools have been mounted.
	Tools     []string   `json:"tools,omitempty"`
	Terminal  *wire.Size `json:"terminal,omitempty"`
	TimeoutMS int64      `json:"timeoutMs,omitempty"`
	// Stdin is the start of its input, and in a POST all of it.
	Stdin string `json:"stdin,omitempty"`
}

// A Run is how a command ended. See api.Run.
type Run struct {
	Status     api.RunStatus `json:"status"`
	ExitCode   int           `json:"exitCode"`
	Reason     string        `json:"reason,omitempty"`
	DurationMS int64         `json:"durationMs"`
	Hosts      []api.RunHost `json:"hosts"`
	HostsCut   bool          `json:"hostsCut,omitempty"`
}

// A Result is a Run with the last MaxOutput bytes of each stream.
type Result struct {
	Run
	Stdout    string `json:"stdout"`
	Stderr    string `json:"stderr"`
	Truncated bool   `json:"truncated"`
}

// The first byte of each binary message that exec sends.
const (
	ChannelStdout = 1
	ChannelStderr = 2
)

// Exec runs a command, once the sandbox has started. Cancelling ctx kills it.
func (c *Client) Exec(ctx context.Context, sandbox string, command Command, streams wire.Streams) (Run, error) {
	socket, err := c.Open(ctx, SandboxPath(sandbox, "exec"))
	if err != nil {
		return Run{}, err
	}
	defer socket.Close()
	if err := socket.Send(Message{Type: MessageCommand, Command: &command}); err != nil {
		return Run{}, err
	}
	return converse(ctx, socket, streams, func(data []byte) error {
		if data[0] == ChannelStderr {
			return pour(streams.Stderr, data[1:])
		}
		return pour(streams.Stdout, data[1:])
	})
}

// Pipe runs a command whose input and output are plain bytes on the socket.
func (c *Client) Pipe(ctx context.Context, sandbox string, argv []string, streams wire.Streams) (Run, error) {
	return c.Carry(ctx, SandboxPath(sandbox, "pipe")+"?"+url.Values{"arg": argv}.Encode(), streams)
}

// Dial joins Stdin and Stdout to a TCP port on the sandbox's loopback.
func (c *Client) Dial(ctx context.Context, sandbox string, port uint16, streams wire.Streams) error {
	_, err := c.Carry(ctx, SandboxPath(sandbox, "ports", fmt.Sprint(port)), streams)
	return err
}

// Carry joins Stdin and Stdout to a WebSocket of plain bytes, until the server ends it.
func (c *Client) Carry(ctx context.Context, path string, streams wire.Streams) (Run, error) {
	socket, err := c.Open(ctx, path)
	if err != nil {
		return Run{}, err
	}
	defer socket.Close()
	return converse(ctx, socket, streams, func(data []byte) error { return pour(streams.Stdout, data) })
}

func pour(w io.Writer, data []byte) (err error) {
	if w != nil {
		_, err = w.Write(data)
	}
	return err
}

var errEnded = errors.New("the server has finished")

// converse leaves it to the receiving side to report a broken connection.
func converse(ctx context.Context, socket *Socket, streams wire.Streams, output func([]byte) error) (run Run, err error) {
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	go func() {
		if streams.Stdin != nil {
			_, _ = io.Copy(socket, streams.Stdin)
		}
		_ = socket.Send(Message{Type: MessageEOF})
	}()
	go sendSizes(socket, streams.Resize)
	err = socket.Receive(output, func(m Message) error {
		if m.Type != MessageEnd {
			return nil
		}
		if m.Run != nil {
			run = *m.Run
		}
		return errEnded
	})
	switch {
	case errors.Is(err, errEnded):
		return run, nil
	case ctx.Err() != nil:
		return run, ctx.Err()
	}
	return run, err
}

func sendSizes(socket *Socket, sizes <-chan wire.Size) {
	for sizes != nil {
		select {
		case size, ok := <-sizes:
			if !ok || socket.Send(Message{Type: MessageResize, Size: &size}) != nil {
				return
			}
		case <-socket.Done():
			return
		}
	}
}
