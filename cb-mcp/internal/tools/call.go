package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"code-browser/lib/api"
	"code-browser/lib/settings"
)

const (
	// maxAgentName bounds what is taken of a client's name, in characters, so that a question's title has room for the rest.
	maxAgentName = 30
	// progressInterval is well under the time after which clients give up on a silent call.
	progressInterval = 5 * time.Second
)

// A call is one use of a tool.
type call struct {
	*server
	ctx     context.Context
	request *mcp.CallToolRequest

	address  string
	settings settings.MCP
	asking   atomic.Bool
}

// admit reads the settings afresh, and refuses a tool that they deny. A repository's own file is never among them.
func (c *call) admit() (err error) {
	if c.address, err = c.Source.Address(c.ctx); err != nil {
		return err
	}
	layers, key := settings.Layers{User: settings.Read(c.Config), Location: c.address}, "mcp."+c.request.Params.Name
	if c.settings = layers.Resolve().MCP; c.policy() == settings.Allow || c.policy() == settings.Ask {
		return nil
	}
	if row, _ := layers.Row(key); row.Source == settings.Strict {
		return fmt.Errorf("the user's setting for %s cannot be read, so it is denied; ask them to mend %s", key, row.Place)
	}
	return fmt.Errorf("the user has set %s to deny; do without it, or ask them to change that", key)
}

func (c *call) policy() settings.Policy { return c.settings.Policies[c.request.Params.Name] }

// permit asks, unless the policy is to allow.
func (c *call) permit(action, text string, facts ...api.Fact) error {
	if c.policy() == settings.Allow {
		return nil
	}
	return c.ask(action, text, facts...)
}

func (c *call) ask(action, text string, facts ...api.Fact) error {
	c.asking.Store(true)
	defer c.asking.Store(false)
	return c.gate.Ask(c.ctx, c.request, api.Question{
		Agent: c.agent(), Action: action, Text: text, Facts: facts,
		Expires: time.Now().Add(time.Duration(c.settings.AskSeconds) * time.Second),
	})
}

// agent returns the name that marks what the agent writes and asks. It is never empty.
func (c *call) agent() string {
	client := cmp.Or(c.request.ClientInfo(), &mcp.Implementation{})
	return cmp.Or(c.GeneratedBy, fmt.Sprintf("%.*s", maxAgentName, strings.TrimSpace(client.Name)), "an agent")
}

func (c *call) subject() (api.Subject, error) { return c.Source.Subject(c.ctx) }

// reportProgress keeps a client that has asked for progress from timing the call out.
func (c *call) reportProgress() (stop func()) {
	token := c.request.Params.GetProgressToken()
	if token == nil {
		return func() {}
	}
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for tick, n := time.Tick(progressInterval), 1.0; ; n++ {
			select {
			case <-done:
				return
			case <-tick:
			}
			report := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: n, Message: "working"}
			if c.asking.Load() {
				report.Message = "waiting for the user's answer"
			}
			_ = c.request.Session.NotifyProgress(c.ctx, report) // a client that has gone cancels the call
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}
