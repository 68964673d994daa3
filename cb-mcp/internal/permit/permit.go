// Package permit gets the user's leave for one call of a tool: in a cb window if one is open, and otherwise through
// the agent's own program.
package permit

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A Gate asks for one MCP session. It is safe for concurrent use.
type Gate struct {
	// Services reaches the supervisor.
	Services *wire.Client

	mu   sync.Mutex
	sent map[string]api.Question // those that the client has been told to ask, by the state that it sends back
}

var (
	errRefused    = errors.New("the user said no; do not try again or work around it, but ask them what they want instead")
	errUnanswered = errors.New("the user did not answer in time, which means no; ask them to watch for the question before you try again")
)

// Ask returns nil if the user agrees to exactly this, once. Any error means no, and says what the agent can do; but
// an *InputNeeded must be sent to the client, which then repeats the call with the answer.
func (g *Gate) Ask(ctx context.Context, req *mcp.CallToolRequest, q api.Question) error {
	if req.Params.RequestState != "" {
		return g.resume(req.Params, q)
	}
	asked, err := api.AskQuestion.Call(ctx, g.Services, q)
	switch {
	case err != nil:
		return fmt.Errorf("the user could not be asked: %w", err)
	case asked.Outcome == api.QuestionAllowed:
		return nil
	case asked.Outcome == api.QuestionRefused:
		return errRefused
	case asked.Outcome == api.QuestionUnattended:
		return g.elicit(ctx, req, q)
	}
	return errUnanswered
}
