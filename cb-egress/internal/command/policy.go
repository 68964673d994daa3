package command

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-egress/internal/config"
	"code-browser/cb-egress/internal/discover"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/cli"
	"code-browser/lib/egress"
	"code-browser/lib/settings"
)

// policyFlags are shared by the commands that need rules.
type policyFlags struct {
	values settings.Egress
	config string
}

func addPolicyFlags(cmd *cobra.Command) *policyFlags {
	f, flags := new(policyFlags), cmd.Flags()
	flags.StringSliceVar(&f.values.Allow, "allow", nil, "allow `HOST`: NAME or *.SUFFIX, with :PORT unless it is 80 or 443")
	flags.StringSliceVar(&f.values.AllowPrivate, "allow-private", nil, "allow `HOST:PORT` even at a private address")
	flags.StringSliceVar(&f.values.Presets, "preset", nil, "allow a `GROUP` of hosts: "+strings.Join(egress.Presets(), ", "))
	flags.StringVar(&f.values.Mode, "mode", "", "treat other hosts by `MODE`: enforce (the default), monitor or allow-all")
	flags.StringVar(&f.values.Parent, "parent", "", "reach public hosts through the proxy at `URL`")
	flags.BoolVar(&f.values.ParentResolves, "parent-resolves", false, "give the parent names, and trust it to refuse private addresses")
	flags.StringVar(&f.config, "config", "", "read the rules from `FILE` instead of cb's settings")
	for name, choices := range map[string][]string{"mode": egress.Modes(), "preset": egress.Presets()} {
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
	return f
}

// source needs no home directory, which a service or a bare container may lack.
func (f *policyFlags) source(cmd *cobra.Command) (config.Source, error) {
	if _, err := config.Parse(f.values); err != nil {
		return config.Source{}, cli.Usagef("%w", err)
	}
	source := withPackages(cmd.Context(), config.Source{Path: f.config, Dedicated: f.config != "", Flags: f.values}, profileOf(cmd), discover.Patience)
	if source.Dedicated || os.Getenv("HOME")+os.Getenv("CB_HOME")+os.Getenv("XDG_CONFIG_HOME") == "" {
		return source, nil
	}
	p, err := cli.Profile(cmd)
	source.Path = p.Config
	return source, err
}

func (f *policyFlags) rules(cmd *cobra.Command) (proxy.Rules, error) {
	source, err := f.source(cmd)
	if err != nil {
		return proxy.Rules{}, err
	}
	rules, _, err := source.Load()
	return rules, err
}
