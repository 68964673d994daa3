// Package command is cb-regcache's command line, and its service.
package command

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
	"code-browser/lib/service"
)

const defaultLimit size = 20 << 30

// Root returns the cb-regcache command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-regcache",
		Short: "A cache for container images that checks every digest and every client",
		Long: `cb-regcache is a mirror for Docker, containerd and other clients of an image registry. It stores a layer only if
it has its digest, and serves it only to a client that the registry would give it to.`,
		Example: `  cb-regcache serve --upstream https://registry.corp.example
  cb-regcache stats
  cb-regcache prune --max-size 5GiB`,
	}
	cli.JSONFlag(root)
	root.AddCommand(serveCommand(), statsCommand(), pruneCommand(), service.Command(serveForCB))
	return root
}

func dirFlag(cmd *cobra.Command) {
	cmd.Flags().String("dir", "", "keep the cache in `DIR` (default: regcache in cb's cache directory)")
}

// dirOf needs no home directory if --dir is given.
func dirOf(cmd *cobra.Command) (string, error) {
	if err := refuseEmpty(cmd, "dir"); err != nil {
		return "", err
	}
	if dir, _ := cmd.Flags().GetString("dir"); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := cli.Profile(cmd)
	return defaultDir(home), err
}

// refuseEmpty keeps an unset variable in a script from passing for a flag that was left out.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return cli.Usagef("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

func defaultDir(home profile.Profile) string { return filepath.Join(home.Cache, "regcache") }

func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "cb-regcache:", safetext.Line(fmt.Sprintf(format, args...)))
}
