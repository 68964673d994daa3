// Package mcp tests cb mcp as an agent meets it: through the MCP SDK's own client, against the built program.
package mcp

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"code-browser/e2e/harness"
)

func TestMain(m *testing.M) {
	defer harness.RemoveBuild()
	m.Run()
}

const basket = `package shop

// Total adds up the prices.
func Total(prices []int) int {
	sum := 0
	for _, price := range prices {
		sum += price
	}
	return sum
}
`

// shop returns a repository on the branch discount, which changes a signature and leaves its caller alone.
func shop(t *testing.T) *harness.Repo {
	return harness.NewRepo(t).
		Write("README.md", "# The shop\n").
		Write("shop/basket.go", basket).
		Write("shop/till.go", "package shop\n\nfunc Pay() bool { return Total(nil) < 3 && true }\n").
		Write("shop/old.txt", "no longer needed\n").
		Commit("Open the shop").
		Branch("discount").
		Replace("shop/basket.go", "prices []int)", "prices []int, discount int)").
		Replace("shop/basket.go", "sum += price", "sum += price - discount").
		Remove("shop/old.txt").
		Commit("Give a discount")
}

// newHome returns a home whose sandboxes are namespaces that can reach nothing, with some more settings.
func newHome(t *testing.T, settings ...string) *harness.Home {
	home := harness.NewHome(t)
	configure(t, home, settings...)
	return home
}

func configure(t *testing.T, home *harness.Home, settings ...string) {
	t.Helper()
	const usual = "sandbox.provider = 'namespace'\nsandbox.auto_start = false\negress.presets = []\n"
	must(t, os.WriteFile(filepath.Join(home.Dir, "config.toml"), []byte(usual+strings.Join(settings, "\n")), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func want[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("got %.3000q, want %q in it", got, part)
		}
	}
}

// A client is the program that an agent runs in. The zero value speaks the latest MCP, and cannot ask its user.
type client struct {
	sdk.ClientOptions
	version string
}

// versions holds one in which a server sends its question, and the latest, in which it returns it.
var versions = []string{"2025-06-18", ""}

type agent struct {
	*sdk.ClientSession
	t *testing.T
}

func (c client) start(t *testing.T, home *harness.Home, flags ...string) agent {
	t.Helper()
	cmd := home.Command("cb", append([]string{"mcp"}, flags...)...)
	cmd.Stderr = t.Output()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "robot", Version: "1"}, &c.ClientOptions).
		Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, &sdk.ClientSessionOptions{ProtocolVersion: c.version})
	must(t, err)
	t.Cleanup(func() { session.Close() })
	return agent{session, t}
}

func start(t *testing.T, home *harness.Home, repo *harness.Repo, flags ...string) agent {
	t.Helper()
	return client{}.start(t, home, append([]string{"-C", repo.Dir}, flags...)...)
}

// eliciting returns a client whose user gives some answer.
func eliciting(version string, answer func(ctx context.Context, message string) *sdk.ElicitResult) client {
	return client{version: version, ClientOptions: sdk.ClientOptions{
		ElicitationHandler: func(ctx context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			return answer(ctx, req.Params.Message), nil
		},
	}}
}

func accept(allow bool) *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"allow": allow}}
}

type args = map[string]any

// A result has the fields of every tool's that the tests read.
type result struct {
	// JSON is what a model sees: the result as text, or the error.
	JSON   string `json:"-"`
	Failed bool   `json:"-"`

	Status, Stdout, Stderr, Reason, Run, Commit, Thread, Text, Diff, Branch, URL string

	ExitCode         *int   `json:"exit_code"`
	NextOffset       int    `json:"next_offset"`
	NextLine         int    `json:"next_line"`
	Copy             string `json:"local_copy"`
	Truncated, Fresh bool
	Paths            []string
}

func decode(answer *sdk.CallToolResult, err error) (r result) {
	if err != nil {
		return result{JSON: "protocol error: " + err.Error(), Failed: true}
	}
	if answer.StructuredContent != nil {
		encoded, _ := json.Marshal(answer.StructuredContent) // it came from JSON
		if err := json.Unmarshal(encoded, &r); err != nil {
			return result{JSON: err.Error(), Failed: true}
		}
	}
	for _, content := range answer.Content {
		r.JSON += content.(*sdk.TextContent).Text
	}
	r.Failed = answer.IsError
	return r
}

// begin makes a call in the background, and returns the function that waits for it.
func (a agent) begin(ctx context.Context, tool string, arguments args) func() result {
	done := make(chan result, 1)
	go func() {
		ctx, cancel := context.WithTimeout(ctx, 3*harness.Patience)
		defer cancel()
		done <- decode(a.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: arguments}))
	}()
	return func() result { return <-done }
}

func (a agent) try(tool string, arguments args) result {
	return a.begin(a.t.Context(), tool, arguments)()
}

func (a agent) call(tool string, arguments args) result {
	a.t.Helper()
	r := a.try(tool, arguments)
	if r.Failed {
		a.t.Fatalf("%s %.300v: %s", tool, arguments, r.JSON)
	}
	return r
}

// refused wants an error of the tool's, which a model gets to read, and not one of the protocol's.
func (a agent) refused(tool string, arguments args, reason string) result {
	a.t.Helper()
	r := a.try(tool, arguments)
	if !r.Failed || !strings.Contains(r.JSON, reason) || strings.HasPrefix(r.JSON, "protocol error") {
		a.t.Errorf("%s %.300v: got %.1000s, want a refusal with %q", tool, arguments, r.JSON, reason)
	}
	return r
}

func (a agent) tools() (names []string) {
	a.t.Helper()
	for tool, err := range a.Tools(a.t.Context(), nil) {
		must(a.t, err)
		names = append(names, tool.Name)
	}
	return names
}

func review(home *harness.Home, repo *harness.Repo, args ...string) string {
	return home.Output("cb", append([]string{"review", "-C", repo.Dir}, args...)...)
}

// inWindow opens a window, and waits until the supervisor would show it a question.
func inWindow(t *testing.T, home *harness.Home, repo *harness.Repo) *harness.Terminal {
	t.Helper()
	w := home.Open(repo).WaitFor("basket.go")
	awaitWindow(t, home)
	return w
}

func awaitWindow(t *testing.T, home *harness.Home) {
	t.Helper()
	harness.Eventually(t, "the window to watch for questions", func() bool {
		return strings.Contains(home.Output("cb", "call", "cb.ask", `{"expires":"2000-01-01T00:00:00Z"}`), "unanswered")
	})
}

func allow(w *harness.Terminal) *harness.Terminal {
	return w.Keys("ctrl-q").WaitFor("y allow once").Keys("y")
}
