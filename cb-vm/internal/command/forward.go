package command

import (
	"context"
	"fmt"
	"net"
	"strconv"
	"strings"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

// parsePorts reads [LOCAL:]PORT. A local port of 0 is any free one.
func parsePorts(text string) (local, inner uint16, err error) {
	first, second, both := strings.Cut(text, ":")
	if !both {
		second = first
	}
	l, badLocal := strconv.ParseUint(first, 10, 16)
	i, badInner := strconv.ParseUint(second, 10, 16)
	if badLocal != nil || badInner != nil || i == 0 {
		return 0, 0, cli.Usagef("--forward takes PORT or LOCAL:PORT, not %.40q", text)
	}
	return uint16(l), uint16(i), nil
}

// forward offers a port of the sandbox until ctx ends.
func (s *session) forward(ctx context.Context, ports string) error {
	local, inner, err := parsePorts(ports)
	if err != nil {
		return err
	}
	l, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", local))
	if err != nil {
		return fmt.Errorf("cannot forward port %d: %w; choose another with --forward LOCAL:%[1]d", inner, err)
	}
	context.AfterFunc(ctx, func() { l.Close() })
	note("%s leads to the sandbox's port %d", l.Addr(), inner)
	go func() {
		for {
			conn, err := l.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				// The client sees a failure as a connection that closes.
				_, _ = api.VMDial.Call(ctx, s.client, api.VMDialParams{SandboxParams: s.params, Port: inner}, wire.Streams{Stdin: conn, Stdout: conn})
			}()
		}
	}()
	return nil
}
