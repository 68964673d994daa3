// Package openargs is the command line that cb open and cb-view share.
package openargs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/forge"
	"code-browser/lib/giturl"
)

// A Request is what to show in a new window.
type Request struct {
	api.OpenParams
	// URL stands in for Repo, which is then empty until api.GitClone has answered. It prints without its password.
	URL giturl.URL
	// Destination is the address of a change on a forge. Repo is then only where to look for its project first.
	Destination string
	// File is the file to start on, relative to the opened directory or else to the top of the repository.
	File api.Path
	Line int
	// Theme is "auto", "dark" or "light", or empty if the command line leaves it to the settings.
	Theme string
	// Welcome is set when nothing was asked for, so that outside a repository the window offers the recent ones.
	Welcome bool
}

const long = `Open a repository's change in a window.

With no revision, the current branch is compared with its merge base with the default branch. So a feature branch
opens as its change, and the default branch opens for browsing. The working tree is read only with --uncommitted.

  A..B      exactly A against B
  A...B     B against its merge base with A
  BRANCH    that branch's change
  REV       that commit against its first parent
  '#N'      that pull request of the repository's; its URL works from anywhere

A URL is cloned into cb's cache the first time, without the files' content, which arrives as it is needed.`

const examples = `  NAME .                            the current branch's change
  NAME ~/src/app v1.0..v2.0         two tags of another repository
  NAME git@git.example:app.git fix  a branch of a remote repository
  NAME '#12'                        a pull request
  NAME HEAD                         the last commit
  NAME --uncommitted                what is staged, unstaged and untracked
  NAME --browse --file main.go:40   no comparison, starting at a line`

// Command returns a command that reads the arguments, checks for a terminal and calls run. The name is the whole
// invocation, such as "cb open".
func Command(name string, run func(*cobra.Command, Request) error) *cobra.Command {
	var req Request
	var dir, file string
	cmd := &cobra.Command{
		Use:     name[strings.LastIndexByte(name, ' ')+1:] + " [PATH|URL] [A..B | A...B | REV]",
		Short:   "Read a change in whole files",
		Long:    long,
		Example: strings.ReplaceAll(examples, "NAME", name),
		Args:    cli.Args("[PATH]", "[REV]"),

		ValidArgsFunction: offerArgument,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := req.complete(dir, file, args); err != nil {
				return err
			}
			if !term.IsTerminal(int(os.Stdin.Fd())) || !cli.OnTerminal() {
				return errors.New("a window needs a terminal for its input and output; in a pipeline, use cb-git changed BASE...HEAD")
			}
			if err := concealPassword(req.URL); err != nil {
				return err
			}
			return run(cmd, req)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&dir, "repo", "C", "", "use the repository that `DIR` is in, in place of PATH")
	flags.StringVar(&req.Base, "base", "", "compare with exactly this `REV` (default: the merge base with the default branch)")
	flags.StringVar(&req.Head, "head", "", "read this `REV` (default: the current branch)")
	flags.BoolVar(&req.Browse, "browse", false, "read the head without comparing")
	flags.BoolVar(&req.Uncommitted, "uncommitted", false, "read the working tree, against the current commit unless --base names another")
	flags.StringVar(&file, "file", "", "start at `PATH[:LINE]`")
	flags.StringVar(&req.Theme, "theme", "", "use the dark or the light `THEME`; auto asks the terminal (default: the setting view.theme)")
	_ = cmd.RegisterFlagCompletionFunc("theme", // the flag exists
		cobra.FixedCompletions([]string{"auto", "dark", "light"}, cobra.ShellCompDirectiveNoFileComp))
	cmd.MarkFlagsMutuallyExclusive("base", "browse")
	cmd.MarkFlagsMutuallyExclusive("head", "uncommitted")
	return cmd
}

// offerArgument completes a revision. A first argument that starts none is left to the shell, as a path.
func offerArgument(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	switch len(args) {
	case 0:
		return cli.Revisions(cmd, "", typed), cobra.ShellCompDirectiveKeepOrder
	case 1:
		return cli.Revisions(cmd, args[0], typed), cobra.ShellCompDirectiveKeepOrder | cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

func (r *Request) complete(dir, file string, args []string) error {
	r.Welcome = dir+file+r.Base+r.Head == "" && len(args) == 0 && !r.Uncommitted
	switch {
	case len(args) == 2 && dir != "":
		return cli.Usagef("give the repository once, as PATH or with -C")
	case len(args) == 2:
		dir, r.Range = args[0], args[1]
	case len(args) == 1 && dir == "" && isPath(args[0]) && !forge.Is(args[0]):
		dir = args[0]
	case len(args) == 1:
		r.Range = args[0]
	}
	dir, err := r.takeDestination(dir)
	switch {
	case err != nil:
		return err
	case giturl.Is(r.Range):
		return cli.Usagef("give the repository once, before the revision")
	case r.Range != "" && (r.Head != "" || r.Base != "" && strings.Contains(r.Range, "..")):
		return cli.Usagef("give either %s or --base and --head, not both", r.Range)
	case r.Uncommitted && (r.Range != "" || IsURL(dir)):
		return cli.Usagef("--uncommitted reads a checkout's working tree; name only a directory and, with --base, a base")
	case r.Theme != "" && r.Theme != "auto" && r.Theme != "dark" && r.Theme != "light":
		return cli.Usagef("there is no theme %q; use auto, dark or light", r.Theme)
	}
	if r.File, r.Line, err = ParseLocation(file); err != nil {
		return cli.Usagef("%w", err)
	}
	return r.locate(dir)
}

// isPath tells a lone PATH from a lone REV. No revision starts with a slash or "./", or reads as a URL.
func isPath(arg string) bool {
	_, err := os.Stat(arg)
	return err == nil || filepath.IsAbs(arg) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../") ||
		giturl.Is(arg)
}

// locate sets URL, or else Repo to an absolute directory. A path that is a file also says where to start.
func (r *Request) locate(path string) (err error) {
	if IsURL(path) {
		r.URL, err = parseURL(path)
		return err
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(abs)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s does not exist; give the path of a git repository", path)
	} else if err != nil {
		return err
	}
	if !info.IsDir() {
		if r.File == "" {
			r.File = api.Path(filepath.Base(abs))
		}
		abs = filepath.Dir(abs)
	}
	r.Repo = api.Path(abs)
	return nil
}

// ParseLocation splits PATH[:LINE], where the path may be quoted as api.Path does. The line is 0 if there is none.
func ParseLocation(s string) (api.Path, int, error) {
	line := 0
	if i := strings.LastIndexByte(s, ':'); i > 0 {
		if n, err := strconv.ParseUint(s[i+1:], 10, 31); err == nil {
			s, line = s[:i], int(n)
		}
	}
	path, err := api.ParsePath(s)
	return path, line, err
}

// Args returns the arguments that make cb-view ask for the same, given Environ as well.
func (r Request) Args() []string {
	args := []string{"--theme=" + r.Theme, "--base=" + r.Base, "--head=" + r.Head}
	if r.Browse {
		args = []string{"--theme=" + r.Theme, "--browse", "--head=" + r.Head}
	}
	if r.Uncommitted {
		args[2] = "--uncommitted"
	}
	if r.File != "" {
		args = append(args, fmt.Sprintf("--file=%s:%d", r.File.Quoted(), r.Line))
	}
	if !r.Welcome {
		args = append(args, "--repo="+cmp.Or(r.URL.String(), string(r.Repo)))
	}
	if rev := cmp.Or(r.Destination, r.Range); rev != "" {
		args = append(args, "--", rev)
	}
	return args
}
