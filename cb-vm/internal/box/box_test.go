package box

import (
	"bufio"
	"context"
	"io"
	"net"
	"os/exec"
	"strings"
	"testing"

	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// A liar stands for a machine whose agent has been taken over. It answers each command with the same bytes.
type liar string

func (liar) Traits() provider.Traits { return provider.Traits{Name: "lying"} }

func (liar) Check(context.Context, settings.Sandbox) (string, error) { return "", nil }

func (l liar) Start(context.Context, provider.Spec) (*provider.Machine, error) {
	process, err := provider.Launch(exec.Command("true"))
	host, guest := net.Pipe()
	go func() {
		session, _ := agent.Greet(guest)
		for answer := `{"result":{}}` + "\n"; ; answer = string(l) {
			conn, err := session.Accept()
			if err != nil {
				return
			}
			_, _ = bufio.NewReader(conn).ReadString('\n')
			_, _ = io.WriteString(conn, answer)
			conn.Close()
		}
	}()
	return &provider.Machine{Process: process, Link: host}, err
}

func TestNothingThatTheAgentSaysIsTrusted(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	for answer, want := range map[string]string{
		`{"result":{"code":256}}` + "\n":                                   "impossible exit code",
		`{"error":{"code":"denied","message":"` + long + `"}}` + "\n":      "xxx",
		`{"frame":"stdout","bytes":9999999999}` + "\n":                     "unexpected frame",
		`{"frame":"stdout","bytes":5}` + "\nab":                            "stopped before",
		`{"result":{"not_run":"` + strings.Repeat(long, 17) + `"}}` + "\n": "over the wire's limit",
	} {
		b, err := Boot(t.Context(), liar(answer), t.TempDir(), settings.Sandbox{}, nil)
		if err != nil {
			t.Fatal(err)
		}
		_, err = b.Exec(t.Context(), api.SandboxCommand{Argv: []string{"true"}}, wire.Streams{})
		if wire.CodeOf(err) != wire.Unavailable || !strings.Contains(err.Error(), want) || len(err.Error()) > maxMessage {
			t.Errorf("%.50s: got %.600v", answer, err)
		}
		b.Close()
	}
}

func TestAFailedBootIsToldByItsCause(t *testing.T) {
	panicked := strings.Repeat("RAX: 0000000000000000\n", 100) + "Kernel panic - not syncing\n"
	for before, want := range map[string]string{
		"booting\ncb-agent: no disk\n":              "cb-agent: no disk",
		"booting\nOops: int3\nRIP: hrtimer_start\n": "Oops: int3 RIP: hrtimer_start",
		"booting\n": "Kernel panic",
	} {
		if got := telling(before + panicked); !strings.Contains(got, want) || len(got) > maxMessage {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
