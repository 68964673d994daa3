package rest

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"code-browser/lib/wire"
)

// DefaultBase is the base of a template that builds on no other: the server's plain machine.
const DefaultBase = "default"

// A Recipe defines a template. Every field may be left out.
type Recipe struct {
	// Base is DefaultBase, or another of the token's templates.
	Base string `json:"base,omitempty"`
	// Install holds shell commands, which run in order with the public network open.
	Install []string `json:"install,omitempty"`
	// Env holds NAME=VALUE pairs for those commands and for the template's sandboxes, after the base's.
	Env []string `json:"env,omitempty"`
	// Limits and Allow are the defaults of its sandboxes. What is left out is as in the base.
	Limits Limits   `json:"limits,omitzero"`
	Allow  []string `json:"allow,omitzero"`
}

// A TemplateState says how a template's last build went.
type TemplateState string

// The states of a template.
const (
	TemplateBuilding TemplateState = "building"
	TemplateReady    TemplateState = "ready"
	TemplateFailed   TemplateState = "failed"
)

// A Template is a disk that sandboxes start from, and their defaults.
type Template struct {
	Name string `json:"name"`
	Recipe
	State TemplateState `json:"state"`
	// Reason says why it failed. It may hold foreign text.
	Reason string `json:"reason,omitempty"`
	// Bytes is what its disk takes on the server, with the base's.
	Bytes int64 `json:"bytes"`
	// Changed is when State last did.
	Changed time.Time `json:"changed"`
}

// A TemplateLog is a part of what a build has printed. It is foreign text.
type TemplateLog struct {
	Text string `json:"text"`
	// Next is the offset from which to go on, unless it is Done.
	Next int64 `json:"next"`
	Done bool  `json:"done"`
}

func templatePath(name string) string { return "/v1/templates/" + url.PathEscape(name) }

// PutTemplate defines a template, and starts to build it unless that has been done from the same inputs.
func (c *Client) PutTemplate(ctx context.Context, name string, recipe Recipe) (Template, error) {
	return Do[Template](ctx, c, http.MethodPut, templatePath(name), recipe)
}

// RebuildTemplate starts to build a template again, whatever is cached.
func (c *Client) RebuildTemplate(ctx context.Context, name string) (Template, error) {
	return Do[Template](ctx, c, http.MethodPost, templatePath(name)+"/builds", wire.None{})
}

// Template returns a template as it is now.
func (c *Client) Template(ctx context.Context, name string) (Template, error) {
	return Get[Template](ctx, c, templatePath(name))
}

// Templates lists the token's, in order of name.
func (c *Client) Templates(ctx context.Context) ([]Template, error) {
	return Get[[]Template](ctx, c, "/v1/templates")
}

// RemoveTemplate returns the template as it was.
func (c *Client) RemoveTemplate(ctx context.Context, name string) (Template, error) {
	return Do[Template](ctx, c, http.MethodDelete, templatePath(name), wire.None{})
}

// FollowTemplate copies the log of a template's last build until that has ended, and then returns the template.
func (c *Client) FollowTemplate(ctx context.Context, name string, w io.Writer) (Template, error) {
	for part := (TemplateLog{}); !part.Done; {
		var err error
		if part, err = Get[TemplateLog](ctx, c, fmt.Sprint(templatePath(name), "/log?offset=", part.Next, "&wait=", MaxWait.Seconds()/2)); err != nil {
			return Template{}, err
		}
		if _, err := io.WriteString(w, part.Text); err != nil {
			return Template{}, err
		}
	}
	return c.Template(ctx, name)
}
