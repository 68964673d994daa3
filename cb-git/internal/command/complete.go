package command

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/safetext"
)

// completeArguments offers revisions, or the paths in the revision just before, as each argument's name calls for.
func completeArguments(names []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		switch cli.NextArgument(names, args) {
		case "", "PATTERN":
			return nil, cobra.ShellCompDirectiveNoFileComp
		case "PATH":
			_, rev := cutRange(args[len(args)-1])
			if slices.Contains(names, "PATTERN") {
				rev = args[0]
			}
			return completePath(cmd, cmp.Or(rev, "HEAD"), typed)
		}
		return completeRevision(cmd, args, typed)
	}
}

func completeRevision(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	offers := offers{typed: typed}
	start, _ := cutRange(typed)
	offers.add(start + "HEAD")
	_ = withRepo(cmd, func(r *repo.Repo) error { // a shell has no place for an error
		return r.Refs(cmd.Context(), api.RepoParams{}, func(ref api.Ref) error {
			offers.add(start + ref.Name)
			return nil
		})
	})
	return offers.words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
}

// cutRange splits a range after its dots. Of anything else, all is the head.
func cutRange(arg string) (start, head string) {
	if i := strings.LastIndex(arg, ".."); i >= 0 {
		return arg[:i+2], arg[i+2:]
	}
	return "", arg
}

// completePath goes one directory at a time.
func completePath(cmd *cobra.Command, rev, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	offers := offers{typed: typed}
	_ = withRepo(cmd, func(r *repo.Repo) error {
		return r.Tree(cmd.Context(), api.RevParams{Rev: rev}, func(entry api.TreeEntry) error {
			if rest, ok := strings.CutPrefix(string(entry.Path), typed); ok {
				offers.add(typed + strings.SplitAfterN(rest, "/", 2)[0])
			}
			return nil
		})
	})
	if len(offers.words) == 1 && strings.HasSuffix(offers.words[0], "/") {
		return offers.words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	}
	return offers.words, cobra.ShellCompDirectiveNoFileComp
}

type offers struct {
	typed string
	words []cobra.Completion
}

// add leaves out a word that could act on the terminal or the shell, since completion scripts may expand what they
// are offered.
func (o *offers) add(word string) {
	repeated := len(o.words) > 0 && o.words[len(o.words)-1] == word
	if !repeated && strings.HasPrefix(word, o.typed) && safetext.Line(word) == word && !strings.ContainsAny(word, "$`\\\"'<>|&;()") {
		o.words = append(o.words, word)
	}
}
