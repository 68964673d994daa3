// Package command is cb-git's command line.
package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/cb-git/internal/server"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
	"code-browser/lib/service"
)

// Root returns the cb-git command.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-git",
		Short: "Read a git repository without trusting it",
		Long: `Read a git repository without trusting it.

Nothing in the repository's settings can run a program or hide a change, and only "uncommitted" reads the working
tree. Lists are aligned text on a terminal and JSON lines in a pipe. Paths start at the top of the repository and
are never patterns; the quoted form that JSON output uses for odd names is accepted too.

` + cli.RangeHelp,
		Example: `  cb-git changed main...HEAD --stat
  cb-git -C ~/src/app show v1.0 go.mod
  cb-git snapshot HEAD | tar -x -C /tmp/build`,
	}
	root.PersistentFlags().StringP("repo", "C", ".", "read the repository that `DIR` is in")
	cli.JSONFlag(root)
	root.AddCommand(
		changed(), hunks(), moved(), uncommitted(), show(), tree(), snapshot(), grep(), blame(),
		log(), refs(), counts(), mergeBase(), rootCommit(), service.Command(server.Setup))
	return root
}

// An action is the body of a command.
type action func(cmd *cobra.Command, r *repo.Repo, args []string) error

// define completes cmd. The words of its Use say which arguments it takes and how to complete them.
func define(cmd *cobra.Command, run action) *cobra.Command {
	names := strings.Fields(cmd.Use)[1:]
	cmd.Args = cli.Args(names...)
	cmd.ValidArgsFunction = completeArguments(names)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return withRepo(cmd, func(r *repo.Repo) error {
			if !cli.HasRange(names, args) {
				return run(cmd, r, args)
			}
			subject, err := r.Subject(cmd.Context(), api.OpenParams{Range: args[0]})
			if err != nil {
				return err
			}
			return run(cmd, r, append([]string{subject.Base.Commit, subject.Head.Commit}, args[1:]...))
		})
	}
	return cmd
}

func withRepo(cmd *cobra.Command, use func(*repo.Repo) error) error {
	dir, err := cmd.Flags().GetString("repo")
	if err != nil {
		return err
	}
	if dir, err = absolute(dir); err != nil {
		return err
	}
	// A closed pipe must be an error and not sudden death, or git and temporary files would be left behind.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	p, err := cli.Profile(cmd)
	if err != nil && !homeless(cmd) {
		return err
	}
	repos := repo.NewSet(p.Cache, p.Data)
	defer repos.Close()
	r, err := repos.Open(api.Path(dir))
	if err != nil {
		return err
	}
	return use(r)
}

// absolute leaves ".." in the path, since it may follow a symlink.
func absolute(dir string) (string, error) {
	if filepath.IsAbs(dir) {
		return dir, nil
	}
	cwd, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot find the current directory: %w; name the repository with -C", err)
	}
	if dir == "." {
		return cwd, nil
	}
	return cwd + "/" + dir, nil
}

// homeless reports whether no profile was asked for, so that one that fails to load only lacks a home. Reading a
// repository needs none.
func homeless(cmd *cobra.Command) bool {
	name, _ := cmd.Flags().GetString("profile")
	return cmp.Or(name, os.Getenv("CB_PROFILE"), profile.Default) == profile.Default
}

// list prints what a method sends, including whatever came before a failure.
func list[P, I any](
	cmd *cobra.Command, method func(context.Context, P, func(I) error) error, params P, columns func(I) []string,
) error {
	out := cli.NewList(cmd, columns)
	err := method(cmd.Context(), params, out.Add)
	return cmp.Or(out.Flush(), err)
}

// note tells the user something that is no part of the output.
func note(cmd *cobra.Command, message string) {
	cmd.PrintErrln(cmd.Root().Name() + ": " + safetext.Line(message))
}

func parsePath(arg string) (api.Path, error) {
	path, err := api.ParsePath(arg)
	if err != nil {
		return "", cli.Usagef("%v", err)
	}
	return path, nil
}

// revOrHead returns the first argument, if there is one.
func revOrHead(args []string) api.RevParams {
	if len(args) == 0 {
		return api.RevParams{Rev: "HEAD"}
	}
	return api.RevParams{Rev: args[0]}
}

func day(t time.Time) string { return t.Local().Format(time.DateOnly) }
