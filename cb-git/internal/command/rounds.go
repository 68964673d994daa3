package command

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
)

func moved() *cobra.Command {
	return define(&cobra.Command{
		Use:     "moved BASE HEAD",
		Short:   "List the blocks of lines that moved, within files and between them",
		Example: "  cb-git moved main...HEAD",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		where := func(l api.Lines) string { return fmt.Sprintf("%s:%d-%d", l.Path.Quoted(), l.Line, l.EndLine) }
		return list(cmd, r.Moves, api.RangeParams{Base: args[0], Head: args[1]}, func(m api.Move) []string {
			edits := ""
			if len(m.Edits) > 0 {
				edits = "edits: " + strconv.Itoa(len(m.Edits))
			}
			return []string{where(m.From), "→ " + where(m.To), edits}
		})
	})
}

// work is what cb-git uncommitted prints.
type work struct {
	Commit    string     `json:"commit"`
	Parent    string     `json:"parent"`
	Untracked []api.Path `json:"untracked"`
}

func uncommitted() *cobra.Command {
	return define(&cobra.Command{
		Use:   "uncommitted",
		Short: "Make a commit of the working tree in cb's own object store",
		Long: `Make a commit of the working tree in cb's own object store: what is staged, unstaged, and untracked but not ignored.

Nothing is written to the repository. Every cb command takes the commit's id as a revision. If nothing is uncommitted,
it is the current commit.`,
		Example: `  cb-git changed HEAD "$(cb-git uncommitted | jq -r .commit)"`,
	}, func(cmd *cobra.Command, r *repo.Repo, _ []string) error {
		describe := func(ctx context.Context, p api.OpenParams, send func(work) error) error {
			r, err := r.WithVault()
			if err != nil {
				return err
			}
			subject, err := r.Subject(ctx, p)
			if err != nil {
				return err
			}
			w := work{Commit: subject.Head.Commit, Parent: subject.Base.Commit, Untracked: []api.Path{}}
			if err := r.Untracked(ctx, api.RevParams{Rev: w.Commit}, func(path api.Path) error {
				w.Untracked = append(w.Untracked, path)
				return nil
			}); err != nil {
				return err
			}
			return send(w)
		}
		return list(cmd, describe, api.OpenParams{Uncommitted: true}, func(w work) []string {
			return []string{w.Commit, strconv.Itoa(len(w.Untracked)) + " untracked"}
		})
	})
}
