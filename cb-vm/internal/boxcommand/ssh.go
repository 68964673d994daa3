package boxcommand

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/build"
	"code-browser/lib/cli"
	"code-browser/lib/devbox"
	"code-browser/lib/profile"
	"code-browser/lib/rest"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

// domain ends the host name of each of a profile's boxes.
func domain(p profile.Profile) string {
	if p.Name == profile.Default {
		return ".cb"
	}
	return ".cb-" + p.Name
}

func checkName(name string) error {
	if !rest.IsBoxName(name) {
		return cli.Usagef("%.70q is no name of a box; cb box list shows yours", name)
	}
	return nil
}

// sshOptions are lines for ssh_config. An editor starts ssh without the terminal's environment, so the command carries
// what selects the profile.
func sshOptions(p profile.Profile) ([]string, error) {
	program, err := build.Sibling("cb-vm")
	if err != nil {
		return nil, err
	}
	words := []string{"/usr/bin/env", "CB_PROFILE=" + p.Name}
	if os.Getenv("CB_HOME") != "" {
		words = append(words, "CB_HOME="+filepath.Dir(p.Config))
	}
	for _, name := range []string{"XDG_CONFIG_HOME", "XDG_DATA_HOME"} {
		if dir := os.Getenv(name); dir != "" {
			words = append(words, name+"="+dir)
		}
	}
	words = append(words, program, "box", "proxy")
	known := devbox.KnownHosts(p)
	if all := strings.Join(words, " ") + known; strings.ContainsAny(all, "\n\r\"\\") || strings.Contains(all, "${") {
		return nil, errors.New(`ssh cannot be given a path with a line break, ", \ or ${ in it; move cb, or its files`)
	}
	for i, word := range words {
		if strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-=") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'"'"'`) + "'"
		}
	}
	literal := strings.NewReplacer("%", "%%").Replace
	return []string{
		"User cb", "ProxyCommand " + literal(strings.Join(words, " ")) + " '%h'",
		`UserKnownHostsFile "` + literal(known) + `"`, "StrictHostKeyChecking yes", "UpdateHostKeys no", "ForwardAgent no", "ForwardX11 no",
	}, nil
}

// warnOfEarlier looks for what would override a block at the end of the user's configuration, as Host * often does.
func warnOfEarlier(ctx context.Context, host string) {
	resolved, _ := exec.CommandContext(ctx, "ssh", "-G", host).Output() // without ssh, nothing can override it
	var found []string
	for line := range strings.Lines(string(resolved)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		if (key == "forwardagent" || key == "forwardx11" || key == "proxyjump") && value != "no" {
			found = append(found, key)
		}
	}
	if len(found) > 0 {
		say("your ssh configuration sets " + strings.Join(found, " and ") + " for boxes too, and the first value wins; put this block above that")
	}
}

func configCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "ssh-config [NAME...]",
		Short: "Print what ssh, scp and editors need to reach boxes",
		Long: `Print a block for ~/.ssh/config, with which each box is the host NAME.cb. With no name it covers all your boxes, later
ones too. Name those that an editor should offer in its list of hosts.`,
		Example: `  cb box ssh-config >>~/.ssh/config
  scp notes.txt dev.cb:/workspace/`,
		ValidArgsFunction: completeName,
		RunE: func(cmd *cobra.Command, names []string) error {
			p, err := cli.Profile(cmd)
			if err != nil {
				return err
			}
			options, err := sshOptions(p)
			if err != nil {
				return err
			}
			// A host's name can come from a stranger, as in a submodule's URL. One with a quote would escape ours.
			hosts := []string{"*" + domain(p), `"!*'*"`}
			if len(names) > 0 {
				hosts = nil
			}
			for _, name := range names {
				if err := checkName(name); err != nil {
					return err
				}
				hosts = append(hosts, name+domain(p))
			}
			warnOfEarlier(cmd.Context(), strings.Replace(hosts[0], "*", "any-box", 1))
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "\nHost %s\n  %s\n", strings.Join(hosts, " "), strings.Join(options, "\n  "))
			return err
		},
	}
}

func sshCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ssh NAME [ARGUMENT...]",
		Short: "Open a terminal in a box, or run a command there",
		Long:  "Run ssh to a box, and start the box if need be. What follows the name goes to ssh: its options, and then a command.",
		Example: `  cb box ssh dev
  cb box ssh dev -L 3000:localhost:3000
  cb box ssh dev -- make -C /workspace test`,
		Args:              cli.Args("NAME", "[ARGUMENT...]"),
		ValidArgsFunction: completeName,
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
			p, err := cli.Profile(cmd)
			if err != nil {
				return err
			}
			ssh, err := exec.LookPath("ssh")
			if err != nil {
				return errors.New("ssh is not on PATH; install OpenSSH's client")
			}
			options, err := sshOptions(p)
			if err != nil {
				return err
			}
			// Through ssh, a failure would come with its own complaint about the connection.
			box, err := client.Find(cmd.Context(), args[0])
			if err == nil {
				err = checkName(box.Name)
			}
			if err != nil {
				return err
			}
			argv := []string{"ssh"}
			for _, option := range options {
				argv = append(argv, "-o", option)
			}
			err = syscall.Exec(ssh, slices.Concat(argv, []string{box.Name + domain(p)}, args[1:]), os.Environ())
			return fmt.Errorf("cannot run %s: %w", ssh, err)
		}),
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func proxyCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "proxy HOST",
		Short:  "Be the ProxyCommand of ssh",
		Hidden: true,
		Args:   cli.Args("HOST"),
		RunE: withClient(func(cmd *cobra.Command, client *devbox.Client, args []string) error {
			p, err := cli.Profile(cmd)
			if err != nil {
				return err
			}
			name := strings.TrimSuffix(args[0], domain(p))
			if err := checkName(name); err != nil {
				return err
			}
			box, err := client.Start(cmd.Context(), name)
			if err != nil {
				return err
			}
			// ssh reads the file only once the server has greeted it.
			if err := devbox.Trust(devbox.KnownHosts(p), name+domain(p), box.Box.HostKey); err != nil {
				return fmt.Errorf("cannot note the box's host key: %w", err)
			}
			_, err = client.Carry(cmd.Context(), rest.SandboxPath(box.ID, "ssh"), wire.Streams{Stdin: os.Stdin, Stdout: os.Stdout})
			if err != nil && term.IsTerminal(int(os.Stderr.Fd())) {
				// By now ssh may have put the terminal in raw mode.
				fmt.Fprintf(os.Stderr, "\r\ncb: %s\r\n", safetext.Line(err.Error()))
				return cli.Exit(1)
			}
			return err
		}),
	}
}
