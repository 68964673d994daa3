package command

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-egress/internal/dial"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/egress"
	"code-browser/lib/wire"
)

func checkCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check HOST[:PORT]",
		Short: "Explain what the proxy would do with a host",
		Long:  "Say whether a host would be allowed, and why. It resolves and dials nothing, and exits with 1 if not.",
		Example: `  cb-egress check files.corp.example --allow '*.corp.example'
  cb-egress check mirror.corp.example:8443 --address 10.1.2.3 --config egress.toml`,
		Args: cli.Args("HOST"),
	}
	policy := addPolicyFlags(cmd)
	address := cmd.Flags().String("address", "", "suppose that the host resolves to `IP`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		addr, err := netip.ParseAddr(strings.Trim(*address, "[]"))
		if *address != "" && err != nil {
			return cli.Usagef("%.80q is no IP address", *address)
		}
		rules, err := policy.rules(cmd)
		if err != nil {
			return err
		}
		own, err := new(dial.System).Own()
		if err != nil {
			return err
		}
		decision := explain(rules.Policy, args[0], addr, own)
		err = cli.Print(cmd, func(d egress.Decision) []string {
			return []string{string(d.Verdict), strings.TrimSuffix(d.Reason+"; "+proxy.Advice(d), "; ")}
		}, decision)
		if err == nil && !decision.Allowed {
			return cli.Exit(1)
		}
		return err
	}
	return cmd
}

// explain decides as the proxy would if the host resolved to addr, which may be the zero value.
func explain(policy egress.Policy, host string, addr netip.Addr, own []netip.Addr) egress.Decision {
	target, err := egress.ParseTarget(host, egress.HTTPS)
	if err != nil {
		return egress.Refusal(err.Error())
	}
	if dial.IsLocal(target.Host) && !addr.IsValid() {
		addr = netip.IPv6Loopback()
	}
	decision := policy.Decide(target)
	if at := policy.DecideAddress(target, addr, own); decision.Allowed && addr.IsValid() && !at.Allowed {
		return at
	}
	return decision
}

type presetRule struct {
	Preset  string `json:"preset"`
	Rule    string `json:"rule"`
	Manager string `json:"manager,omitempty"`
}

func presetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "presets",
		Short:   "List the hosts of each preset",
		Long:    "List the built-in rules, and the registries that your package managers are set to use or were seen to reach.",
		Example: "  cb-egress presets",
		Args:    cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var rows []presetRule
			for _, preset := range egress.Presets() {
				for _, rule := range egress.Preset(preset) {
					rows = append(rows, presetRule{Preset: preset, Rule: rule})
				}
			}
			for _, host := range packageHosts(profileOf(cmd)) {
				rows = append(rows, presetRule{egress.Packages, host.Rule.String(), host.Manager})
			}
			return cli.Print(cmd, func(r presetRule) []string { return []string{r.Preset, r.Rule, r.Manager} }, rows...)
		},
	}
}

func caCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ca",
		Short:   "Print the certificate that clients must trust to be given credentials",
		Long:    "Print a certificate that can vouch only for the hosts that have a credential. Print it again after adding one.",
		Example: "  cb-egress ca --config egress.toml >egress-ca.pem",
		Args:    cli.Args(),
	}
	policy := addPolicyFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		rules, err := policy.rules(cmd)
		if err != nil {
			return err
		}
		p := newProxy(cmd, proxy.DefaultLimits(), nil)
		p.SetRules(rules)
		root, err := p.Root("")
		if err == nil {
			_, err = cmd.OutOrStdout().Write(root)
		}
		return err
	}
	return cmd
}

func watchCommand() *cobra.Command {
	var params api.EgressWatchParams
	cmd := &cobra.Command{
		Use:     "watch",
		Short:   "Follow a running proxy's decisions",
		Example: "  cb-egress watch --control /tmp/egress-control.sock",
		Args:    cli.Args(),
	}
	socket := cmd.Flags().String("control", "", "watch the proxy that was given this `PATH`, instead of cb's own")
	cmd.Flags().StringVar(&params.Client, "client", "", "show only the client called `NAME`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client := &wire.Client{Dial: func(ctx context.Context, service string) (net.Conn, error) {
			conn, err := dialControl(ctx, cmd, *socket, service)
			if err != nil {
				return nil, fmt.Errorf("no proxy answers: %w; give serve and watch the same --control", err)
			}
			return conn, nil
		}}
		list := cli.NewList(cmd, eventColumns)
		_, err := api.EgressWatch.Call(cmd.Context(), client, params, func(event api.EgressEvent) error {
			if err := list.Add(event); err != nil {
				return err
			}
			return list.Flush()
		})
		return err
	}
	return cmd
}

func dialControl(ctx context.Context, cmd *cobra.Command, socket, service string) (net.Conn, error) {
	if socket != "" {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}
	p, err := cli.Profile(cmd)
	if err != nil {
		return nil, err
	}
	return p.Dial(ctx, service)
}

// eventColumns pads its own cells, since each row is printed as it comes.
func eventColumns(e api.EgressEvent) []string {
	return []string{
		e.Time.Format(time.TimeOnly), fmt.Sprintf("%-7s  %-11s", e.Kind, e.Verdict), e.Client,
		egress.Target{Host: e.Host, Port: e.Port}.String(), strconv.FormatInt(e.Bytes, 10) + " B", e.Reason, e.Error,
	}
}
