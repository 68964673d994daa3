package command

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/safetext"
)

func changed() *cobra.Command {
	var nameOnly, nul, stat bool
	cmd := define(&cobra.Command{
		Use:   "changed BASE HEAD",
		Short: "List the files that differ between two commits",
		Example: `  cb-git changed v1.0 v2.0 --stat
  cb-git changed main...HEAD -z | xargs -0 ls -l`,
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) (err error) {
		unpaired := false
		method := func(ctx context.Context, p api.ChangedParams, send func(api.Change) error) error {
			return r.Changed(ctx, p, func(c api.Change) error {
				unpaired = unpaired || c.MaybeRenamed
				return send(c)
			})
		}
		params := api.ChangedParams{RangeParams: api.RangeParams{Base: args[0], Head: args[1]}, Stat: stat}
		if nameOnly || nul {
			out, onTerminal := bufio.NewWriter(cmd.OutOrStdout()), cli.OnTerminal()
			err = method(cmd.Context(), params, func(c api.Change) error {
				_, err := out.WriteString(nameRecord(c.Path, nul, onTerminal))
				return err
			})
			err = cmp.Or(out.Flush(), err)
		} else {
			err = list(cmd, method, params, changeColumns)
		}
		if unpaired && err == nil {
			note(cmd, "some added and deleted files may be renames: there were too many to compare, or their content is missing")
		}
		return err
	})
	cmd.Flags().BoolVar(&nameOnly, "name-only", false, "print paths alone, one to a line")
	cmd.Flags().BoolVarP(&nul, "null", "z", false, "print paths alone, unquoted and each ended by a NUL")
	cmd.Flags().BoolVar(&stat, "stat", false, "count added and deleted lines, and mark binary and generated files")
	cmd.MarkFlagsMutuallyExclusive("stat", "name-only")
	cmd.MarkFlagsMutuallyExclusive("stat", "null")
	return cmd
}

// nameRecord writes a path so that it stays one record, and other commands take it back.
func nameRecord(path api.Path, nul, onTerminal bool) string {
	name := path.Quoted()
	switch {
	case nul && !onTerminal:
		return string(path) + "\x00"
	case name == string(path) && strings.ContainsAny(name, "\r\n"):
		name = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\r", `\r`, "\n", `\n`).Replace(name) + `"`
	}
	if onTerminal {
		name = safetext.Line(name)
	}
	return name + "\n"
}

func changeColumns(c api.Change) []string {
	name := c.Path.Quoted()
	if c.OldPath != "" {
		name = c.OldPath.Quoted() + " → " + name
	}
	if c.Stat == nil {
		return []string{string(c.Status), name}
	}
	if c.Generated {
		name += " (generated)"
	}
	switch {
	case c.Missing:
		return []string{string(c.Status), "missing", name}
	case c.Binary:
		return []string{string(c.Status), "binary", name}
	}
	return []string{string(c.Status), fmt.Sprintf("+%d −%d", c.Added, c.Deleted), name}
}

func hunks() *cobra.Command {
	var ignoreSpace, asText bool
	cmd := define(&cobra.Command{
		Use:     "hunks BASE HEAD PATH",
		Short:   "List the runs of changed lines in one file, numbered as by git diff -U0",
		Example: "  cb-git hunks main...HEAD cmd/main.go -w",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		path, err := parsePath(args[2])
		if err != nil {
			return err
		}
		file := api.FileParams{RangeParams: api.RangeParams{Base: args[0], Head: args[1]}, Path: path}
		if !asText {
			if binary, err := r.Binary(cmd.Context(), file); err != nil {
				return err
			} else if binary {
				note(cmd, path.Quoted()+" is binary and has changed; compare it by lines with --text")
				return nil
			}
		}
		return list(cmd, r.Hunks, api.HunksParams{FileParams: file, IgnoreWhitespace: ignoreSpace}, func(h api.Hunk) []string {
			return []string{fmt.Sprintf("-%d,%d", h.OldStart, h.OldLines), fmt.Sprintf("+%d,%d", h.NewStart, h.NewLines)}
		})
	})
	cmd.Flags().BoolVarP(&ignoreSpace, "ignore-whitespace", "w", false, "take lines that differ only in white space as equal")
	cmd.Flags().BoolVar(&asText, "text", false, "compare binary content too")
	return cmd
}
