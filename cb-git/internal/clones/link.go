package clones

import (
	"context"

	"code-browser/cb-git/internal/transfer"
	"code-browser/lib/api"
	"code-browser/lib/giturl"
)

// WithLink runs work that fetches into the clone, while nothing else changes its refs.
func (c *Clone) WithLink(
	ctx context.Context, access api.Access, send func(api.Progress) error, work func(transfer.Link, func(api.Progress)) error,
) error {
	c.lend(giturl.URL{}, access)
	return c.change(ctx, send, func(progress func(api.Progress)) error { return work(c.transfer().Link(), progress) })
}
