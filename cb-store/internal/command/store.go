package command

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

func status() *cobra.Command {
	return define(&cobra.Command{
		Use:     "status",
		Short:   "Say which store is in use, and whether it is in order",
		Example: "  cb review status\n  CB_STORE=release bin/cb review status",
	}, func(c *call) error {
		store, err := api.StoreStatus.Call(c.ctx, c.client, wire.None{})
		if err != nil {
			return err
		}
		sentence := fmt.Sprintf("%s: %s", store.Path, store.Condition)
		if store.Development {
			sentence += ", for development builds"
		}
		if store.Backup != nil {
			sentence += "; the newest good backup is of " + when(store.Backup.Time)
		}
		if err := tell(c, store, sentence); err != nil {
			return err
		}
		return c.caveat(store)
	})
}

func when(t time.Time) string { return t.Local().Format(time.DateTime) }

func backup() *cobra.Command {
	var list bool
	cmd := define(&cobra.Command{
		Use:     "backup",
		Short:   "Copy all reviews to a file that is never rotated away",
		Example: "  cb review backup\n  cb review backup --list",
	}, func(c *call) (err error) {
		backups := make([]api.Backup, 1)
		if list {
			backups, _, err = api.StoreBackups.Collect(c.ctx, c.client, wire.None{})
		} else {
			backups[0], err = api.StoreBackup.Call(c.ctx, c.client, wire.None{})
		}
		if err != nil {
			return err
		}
		return cli.Print(c.Command, func(b api.Backup) []string {
			return []string{when(b.Time), b.Kind, fmt.Sprintf("%d KiB", b.Size>>10), string(b.Path)}
		}, backups...)
	})
	cmd.Flags().BoolVar(&list, "list", false, "list the backups instead, newest first")
	return cmd
}

func restore() *cobra.Command {
	var p api.RestoreParams
	cmd := define(&cobra.Command{
		Use:   "restore [FILE]",
		Short: "Replace all reviews with a backup, by default the newest good one",
		Long: `Replace all reviews, of every repository, with a backup: by default the newest good one. The present store is set
aside and never deleted, so restoring that file undoes this.`,
		Example: "  cb review restore\n  cb review restore ~/from-laptop.sqlite",
	}, func(c *call) error {
		if len(c.args) > 0 {
			path, err := filepath.Abs(c.args[0])
			if err != nil {
				return err
			}
			p.Backup = api.Path(path)
		}
		done, err := api.StoreRestore.Call(c.ctx, c.client, p)
		if err != nil {
			return err
		}
		sentence := "started an empty store"
		if done.From != "" {
			sentence = "restored " + string(done.From)
		}
		if done.SetAside != "" {
			sentence += "; the old store is now " + string(done.SetAside)
		}
		return tell(c, done, sentence)
	})
	cmd.Flags().BoolVar(&p.Empty, "empty", false, "start with no reviews instead")
	return cmd
}
