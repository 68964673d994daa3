package command

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/safetext"
	"code-browser/lib/wire"
)

func defCommand() *cobra.Command {
	return lookupCommand(api.IntelDefinition, &cobra.Command{
		Use:   "def REV PATH:LINE:COL",
		Short: "List where the name at a position is defined",
		Long: `List where the name at a position is defined, likeliest first. Each answer names its source: "scip" is an index, "lsp" a
language server, and "search" matches names and ranks them by scope, file, package and imports.`,
		Example: "  cb-intel def HEAD cmd/main.go:42:9 | head -1",
	})
}

func refsCommand() *cobra.Command {
	return lookupCommand(api.IntelReferences, &cobra.Command{
		Use:   "refs REV PATH:LINE:COL",
		Short: "List where the name at a position is used",
		Long: `List where the name at a position is used or defined, file by file, likeliest first. Comments, strings and local
variables of the same name are left out.`,
		Example: "  cb-intel refs HEAD store.go:17:6",
	})
}

// positionCommand adds what def, refs and hover share.
func positionCommand(cmd *cobra.Command, run func(s session, params api.PositionParams) (api.Lookup, error)) *cobra.Command {
	only := cmd.Flags().String("source", "", "ask only the source `NAME`: scip, lsp or search")
	live := cmd.Flags().Bool("live", false, "start a language server in a sandbox, if no index has the answer")
	cmd.Args = cli.Args("REV", "PATH:LINE:COL")
	needsSandbox := func() bool { return *live && *only == "" || api.Source(*only) == api.SourceLSP }
	return withSandbox(cmd, needsSandbox, func(s session, args []string) error {
		params, err := parsePosition(args[1])
		if err != nil {
			return cli.Usagef("%w", err)
		}
		if params.Only = api.Source(*only); *only != "" && !slices.Contains(api.Sources(), params.Only) {
			return cli.Usagef("there is no source %q; choose scip, lsp or search", *only)
		}
		params.RevParams, params.Lease, params.Patient = s.at(args[0]), s.lease, true
		result, err := run(s, params)
		if err == nil && result.Word == "" {
			return fmt.Errorf("there is no name at %s; columns count characters from 1", args[1])
		}
		return err
	})
}

// explain says why a list is not all that it might be.
func (s session) explain(result api.Lookup, listed int) {
	switch {
	case result.Word == "":
	case result.Notice != "":
		s.note("%s", result.Notice)
	case result.Truncated:
		s.note("only the likeliest %d are listed", listed)
	case listed == 0:
		s.note("nothing was found for %s", result.Word)
	}
}

func lookupCommand(method wire.Stream[api.PositionParams, api.Location, api.Lookup], cmd *cobra.Command) *cobra.Command {
	limit := cmd.Flags().IntP("limit", "n", 0, "list at most `N`")
	return positionCommand(cmd, func(s session, params api.PositionParams) (api.Lookup, error) {
		params.Limit = *limit
		locations, result, err := method.Collect(s.ctx, s.client, params)
		if err != nil {
			return result, err
		}
		s.explain(result, len(locations))
		return result, cli.Print(cmd, func(at api.Location) []string {
			place := fmt.Sprintf("%s:%d:%d", cmp.Or(at.Package, at.Path.Quoted()), at.Line, at.Column)
			return []string{place, string(at.Source), strings.TrimSpace(at.Text)}
		}, locations...)
	})
}

func hoverCommand() *cobra.Command {
	return positionCommand(&cobra.Command{
		Use:     "hover REV PATH:LINE:COL",
		Short:   "Describe the name at a position",
		Long:    "Print the signature and the documentation of the name at a position, as plain text.",
		Example: "  cb-intel hover HEAD store.go:17:6",
	}, func(s session, params api.PositionParams) (api.Lookup, error) {
		hover, err := api.IntelHover.Call(s.ctx, s.client, params)
		if s.explain(hover.Lookup, len(hover.Text)); err != nil || hover.Text == "" {
			return hover.Lookup, err
		}
		if cli.WantsJSON(s.cmd) {
			return hover.Lookup, cli.WriteJSON(s.cmd.OutOrStdout(), hover)
		}
		_, err = fmt.Fprintf(s.cmd.OutOrStdout(), "%s\n\n(%s)\n", safetext.Block(hover.Text), hover.Source)
		return hover.Lookup, err
	})
}

var positionPattern = regexp.MustCompile(`(?s)^(.+):([1-9]\d{0,8}):([1-9]\d{0,8})$`)

func parsePosition(written string) (p api.PositionParams, err error) {
	parts := positionPattern.FindStringSubmatch(written)
	if parts == nil {
		return p, fmt.Errorf("%q is not PATH:LINE:COL, with both counting from 1", written)
	}
	p.Line, _ = strconv.Atoi(parts[2])
	p.Column, _ = strconv.Atoi(parts[3])
	p.Path, err = api.ParsePath(parts[1])
	return p, err
}
