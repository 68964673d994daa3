//go:build linux && limits

package limits

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

type arguments = map[string]any

// agent starts cb mcp, and returns the function that calls a tool. That returns what a model would read.
func (w *world) agent() func(tool string, args arguments) (string, error) {
	cmd := w.home.Command("cb", "mcp", "-C", w.repo.Dir)
	cmd.Stderr = w.Output()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "robot", Version: "1"}, nil).Connect(w.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	w.must(err)
	w.Cleanup(func() { session.Close() })
	return func(tool string, args arguments) (string, error) {
		result, err := session.CallTool(w.Context(), &sdk.CallToolParams{Name: tool, Arguments: args})
		w.must(err)
		text := result.Content[0].(*sdk.TextContent).Text
		if result.IsError || strings.Contains(text, `"status":"not-run"`) {
			return "", errors.New(text)
		}
		return text, nil
	}
}

func TestAgents(t *testing.T) {
	// read counts the Q's that a tool gives of a change.
	read := func(w *world, n int, tool string, args arguments) error {
		text, err := w.agent()(tool, args)
		return whole(text, err, "Q", n)
	}
	run := func(w *world, n int, command string) error {
		w.add("a", "a\n")
		w.configure(usualSettings + "mcp.run_in_repository = 'allow'\n")
		return read(w, n, "run_in_repository", arguments{"command": command})
	}
	tryAll(t, []trial{
		{"items", 200, "next_offset", func(w *world, n int) error {
			w.change(nil, many(n, "Q%d", "%d\n"))
			text, err := w.agent()("list_files", nil)
			if strings.Contains(text, "next_offset") {
				return errors.New(text)
			}
			return whole(text, err, "Q", n)
		}},
		{"lines", 1000, errCut.Error(), func(w *world, n int) error {
			w.add("a", strings.Repeat("Q\n", n))
			return read(w, n, "read_file", arguments{"path": "a"})
		}},
		{"a line", 2000, errCut.Error(), func(w *world, n int) error {
			w.add("a", fill("Q", n))
			return read(w, n, "read_file", arguments{"path": "a"})
		}},
		{"a file", 128 * mib, "128 MiB", func(w *world, n int) error {
			w.edited("big.log", n)
			text, err := w.agent()("read_diff", arguments{"path": "big.log"})
			if strings.Contains(text, "128 MiB") {
				return errors.New(text)
			}
			return whole(text, err, "after!", 1)
		}},
		{"a command", 64 * kib, "64 KiB", func(w *world, n int) error { return run(w, 1, padded("echo Q\n", "#", n)) }},
		{"output", 20_000, errCut.Error(), func(w *world, n int) error {
			return run(w, n, fmt.Sprintf("head -c %d /dev/zero | tr '\\0' Q", n))
		}},
		{"a message", 16 * mib, "16 MiB", func(w *world, n int) error {
			w.add("a", "a\n")
			const start, end = `{"jsonrpc":"2.0","method":"notifications/initialized",`, `"params":{}}`
			return w.pipe(strings.NewReader(start+fill(" ", n-len(start+end))+end+"\n"), nil, "cb", "mcp")
		}},
	})
}
