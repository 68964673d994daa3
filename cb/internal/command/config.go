package command

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/command"
	"code-browser/lib/giturl"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/profile"
	"code-browser/lib/safetext"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

func configCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "config",
		Short: "Read and change settings",
		Long: `Read and change settings.

Each layer overrides the one before: the defaults, your file, that file's table for one repository, and the
repository's own ` + settings.RepositoryFile + ` on its trusted branch.

get and list show what holds in the current directory's repository. set and unset change your settings for every
repository, or with -C for that one alone.`,
		Example: `  cb config list
  cb config set view.theme light view.tab_width 8
  cb config set keys.next-change 'ctrl-n, g ]'
  cb config set -C . repository.trusted_branch release
  $EDITOR "$(cb config path)"`,
		Args: cli.Args(),
		RunE: withProfile(listSettings),
	}
	cmd.PersistentFlags().StringP("repo", "C", "", "use the repository that `DIR` is in, or the one at a URL")
	cli.JSONFlag(cmd)
	cmd.AddCommand(
		&cobra.Command{Use: "list", Short: "Show every setting, and where its value comes from", Args: cli.Args(), RunE: withProfile(listSettings)},
		&cobra.Command{
			Use: "get KEY", Short: "Print one setting's value", Args: cli.Args("KEY"),
			ValidArgsFunction: completeSetting, RunE: withProfile(getSetting),
		},
		&cobra.Command{
			Use: "set KEY VALUE [KEY VALUE]...", Short: "Change settings, all of them or none", Args: cli.Args("KEY", "VALUE..."),
			ValidArgsFunction: completeSetting, RunE: withProfile(setSettings),
		},
		&cobra.Command{
			Use: "unset KEY...", Short: "Remove settings from your file", Args: cli.Args("KEY..."),
			ValidArgsFunction: completeSetting, RunE: withProfile(unsetSettings),
		},
		&cobra.Command{
			Use: "path", Short: "Print the path of your settings file", Args: cli.Args(),
			RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, _ []string) error {
				_, err := fmt.Fprintln(cmd.OutOrStdout(), p.Config)
				return err
			}),
		})
	return cmd
}

func userLayers(p profile.Profile) settings.Layers {
	return settings.Layers{Commands: command.Bindable(), User: settings.Read(p.Config)}
}

// loadLayers reads the layers for the repository that -C names, or else for the one in fallback, if that is not empty.
func loadLayers(cmd *cobra.Command, p profile.Profile, fallback string) (settings.Layers, error) {
	layers := userLayers(p)
	named, _ := cmd.Flags().GetString("repo") // every config command has the flag
	if named+fallback == "" {
		return layers, nil
	}
	session := launch.Connect(p, api.Lease{Kind: "command", Title: cmd.CommandPath()})
	defer session.Close()
	repo, err := describeRepository(cmd, session.Client(), cmp.Or(named, fallback))
	if err != nil && named == "" { // a damaged repository must not keep the user from their own settings
		warn(cmd, err)
		return layers, nil
	} else if err != nil {
		return layers, err
	}
	if layers.Location = repo.Address(); repo.Location != "" {
		// The layer carries its own failure, as a problem.
		layers.Repo, _ = settings.ReadRepository(cmd.Context(), session.Client(), repo.Location, layers.Resolve().Repository)
	}
	return layers, nil
}

// describeRepository clones nothing. Of a URL that is not in the cache, it knows the URL alone.
func describeRepository(cmd *cobra.Command, c *wire.Client, arg string) (api.Repository, error) {
	if openargs.IsURL(arg) {
		url, err := giturl.Parse(arg)
		if err != nil {
			return api.Repository{}, err
		}
		_, clone, err := api.GitClone.Collect(cmd.Context(), c, api.CloneParams{URL: arg, CachedOnly: true, Access: api.OwnAccess()})
		if wire.CodeOf(err) == wire.NotFound {
			err = nil
		}
		return api.Repository{Location: clone.Location, URL: url.String()}, err
	}
	dir, err := filepath.Abs(arg)
	if err != nil {
		return api.Repository{}, err
	}
	subject, err := api.GitOpen.Call(cmd.Context(), c, api.OpenParams{Repo: api.Path(dir), Browse: true})
	return subject.Repo, err
}

// enclosingCheckout returns the current directory if it is in a working tree. Elsewhere no service need be started.
func enclosingCheckout() string {
	cwd, err := os.Getwd()
	for dir := cwd; err == nil && dir != "/"; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return cwd
		}
	}
	return ""
}

