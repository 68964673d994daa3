// Package cli gives every program the same command-line manners: flags, errors, exit codes and output.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"code-browser/lib/build"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
)

// Exit ends the program with its code and no message.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

type usageError struct{ error }

// Usagef returns an error that blames the command line. The program exits with 2.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs root and exits: with 0 on success, 1 on failure and 2 on wrong usage.
func Main(root *cobra.Command) { os.Exit(run(root)) }

func run(root *cobra.Command) int {
	// Cobra's own flag is worded by a template, and linking text/template keeps every unused method in the program.
	root.Flags().BoolFuncP("version", "v", "print the version", func(string) error {
		fmt.Println(root.Name(), build.String())
		return Exit(0)
	})
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().String("profile", "", "use the separate instance called `NAME` (default $CB_PROFILE)")
	// Cobra checks flags and arguments before it runs a command, so any error until then is one of usage.
	started := false
	markStart(root, &started)
	aliasLists(root)
	if completing() {
		completeByName(root)
	}

	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil || errors.Is(err, syscall.EPIPE) {
		return 0
	}
	if code, ok := errors.AsType[Exit](err); ok {
		return int(code)
	}
	if _, ok := errors.AsType[usageError](err); ok || !started {
		var typed string
		if _, noMatch := fmt.Sscanf(err.Error(), "unknown command %q for", &typed); noMatch == nil {
			err = unknownCommand(cmd, typed) // cobra's own wording needs several lines
		}
		message := strings.Join(strings.Fields(err.Error()), " ")
		fmt.Fprintf(os.Stderr, "%s: %s (see %s --help)\n", root.Name(), safetext.Line(message), cmd.CommandPath())
		return 2
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name(), safetext.Line(err.Error()))
	return 1
}

func unknownCommand(parent *cobra.Command, typed string) error {
	parent.SuggestionsMinimumDistance = 2
	if near := parent.SuggestionsFor(typed); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", typed, strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %q", typed)
}

func markStart(cmd *cobra.Command, started *bool) {
	if runE := cmd.RunE; runE != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return runE(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		markStart(sub, started)
	}
}

// aliasLists lets ls stand for every command that is called list.
func aliasLists(cmd *cobra.Command) {
	if cmd.Name() == "list" {
		cmd.Aliases = append(cmd.Aliases, "ls")
	}
	for _, sub := range cmd.Commands() {
		aliasLists(sub)
	}
}

// Profile returns the profile that the command line or the environment selects.
func Profile(cmd *cobra.Command) (profile.Profile, error) {
	name, err := cmd.Flags().GetString("profile")
	if err != nil {
		return profile.Profile{}, err
	}
	return profile.Load(name)
}

// Args checks the number of arguments against their names. Those in [brackets] may be left out, and a last one that
// contains "..." may repeat. BASE and HEAD may come as one range: see HasRange.
func Args(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case HasRange(names, args):
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return fmt.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
		case len(names) == 0 && len(args) > 0 && cmd != nil && cmd.HasSubCommands():
			return unknownCommand(cmd, args[0])
		case len(args) > len(names) && !repeats(names):
			return fmt.Errorf("unexpected argument %q", args[len(names)])
		}
		return nil
	}
}

func repeats(names []string) bool {
	return len(names) > 0 && strings.Contains(names[len(names)-1], "...")
}
