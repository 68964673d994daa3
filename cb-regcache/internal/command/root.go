// Package command is cb-regcache's command line, and its service.
package command

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"code-browser/cb-regcache/internal/store"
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
	_ = cmd.MarkFlagDirname("dir") // fails only for a flag that does not exist
}

// dirOf needs no home directory if --dir is given.
func dirOf(cmd *cobra.Command) (string, error) {
	if dir, _ := cmd.Flags().GetString("dir"); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := cli.Profile(cmd)
	return defaultDir(home), err
}

func defaultDir(home profile.Profile) string { return filepath.Join(home.Cache, "regcache") }

type stats struct {
	Dir string `json:"dir"`
	store.Usage
	PartialBytes int64 `json:"partial_bytes"`
}

func statsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "stats",
		Short:   "Say how much the cache holds",
		Example: "  cb-regcache stats | jq .bytes",
		Args:    cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := dirOf(cmd)
			if err != nil {
				return err
			}
			stored, drafts, err := store.New(dir, 0).Usage()
			if err != nil {
				return err
			}
			return cli.Print(cmd, func(s stats) []string {
				return []string{describe(s.Usage), size(s.PartialBytes).String() + " unfinished", s.Dir}
			}, stats{dir, stored, drafts.Bytes})
		},
	}
	dirFlag(cmd)
	return cmd
}

type pruned struct {
	Removed int   `json:"removed"`
	Freed   int64 `json:"freed_bytes"`
	store.Usage
}

func pruneCommand() *cobra.Command {
	var limit size
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Empty the cache, or make it smaller",
		Long: `Remove everything, or with --max-size what was used longest ago. It is safe while the cache is serving: pulls
in progress finish.`,
		Example: `  cb-regcache prune
  cb-regcache prune --max-size 5GiB`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := dirOf(cmd)
			if err != nil {
				return err
			}
			s := store.New(dir, int64(limit))
			removed, err := s.Prune()
			if err != nil {
				return err
			}
			left, _, err := s.Usage()
			if err != nil {
				return err
			}
			return cli.Print(cmd, func(pruned) []string {
				return []string{"removed " + describe(removed) + "; kept " + describe(left)}
			}, pruned{removed.Objects, removed.Bytes, left})
		},
	}
	dirFlag(cmd)
	cmd.Flags().Var(&limit, "max-size", "keep up to `SIZE`, such as 500MiB or 5GiB")
	return cmd
}

func describe(usage store.Usage) string {
	if usage.Objects == 1 {
		return "1 object, " + size(usage.Bytes).String()
	}
	return fmt.Sprintf("%d objects, %s", usage.Objects, size(usage.Bytes))
}

func note(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "cb-regcache:", safetext.Line(fmt.Sprintf(format, args...)))
}