func listSettings(cmd *cobra.Command, p profile.Profile, _ []string) error {
	layers, err := loadLayers(cmd, p, enclosingCheckout())
	if err != nil {
		return err
	}
	return cmp.Or(cli.Print(cmd, settingColumns, layers.Rows()...), reportProblems(cmd, layers))
}

func settingColumns(row settings.Row) []string {
	origin := fmt.Sprint(row.Place)
	if row.Locked {
		origin += " (locked)"
	}
	if slices.ContainsFunc(row.Problems, func(p settings.Problem) bool { return p.Ignored }) {
		origin += " (the repository's value is ignored)"
	}
	return []string{row.Name, cmp.Or(row.Value, `""`), string(row.Source), strings.TrimSpace(origin)}
}

func getSetting(cmd *cobra.Command, p profile.Profile, args []string) error {
	layers, err := loadLayers(cmd, p, enclosingCheckout())
	if err != nil {
		return err
	}
	row, err := layers.Row(args[0])
	if err != nil {
		return err
	}
	// A pipe gets the bare value too, as $(cb config get KEY) expects.
	if asJSON, _ := cmd.Flags().GetBool("json"); asJSON {
		err = cli.WriteJSON(cmd.OutOrStdout(), row)
	} else {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), safetext.Line(row.Value))
	}
	return cmp.Or(err, reportProblems(cmd, layers))
}

// reportProblems fails only if the user's file cannot be used at all.
func reportProblems(cmd *cobra.Command, layers settings.Layers) error {
	for _, problem := range layers.Resolve().Problems {
		warn(cmd, problem)
	}
	if layers.User.Err() != nil {
		return cli.Exit(1)
	}
	return nil
}

func warn(cmd *cobra.Command, err error) { cmd.PrintErrln("cb: " + safetext.Line(err.Error())) }

func setSettings(cmd *cobra.Command, p profile.Profile, args []string) error {
	if len(args)%2 != 0 {
		return cli.Usagef("%q has no value; quote a value that holds a space", args[len(args)-1])
	}
	var edits []settings.Edit
	for pair := range slices.Chunk(args, 2) {
		edits = append(edits, settings.Edit{Key: pair[0], Value: pair[1]})
	}
	return writeSettings(cmd, p, edits)
}

func unsetSettings(cmd *cobra.Command, p profile.Profile, args []string) error {
	var edits []settings.Edit
	for _, key := range args {
		edits = append(edits, settings.Edit{Key: key, Unset: true})
	}
	return writeSettings(cmd, p, edits)
}

func writeSettings(cmd *cobra.Command, p profile.Profile, edits []settings.Edit) error {
	layers, err := loadLayers(cmd, p, "")
	if err != nil {
		return err
	}
	scope := settings.User
	if layers.Location != "" {
		scope = settings.UserRepo
	}
	before := layers.Resolve().Keys
	if layers.User, err = layers.Write(scope, edits...); err != nil {
		return err
	}
	for _, edit := range edits {
		if row, err := layers.Row(edit.Key); err == nil && row.Source == settings.Repo && !edit.Unset {
			warn(cmd, fmt.Errorf("%s is saved, but %s sets it to %s, which comes first", row.Name, row.Place, row.Value))
		}
	}
	if lost := displaced(before, layers.Resolve().Keys, edits); lost != nil {
		warn(cmd, fmt.Errorf("saved, but that takes the keys of %s; cb config unset gives them back", strings.Join(lost, ", ")))
	}
	return reportProblems(cmd, layers)
}

// displaced names the commands that have lost keys though no edit was about them, as in "top (gg)".
func displaced(before, after map[string][]string, edits []settings.Edit) (lost []string) {
	for _, c := range command.Bindable() {
		if slices.ContainsFunc(edits, func(e settings.Edit) bool { return e.Key == "keys."+c.ID }) {
			continue
		}
		keysIn := func(set map[string][]string) []string {
			if keys, ok := set[c.ID]; ok {
				return keys
			}
			return c.Keys
		}
		for _, key := range keysIn(before) {
			if !slices.Contains(keysIn(after), key) {
				lost = append(lost, c.ID+" ("+command.Show(key)+")")
			}
		}
	}
	return lost
}

func completeSetting(cmd *cobra.Command, args []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, row := range userLayers(profile.Profile{}).Rows() {
		if cmd.Name() != "set" || len(args)%2 == 0 {
			words = append(words, cobra.CompletionWithDesc(row.Name, row.Help))
		} else if row.Name == args[len(args)-1] {
			words = row.Choices
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
