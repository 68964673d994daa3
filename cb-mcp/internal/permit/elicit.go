package permit

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

const (
	// roundTrips is the first version of MCP in which a server asks by ending the call, for the client to repeat it.
	roundTrips = "2026-07-28"
	// field names the form's one question. A client that accepts a form without showing it leaves it unset.
	field = "allow"
)

// InputNeeded carries the result that has the client ask its user.
type InputNeeded struct{ Result *mcp.CallToolResult }

func (*InputNeeded) Error() string { return "the user has yet to answer" }

func (g *Gate) elicit(ctx context.Context, req *mcp.CallToolRequest, q api.Question) error {
	if can := req.ClientCapabilities(); can == nil || can.Elicitation == nil || can.Elicitation.Form == nil && can.Elicitation.URL != nil {
		return fmt.Errorf("this needs the user's leave, but no cb window is open and your client cannot ask them; "+
			"have them open one with cb open, or set mcp.%s to allow", req.Params.Name)
	}
	if req.ProtocolVersion() >= roundTrips {
		return g.suspend(q)
	}
	ctx, cancel := context.WithDeadline(ctx, q.Expires)
	defer cancel()
	result, err := req.Session.Elicit(ctx, form(q))
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return errUnanswered
	case err != nil:
		return fmt.Errorf("your client could not ask the user: %w; have them open a window with cb open", err)
	}
	return judge(result)
}

func (g *Gate) suspend(q api.Question) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	maps.DeleteFunc(g.sent, func(_ string, q api.Question) bool { return time.Now().After(q.Expires) })
	if len(g.sent) == api.MaxQuestions {
		return fmt.Errorf("%d questions are waiting for the user, which is the limit; wait for their answers", api.MaxQuestions)
	} else if g.sent == nil {
		g.sent = map[string]api.Question{}
	}
	state := rand.Text()
	g.sent[state] = q
	return &InputNeeded{&mcp.CallToolResult{InputRequests: mcp.InputRequestMap{field: form(q)}, RequestState: state}}
}

// resume takes an answer once, in time, and only for the very question that was put.
func (g *Gate) resume(params *mcp.CallToolParamsRaw, now api.Question) error {
	g.mu.Lock()
	q, found := g.sent[params.RequestState]
	delete(g.sent, params.RequestState)
	g.mu.Unlock()
	result, answered := params.InputResponses[field].(*mcp.ElicitResult)
	if !found || !answered || time.Now().After(q.Expires) {
		return errUnanswered
	}
	if err := judge(result); err != nil {
		return err
	}
	if q.Action != now.Action || q.Text != now.Text || !slices.Equal(q.Facts, now.Facts) {
		return errors.New("things have changed since the user was asked, so their answer does not count; call again to ask afresh")
	}
	return nil
}

func judge(result *mcp.ElicitResult) error {
	if yes, _ := result.Content[field].(bool); yes && result.Action == "accept" {
		return nil
	}
	return errRefused
}

// form words a question. The agent's own text comes last and behind a margin, so that it cannot pass for a fact.
func form(q api.Question) *mcp.ElicitParams {
	var message strings.Builder
	fmt.Fprintf(&message, "%s asks to %s. No answer in %v means no.\n\n",
		safetext.Line(q.Agent), q.Action, time.Until(q.Expires).Round(time.Second))
	for _, fact := range q.Facts {
		fmt.Fprintf(&message, "%s: %s\n", fact.Name, safetext.Line(fact.Value))
	}
	for line := range strings.Lines(q.Text) {
		fmt.Fprintf(&message, "\n    │ %s", safetext.Line(strings.TrimSuffix(line, "\n")))
	}
	return &mcp.ElicitParams{Mode: "form", Message: message.String(), RequestedSchema: &jsonschema.Schema{
		Type: "object", Required: []string{field},
		Properties: map[string]*jsonschema.Schema{field: {Type: "boolean", Title: "Allow this once"}},
	}}
}
