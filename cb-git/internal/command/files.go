package command

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
	"code-browser/lib/bounded"
	"code-browser/lib/cli"
	"code-browser/lib/gitid"
	"code-browser/lib/safetext"
	"code-browser/lib/text"
)

func showParams(args []string) (api.ShowParams, error) {
	path, err := parsePath(args[1])
	return api.ShowParams{RevParams: api.RevParams{Rev: args[0]}, Path: path}, err
}

func show() *cobra.Command {
	return define(&cobra.Command{
		Use:   "show REV PATH",
		Short: "Print a file as it is in a commit",
		Long: `Print a file as it is in a commit.

A pipe or a file gets the exact bytes. A terminal gets the text, with control and invisible characters spelled out.`,
		Example: "  cb-git show v1.0 docs/logo.png > logo.png",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		params, err := showParams(args)
		if err != nil {
			return err
		}
		if !cli.OnTerminal() {
			_, err := r.Show(cmd.Context(), params, cmd.OutOrStdout())
			return err
		}
		// The encoding can be told only from the whole file.
		content := bounded.NewBuffer(api.MaxBlob,
			fmt.Errorf("the file is over the limit of %d MiB for a terminal; send it to a file or a pipe", api.MaxBlob>>20))
		if _, err := r.Show(cmd.Context(), params, content); err != nil {
			return err
		}
		decoded, encoding := text.Decode(content.Bytes())
		if encoding == text.Binary {
			return fmt.Errorf("%s is binary; send it to a file or a pipe", params.Path.Quoted())
		}
		_, err = io.WriteString(cmd.OutOrStdout(), safetext.Block(decoded))
		return err
	})
}

func tree() *cobra.Command {
	return define(&cobra.Command{
		Use:     "tree [REV]",
		Short:   "List every file, symlink and submodule of a commit",
		Example: "  cb-git tree v1.0 | jq -r .path",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		return list(cmd, r.Tree, revOrHead(args), func(e api.TreeEntry) []string {
			return []string{string(e.Mode), gitid.Short(e.Blob), e.Path.Quoted()}
		})
	})
}

func snapshot() *cobra.Command {
	return define(&cobra.Command{
		Use:     "snapshot [REV]",
		Short:   "Write a tar of exactly a commit's tree",
		Example: "  cb-git snapshot v1.0 | tar -x -C /tmp/build",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		if cli.OnTerminal() {
			return cli.Usagef("a tar is not for a terminal; send it to a file or a pipe")
		}
		out := bufio.NewWriterSize(cmd.OutOrStdout(), 64<<10)
		if err := r.Snapshot(cmd.Context(), revOrHead(args), out); err != nil {
			return err
		}
		return out.Flush()
	})
}

func grep() *cobra.Command {
	var params api.GrepParams
	cmd := define(&cobra.Command{
		Use:   "grep REV PATTERN [PATH...]",
		Short: "Search the text files of a commit",
		Example: `  cb-git grep HEAD TODO cmd docs
  cb-git grep -E -i v1.0 'time(out|r)'`,
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) error {
		params.Rev, params.Pattern = args[0], args[1]
		for _, arg := range args[2:] {
			path, err := parsePath(arg)
			if err != nil {
				return err
			}
			params.Paths = append(params.Paths, path)
		}
		var result api.GrepResult
		err := list(cmd, func(ctx context.Context, p api.GrepParams, send func(api.Match) error) (err error) {
			result, err = r.Grep(ctx, p, send)
			return err
		}, params, func(m api.Match) []string {
			line := strings.ReplaceAll(strings.TrimLeft(m.Text, " \t"), "\t", " ")
			return []string{fmt.Sprintf("%s:%d:%d", m.Path.Quoted(), m.Line, m.Column), line}
		})
		if result.Truncated {
			note(cmd, "there are more matches; raise --limit to see them")
		}
		return err
	})
	cmd.Flags().BoolVarP(&params.Regexp, "regexp", "E", false, "read the pattern as a POSIX extended regular expression")
	cmd.Flags().BoolVarP(&params.IgnoreCase, "ignore-case", "i", false, "take upper and lower case as equal")
	cmd.Flags().BoolVarP(&params.Word, "word", "w", false, "match whole words only")
	cmd.Flags().IntVarP(&params.Limit, "limit", "n", 0, "stop after `N` matches")
	return cmd
}

func blame() *cobra.Command {
	var lines string
	cmd := define(&cobra.Command{
		Use:     "blame REV PATH",
		Short:   "Say which commit last changed each line of a file",
		Example: "  cb-git blame HEAD main.go -L 40-60",
	}, func(cmd *cobra.Command, r *repo.Repo, args []string) (err error) {
		var params api.BlameParams
		if params.ShowParams, err = showParams(args); err != nil {
			return err
		}
		if lines != "" {
			if params.Line, params.EndLine, err = parseLines(lines); err != nil {
				return err
			}
		}
		return list(cmd, r.Blame, params, func(b api.Blame) []string {
			span := strconv.Itoa(b.Line)
			if b.Lines > 1 {
				span += "-" + strconv.Itoa(b.Line+b.Lines-1)
			}
			return []string{span, gitid.Short(b.Commit), day(b.Date), b.Author, b.Subject}
		})
	})
	cmd.Flags().StringVarP(&lines, "lines", "L", "", "blame only `LINE[-LINE]`")
	return cmd
}

// parseLines also takes a comma between the numbers, as git does.
func parseLines(arg string) (first, last int, err error) {
	from, to, found := strings.Cut(strings.Replace(arg, ",", "-", 1), "-")
	if !found {
		to = from
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	if firstErr != nil || lastErr != nil || first < 1 || last < first {
		return 0, 0, cli.Usagef("%q is not a line or a range such as 40-60", arg)
	}
	return first, last, nil
}
