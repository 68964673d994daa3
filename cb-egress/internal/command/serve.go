package command

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/cb-egress/internal/config"
	"code-browser/cb-egress/internal/control"
	"code-browser/cb-egress/internal/discover"
	"code-browser/cb-egress/internal/journal"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

const (
	tokenVariable = "CB_EGRESS_TOKEN"
	minToken      = 16
	// sandboxTunnels is an eighth of the proxy's places, so that every sandbox that cb can run has its share.
	sandboxTunnels = 512
)

type serveFlags struct {
	*policyFlags
	limits          proxy.Limits
	listen, control string
}

func serveCommand() *cobra.Command {
	f := serveFlags{limits: proxy.DefaultLimits()}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the proxy",
		Long: `Run the proxy until it is interrupted, and print each decision as a line of JSON. Edits to the file of rules
apply at once. Clients must present $` + tokenVariable + ` if it is set, and it must be for any address but loopback.`,
		Example: `  cb-egress serve --allow api.corp.example --allow '*.cdn.example'
  cb-egress serve --listen unix:/tmp/egress.sock --config egress.toml >decisions.jsonl`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return f.serve(cmd) },
	}
	f.policyFlags = addPolicyFlags(cmd)
	cmd.Flags().StringVar(&f.listen, "listen", "127.0.0.1:3128", "listen on `ADDR`: HOST:PORT or unix:PATH")
	cmd.Flags().StringVar(&f.control, "control", "", "answer cb-egress watch and other calls on the Unix socket at `PATH`")
	cmd.Flags().IntVar(&f.limits.Tunnels, "max-tunnels", f.limits.Tunnels, "refuse more than `N` tunnels and requests at a time")
	cmd.Flags().IntVar(&f.limits.PerClient, "max-client-tunnels", 0, "refuse more than `N` of them from one IP address (default: no limit of its own)")
	cmd.Flags().DurationVar(&f.limits.Idle, "idle-timeout", f.limits.Idle, "cut a tunnel or request that moves nothing for this `DURATION`")
	return cmd
}

func (f *serveFlags) serve(cmd *cobra.Command) error {
	if f.limits.Tunnels < 1 || f.limits.PerClient < 0 || f.limits.Idle <= 0 {
		return cli.Usagef("--max-tunnels, --max-client-tunnels and --idle-timeout must be above zero")
	}
	source, err := f.source(cmd)
	if err != nil {
		return err
	}
	rules, file, err := source.Load()
	if err != nil {
		return err
	}
	signalled, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, fail := context.WithCancelCause(signalled)
	defer fail(nil)
	door, err := openDoor(ctx, f.listen, strings.TrimSpace(os.Getenv(tokenVariable)))
	if err != nil {
		return err
	}
	defer door.Listener.Close()

	j := journal.New(cmd.OutOrStdout(), fail) // a proxy that cannot log must not go on
	p := newProxy(cmd, f.limits, j.Record)
	p.SetRules(rules)
	if f.control != "" {
		listener, err := control.ListenPrivately(f.control)
		if err != nil {
			return err
		}
		defer listener.Close()
		var server wire.Server
		control.Register(&server, p, j, keeper(profileOf(cmd)), profileOf(cmd))
		go func() { fail(server.Serve(ctx, listener)) }()
	}
	go follow(ctx, source, file, p)
	note("listening on %s; %s", door.Listener.Addr(), describe(rules))
	if err := errors.Join(p.Serve(ctx, door), j.Flush()); err != nil || signalled.Err() != nil {
		return err
	}
	return context.Cause(ctx)
}

func openDoor(ctx context.Context, address, token string) (proxy.Door, error) {
	if token != "" && len(token) < minToken {
		return proxy.Door{}, cli.Usagef("%s is too easy to guess; give it at least %d characters", tokenVariable, minToken)
	}
	listener, err := control.Listen(ctx, address)
	if err != nil {
		return proxy.Door{}, err
	}
	door := proxy.Door{Listener: listener, Token: token}
	if addr, ok := listener.Addr().(*net.TCPAddr); !ok {
		door.Client = listener.Addr().String()
	} else if !addr.IP.IsLoopback() && token == "" {
		listener.Close()
		return proxy.Door{}, cli.Usagef("other machines could use a proxy on %s; set %s, or listen on 127.0.0.1", address, tokenVariable)
	}
	return door, nil
}

func follow(ctx context.Context, source config.Source, file settings.File, p *proxy.Proxy) {
	source.Watch(ctx, file, func(rules proxy.Rules) {
		p.SetRules(rules)
		note("reloaded %s; %s", source.Path, describe(rules))
	}, func(err error) { note("keeping the last good rules: %v", err) })
}

func describe(rules proxy.Rules) string {
	return fmt.Sprintf("mode %s, rules %d, private exceptions %d, credentials %d", rules.Mode, len(rules.Allow), len(rules.Private), len(rules.Credentials))
}

// serveForCB listens only where it is asked to. With broken settings it allows nothing until they are mended.
func serveForCB(home profile.Profile, server *wire.Server) (shutdown func(), err error) {
	// Left alone, slog writes through package log, which the proxy silences.
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	j := journal.New(os.Stderr, func(error) {}) // the log is also the only place to complain
	limits := proxy.DefaultLimits()
	limits.PerClient = sandboxTunnels
	find := func() (profile.Profile, error) { return home, nil }
	p := proxyFor(find, limits, j.Record)
	ctx, stop := context.WithCancel(context.Background())
	source := withPackages(ctx, config.Source{Path: home.Config, DefaultPresets: true}, find, discover.Patience)
	rules, file, err := source.Load()
	if err != nil {
		note("allowing nothing: %v", err)
	} else {
		p.SetRules(rules)
	}
	go follow(ctx, source, file, p)
	control.Register(server, p, j, keeper(find), find)
	return func() { stop(); _ = j.Flush() }, nil
}
