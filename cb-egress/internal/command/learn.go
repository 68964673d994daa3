package command

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/cb-egress/internal/config"
	"code-browser/cb-egress/internal/proxy"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/egress"
	"code-browser/lib/settings"
)

// maxNeeds bounds the rules that one run can collect.
const maxNeeds = 4096

// A need is a rule that a command used or lacked.
type need struct {
	Rule string `json:"rule"`
	// Private marks a rule for allow-private. Without it the command was refused, even while learning.
	Private bool `json:"private"`
	// Listed is set if the rules allowed it already.
	Listed bool `json:"listed"`
}

func learnCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "learn -- COMMAND...",
		Short: "Run a command through the proxy, and list the hosts that it needed",
		Long: `Run a command with the proxy variables set and every public host allowed, and then list the rules that it needed.
The command is not confined, so run only one that you trust. Its output goes to standard error, and learn exits as it did.`,
		Example: `  cb-egress learn -- make test
  cb-egress learn --config egress.toml --save -- npm ci`,
		Args: cli.Args("COMMAND..."),
	}
	cmd.Flags().SetInterspersed(false)
	policy := addPolicyFlags(cmd)
	_ = cmd.Flags().MarkHidden("mode")
	save := cmd.Flags().Bool("save", false, "add the public hosts that were missing to egress.allow in the file of rules")
	cmd.RunE = func(cmd *cobra.Command, argv []string) error {
		source, err := policy.source(cmd)
		if err != nil {
			return err
		}
		if _, err := os.Stat(source.Path); *save && os.IsNotExist(err) {
			source.Dedicated = false // saving will create it
		}
		rules, _, err := source.Load()
		if err != nil {
			return err
		}
		needs, code, err := learn(cmd, rules, argv)
		if err == nil {
			err = cli.Print(cmd, need.columns, needs...)
		}
		if err == nil && *save {
			err = saveNeeds(source, needs)
		}
		if err == nil && code != 0 {
			return cli.Exit(code)
		}
		return err
	}
	return cmd
}

func (n need) columns() []string {
	flag, state := "--allow", "new"
	if n.Private {
		flag, state = "--allow-private", "refused"
	}
	if n.Listed {
		state = "already allowed"
	}
	return []string{flag + " " + n.Rule, state}
}

// needOf reports false for an event that no rule would change, and for a host that could not be reached.
func needOf(e api.EgressEvent) (need, bool) {
	target := egress.Target{Host: e.Host, Port: e.Port}
	switch {
	case e.Kind == api.EgressClose || e.Error != "" && e.Bytes == 0:
		return need{}, false
	case e.Kind == api.EgressConnect && e.Port == egress.HTTP:
		return need{}, false // nothing is resolved until a request comes through it, so the host may yet be private
	case e.Verdict != egress.Allowed:
		return need{Rule: e.Needs, Private: e.Private}, e.Needs != ""
	case e.Private:
		return need{Rule: target.String(), Private: true, Listed: true}, true
	}
	return need{Rule: egress.RuleFor(target).String(), Listed: true}, true
}

func learn(cmd *cobra.Command, rules proxy.Rules, argv []string) (needs []need, code int, err error) {
	var mu sync.Mutex
	seen := map[need]bool{}
	p := newProxy(cmd, proxy.DefaultLimits(), func(event api.EgressEvent) {
		mu.Lock()
		defer mu.Unlock()
		if n, ok := needOf(event); ok && len(seen) < maxNeeds {
			seen[n] = true
		}
	})
	rules.Mode = egress.Monitor
	p.SetRules(rules)
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	door, err := openDoor(ctx, "127.0.0.1:0", "")
	if err != nil {
		return nil, 0, err
	}
	served := make(chan error, 1)
	go func() { served <- p.Serve(ctx, door) }()
	code, err = runThrough("http://"+door.Listener.Addr().String(), argv)
	stop()
	err = errors.Join(err, <-served)
	mu.Lock()
	defer mu.Unlock()
	return slices.SortedFunc(maps.Keys(seen), func(a, b need) int { return strings.Compare(a.Rule, b.Rule) }), code, err
}

// runThrough outlasts an interrupt, which the terminal sends to the command too, so that a server's needs can be learnt.
func runThrough(proxyURL string, argv []string) (code int, err error) {
	child := exec.Command(argv[0], argv[1:]...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stderr, os.Stderr
	child.Env = append(os.Environ(), "NO_PROXY=", "no_proxy=", "NODE_USE_ENV_PROXY=1")
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		child.Env = append(child.Env, name+"="+proxyURL, strings.ToLower(name)+"="+proxyURL)
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	terminated, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	if err := child.Start(); err != nil {
		return 0, fmt.Errorf("%w; check the command after --", err)
	}
	defer context.AfterFunc(terminated, func() { _ = child.Process.Signal(syscall.SIGTERM) })()
	if err := child.Wait(); child.ProcessState == nil {
		return 0, err
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return child.ProcessState.ExitCode(), nil
}

// saveNeeds never saves a private exception. That is for the user to type.
func saveNeeds(source config.Source, needs []need) error {
	file := settings.Read(source.Path)
	values, err := source.Values(file)
	if err != nil {
		return err
	}
	allow := values.Allow
	for _, n := range needs {
		if !n.Private && !n.Listed && !slices.Contains(allow, n.Rule) {
			allow = append(allow, n.Rule)
		}
	}
	if _, err := (settings.Layers{User: file}).Write(settings.User, settings.Edit{Key: "egress.allow", Value: strings.Join(allow, ",")}); err != nil {
		return err
	}
	note("rules added to %s: %d", source.Path, len(allow)-len(values.Allow))
	return nil
}
