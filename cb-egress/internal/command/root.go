// Package command is cb-egress's command line, and its service.
package command

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/spf13/cobra"

	"code-browser/cb-egress/internal/dial"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/api"
	"code-browser/lib/authority"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
	"code-browser/lib/service"
)

// Root returns the cb-egress command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-egress",
		Short: "An HTTP proxy that reaches only the hosts you allow",
		Long: `cb-egress is an HTTP proxy for a sandbox, a container, a CI job or a coding agent. It reaches only the hosts that you
allow, and only at public addresses. It logs every decision, and can add credentials that the client never sees.`,
		Example: `  cb-egress serve --allow api.corp.example --preset github
  cb-egress check files.corp.example --allow '*.corp.example'
  cb-egress learn --config egress.toml --save -- make test`,
	}
	cli.JSONFlag(root)
	root.AddCommand(serveCommand(), checkCommand(), learnCommand(), presetsCommand(), caCommand(), watchCommand(), service.Command(serveForCB))
	return root
}

// A finder locates cb's directories, which only some work needs.
type finder func() (profile.Profile, error)

func profileOf(cmd *cobra.Command) finder {
	return func() (profile.Profile, error) { return cli.Profile(cmd) }
}

func authorityOf(find finder) *authority.Authority {
	return authority.New(func() (string, error) {
		p, err := find()
		return authority.CredentialsDir(p), err
	})
}

func newProxy(cmd *cobra.Command, limits proxy.Limits, record func(api.EgressEvent)) *proxy.Proxy {
	return proxyFor(profileOf(cmd), limits, record)
}

func proxyFor(find finder, limits proxy.Limits, record func(api.EgressEvent)) *proxy.Proxy {
	log.SetOutput(io.Discard) // where net/http quotes stray bytes from servers, which may hold a secret
	return proxy.New(proxy.Options{Limits: limits, Network: new(dial.System), Authority: authorityOf(find), Record: record})
}

func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "cb-egress:", safetext.Line(fmt.Sprintf(format, args...)))
}
