package web

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"code-browser/cb-vm/internal/server/fleet"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	// commandTime is how long a socket may take to say what to run.
	commandTime = 30 * time.Second
	// maxComplaint is how much of the end of a pipe's standard error can explain its failure.
	maxComplaint = 500
)

func commandOf(c rest.Command) api.SandboxCommand {
	return api.SandboxCommand{Argv: c.Argv, Dir: c.Dir, Env: c.Env, Tools: c.Tools, Terminal: c.Terminal, TimeoutMS: c.TimeoutMS}
}

func run(w http.ResponseWriter, c Call, m *fleet.Machine) error {
	command, err := Decode[rest.Command](w, c)
	if err = cmp.Or(err, m.Check(commandOf(command))); err != nil {
		return err
	}
	stdout, stderr := tail.New(rest.MaxOutput), tail.New(rest.MaxOutput)
	ended := m.Run(c.Context(), commandOf(command), wire.Streams{Stdin: strings.NewReader(command.Stdin), Stdout: stdout, Stderr: stderr})
	if err := c.Context().Err(); err != nil {
		return err
	}
	return Reply(w, http.StatusOK, rest.Result{
		Run: ended, Stdout: string(stdout.Bytes()), Stderr: string(stderr.Bytes()), Truncated: max(stdout.Total(), stderr.Total()) > rest.MaxOutput,
	})
}

// A channel is one of a command's two outputs.
type channel struct {
	socket *rest.Socket
	number byte
}

func (c channel) Write(p []byte) (int, error) {
	if err := c.socket.SendBinary(slices.Concat([]byte{c.number}, p)); err != nil {
		return 0, err
	}
	return len(p), nil
}

func exec(w http.ResponseWriter, c Call, m *fleet.Machine) error {
	ctx, cancel := m.While(c.Context())
	defer cancel()
	return Carry(ctx, w, c, func(ctx context.Context, peer Peer) (*rest.Run, error) {
		var command rest.Command
		select {
		case command = <-peer.command:
		case <-time.After(commandTime):
			return nil, rest.Invalid.Errorf("the first message must be a command")
		case <-ctx.Done():
			return nil, gone(m, ctx.Err())
		}
		if err := m.Check(commandOf(command)); err != nil {
			return nil, err
		}
		peer.Stdin = io.MultiReader(strings.NewReader(command.Stdin), peer.Stdin)
		peer.Stdout, peer.Stderr = channel{peer.socket, rest.ChannelStdout}, channel{peer.socket, rest.ChannelStderr}
		return new(m.Run(ctx, commandOf(command), peer.Streams)), nil
	})
}

func pipe(w http.ResponseWriter, c Call, m *fleet.Machine) error {
	command := api.SandboxCommand{Argv: c.URL.Query()["arg"]}
	if err := m.Check(command); err != nil {
		return err
	}
	ctx, cancel := m.While(c.Context())
	defer cancel()
	return Carry(ctx, w, c, func(ctx context.Context, peer Peer) (*rest.Run, error) {
		stderr := tail.New(maxComplaint)
		peer.Stderr = stderr
		ended := m.Run(ctx, command, peer.Streams)
		if ended.ExitCode > 0 {
			ended.Reason = cmp.Or(ended.Reason, string(bytes.TrimSpace(stderr.Bytes())))
		}
		return &ended, nil
	})
}

func dial(w http.ResponseWriter, c Call, m *fleet.Machine) error {
	port, err := strconv.ParseUint(c.PathValue("port"), 10, 16)
	if err != nil || port == 0 {
		return rest.Invalid.Errorf("%.20q is no port; give a number from 1 to 65535", c.PathValue("port"))
	}
	ctx, cancel := m.While(c.Context())
	defer cancel()
	return Carry(ctx, w, c, func(ctx context.Context, peer Peer) (*rest.Run, error) {
		return nil, gone(m, m.Dial(ctx, uint16(port), peer.Streams))
	})
}

// gone blames a failure on the end of the machine, if that has come.
func gone(m *fleet.Machine, err error) error {
	if cause := context.Cause(m.Context()); err != nil && cause != nil {
		return rest.Conflict.Errorf("the sandbox is gone: %v", cause)
	}
	return err
}

func link(w http.ResponseWriter, c Call, m *fleet.Machine) error {
	if m.Gate != nil {
		return rest.Conflict.Errorf("only a sandbox that was created as linked takes a link")
	}
	socket, err := upgrade(c.Context(), w, c)
	if err == nil {
		m.Link(c.Context(), socket)
	}
	return err
}
