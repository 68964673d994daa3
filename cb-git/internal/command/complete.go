package command

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/cb-git/internal/repo"
	"code-browser/lib/api"
	"code-browser/lib/safetext"
)

// completeArguments offers revisions, or the paths in the revision just before, as each argument's name calls for.
func completeArguments(names []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		last := len(names) - 1
		if len(args) > last && (last < 0 || !strings.Contains(names[last], "...")) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		switch strings.Trim(names[min(len(args), last)], "[].") {
		case "PATTERN":
			return nil, cobra.ShellCompDirectiveNoFileComp
		case "PATH":
			return completePath(cmd, args[max(slices.Index(names, "HEAD"), 0)], typed)
		}
		return completeRevision(cmd, args, typed)
	}
}

func completeRevision(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	offers := offers{typed: typed}
	offers.add("HEAD")
	_ = withRepo(cmd, func(r *repo.Repo) error { // a shell has no place for an error
		return r.Refs(cmd.Context(), api.RepoParams{}, func(ref api.Ref) error {
			offers.add(ref.Name)
			return nil
		})
	})
	return offers.words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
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
