package cli

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"code-browser/lib/build"
)

// completing reports whether a shell has started the program to ask for completions.
func completing() bool {
	return len(os.Args) > 1 && strings.HasPrefix(os.Args[1], cobra.ShellCompRequestCmd)
}

// completeByName gives each flag and argument that has no completion of its own the one for its name in the help.
func completeByName(cmd *cobra.Command) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if name, _ := pflag.UnquoteUsage(flag); name != "" {
			_ = cmd.RegisterFlagCompletionFunc(flag.Name, completion(name)) // fails if it has its own
		}
	})
	if cmd.ValidArgsFunction == nil && cmd.ValidArgs == nil {
		names := slices.DeleteFunc(strings.Fields(cmd.Use)[1:], func(word string) bool {
			return word == "[flags]" || strings.Trim(word, "[]") == "--"
		})
		cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return completion(NextArgument(names, args))(cmd, args, typed)
		}
	}
	for _, sub := range cmd.Commands() {
		completeByName(sub)
	}
}

// NextArgument returns the name, without its brackets and dots, of the argument that would follow args. It is empty if
// there can be none.
func NextArgument(names, args []string) string {
	given := len(args)
	if given > 0 && len(names) > 1 && names[0] == "BASE" && IsRange(args[0]) {
		given++
	}
	if given >= len(names) && !repeats(names) {
		return ""
	}
	return strings.Trim(names[min(given, len(names)-1)], "[].")
}

func completion(name string) cobra.CompletionFunc {
	switch {
	case name == "REV" || name == "BASE" || name == "HEAD":
		return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return Revisions(cmd, "", typed), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		}
	case name == "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case strings.Contains(name, "PATH") || strings.Contains(name, "FILE") || name == "COMMAND":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.NoFileCompletions
}

// Revisions asks cb-git for the branches, tags and ranges that start with typed, in the repository at dir or else in
// the one that -C names. A shell has no place for an error, so after one there are none.
func Revisions(cmd *cobra.Command, dir, typed string) []cobra.Completion {
	program, err := build.Sibling("cb-git")
	if err != nil || strings.IndexAny(typed, "-./~") == 0 { // a flag or a path
		return nil
	}
	args := []string{cobra.ShellCompRequestCmd, "root"}
	for _, name := range []string{"profile", "repo"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			args = append(args, "--"+name+"="+flag.Value.String())
		}
	}
	if dir != "" {
		args = append(args, "--repo="+dir)
	}
	out, _ := exec.CommandContext(cmd.Context(), program, append(args, typed)...).Output()
	words := strings.Fields(string(out))
	return words[:max(len(words)-1, 0)] // the last is cobra's directive
}
