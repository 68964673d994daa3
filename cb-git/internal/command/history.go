package command

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
)

func log() *cobra.Command {
	var params api.LogParams
	cmd := define(&cobra.Command{
		Use:   "log [REV] [PATH]",
		Short: "List commits, newest first",
		Example: `  cb-git log main..HEAD
  cb-git log HEAD go.mod -n 5`,
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) (err error) {
		params.RevParams = revOrHead(args)
		if not, rev, ok := strings.Cut(params.Rev, ".."); ok {
			if params.Not != "" || not == "" || strings.HasPrefix(rev, ".") {
				return cli.Usagef("give the commits to leave out once, as A..B or with --not")
			}
			params.Not, params.Rev = not, cmp.Or(rev, "HEAD")
		}
		if len(args) == 2 {
			if params.Path, err = parsePath(args[1]); err != nil {
				return err
			}
		}
		return list(cmd, r.Log, params, func(c api.Commit) []string {
			return []string{gitid.Short(c.Commit), day(c.Date), c.Author, c.Subject}
		})
	})
	cmd.Flags().StringVar(&params.Not, "not", "", "leave out the commits that `REV` reaches")
	cmd.Flags().IntVarP(&params.Limit, "limit", "n", 0, "stop after `N` commits")
	_ = cmd.RegisterFlagCompletionFunc("not", completeRevision) // fails only for a flag that does not exist
	return cmd
}

func refs() *cobra.Command {
	return define(&cobra.Command{
		Use:     "refs",
		Short:   "List branches, remote-tracking branches and tags",
		Example: "  cb-git refs | jq -r 'select(.default).name'",
	}, func(cmd *cobra.Command, r *repo.Repo, _ []string) error {
		return list(cmd, r.Refs, api.RepoParams{}, func(ref api.Ref) []string {
			kind := string(ref.Kind)
			if ref.Current {
				kind += ", current"
			}
			if ref.Default {
				kind += ", default"
			}
			return []string{ref.Name, kind, gitid.Short(ref.Commit), day(ref.Date), ref.Subject}
		})
	})
}

func counts() *cobra.Command {
	var params api.CountsParams
	cmd := define(&cobra.Command{
		Use:   "counts [HEAD...]",
		Short: "Count the commits and files by which branches differ from a base",
		Example: `  cb-git counts
  cb-git counts --base v1.0 main next`,
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		params.Heads = args
		return list(cmd, r.Counts, params, func(c api.Counts) []string {
			if c.Unrelated {
				return []string{c.Base + " ← " + c.Head, "no merge base"}
			}
			files := fmt.Sprintf("%d files", c.Files)
			if c.Files == 1 {
				files = "1 file"
			}
			return []string{c.Base + " ← " + c.Head, fmt.Sprintf("%d ahead", c.Ahead), fmt.Sprintf("%d behind", c.Behind), files}
		})
	})
	cmd.Flags().StringArrayVar(&params.Bases, "base", nil, "count from `REV`; may be repeated (default: the default branch)")
	_ = cmd.RegisterFlagCompletionFunc("base", completeRevision)
	return cmd
}

func mergeBase() *cobra.Command {
	return define(&cobra.Command{
		Use:     "merge-base BASE HEAD",
		Short:   "Print the best common ancestor of two commits",
		Example: "  cb-git merge-base main HEAD | jq -r .commit",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		base, err := r.MergeBase(cmd.Context(), api.RangeParams{Base: args[0], Head: args[1]})
		if err != nil {
			return err
		}
		return cli.Print(cmd, func(b api.MergeBase) []string { return []string{b.Commit} }, base)
	})
}

func rootCommit() *cobra.Command {
	return define(&cobra.Command{
		Use:     "root [REV]",
		Short:   "Print the commit that a history starts from",
		Example: "  cb-git root main",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		roots, err := r.Roots(cmd.Context(), revOrHead(args))
		if err != nil {
			return err
		}
		return cli.Print(cmd, func(roots api.Roots) []string {
			cells := []string{roots.Root}
			if len(roots.Roots) > 1 {
				cells = append(cells, fmt.Sprintf("(one of %d roots; --json lists them)", len(roots.Roots)))
			}
			if roots.Shallow {
				cells = append(cells, "(shallow clone: the true root may be older)")
			}
			return cells
		}, roots)
	})
}
