package command

import (
	"fmt"

	"github.com/spf13/cobra"

	"code-browser/cb-regcache/internal/store"
	"code-browser/lib/cli"
)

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
