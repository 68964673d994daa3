// Package command is the command line of cb review.
package command

import (
	"os"

	"github.com/spf13/cobra"

	"code-browser/cb-store/internal/server"
	"code-browser/lib/cli"
	"code-browser/lib/service"
)

// Root returns the cb-store command. It goes by cb review when cb has handed over to it under that name.
func Root() *cobra.Command {
	root := &cobra.Command{
		Use:   "cb-store",
		Short: "Read and write reviews",
		Long: `Read and write reviews. An open window shows each change as it is made.

A command is about the change that cb open would show, unless --base and --head name another. The first mark starts a
draft, and submit finishes it. Lists are aligned text on a terminal and JSON lines in a pipe. The id of a thread, a
comment or a review may be cut to any start that is unique.`,
		Example: `  cb review comment main.go:40-42 -m 'Is this cancelled on Ctrl-C?' --flag question
  cb review threads
  cb review submit --verdict request-changes -m 'One question.'
  cb review show --format markdown`,
	}
	if name := os.Args[0]; name == "cb review" {
		root.Use, root.Annotations = "cb", map[string]string{cobra.CommandDisplayNameAnnotation: name}
		root.CompletionOptions.DisableDefaultCmd = true
	}
	flags := root.PersistentFlags()
	flags.StringP("repo", "C", ".", "use the repository that `DIR` is in, or the one at a URL")
	flags.String("base", "", "compare with exactly this `REV` (default: the merge base with the default branch)")
	flags.String("head", "", "review this `REV`, or a pull request by its URL or #N (default: the current branch)")
	flags.Bool("browse", false, "audit the head without comparing")
	flags.Bool("uncommitted", false, "review the working tree, against the current commit unless --base names another")
	flags.String("author", "", "act as `NAME` (default: user.name in your global git settings)")
	root.MarkFlagsMutuallyExclusive("base", "browse")
	root.MarkFlagsMutuallyExclusive("head", "uncommitted")
	cli.JSONFlag(root)
	root.AddCommand(
		inCommit(comment()), reply(), resolve(), reopen(), flag(), edit(), retract(), inCommit(viewed()), summary(), submit(), post(),
		discard(), move(), runs(), uncite(), attach(), detach(), fetch(), export(), inbox(), since(), rounds(), commits(),
		inCommit(threads()), show(), list(), status(), backup(), restore(), service.Command(server.Setup))
	return root
}

// choices gives a flag its completions.
func choices[T ~string](cmd *cobra.Command, flag string, values ...T) {
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words(values), cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func words[T ~string](values []T) (words []string) {
	for _, value := range values {
		words = append(words, string(value))
	}
	return words
}
