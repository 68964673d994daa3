package command

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/wire"
)

func defCommand() *cobra.Command {
	return lookupCommand(api.IntelDefinition, &cobra.Command{
		Use:   "def REV PATH:LINE:COL",
		Short: "List where the name at a position is defined",
		Long: `List where the name at a position is defined, likeliest first. The source "search" matches names, and ranks them by
scope, file, package and imports.`,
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

func lookupCommand(method wire.Stream[api.PositionParams, api.Location, api.Lookup], cmd *cobra.Command) *cobra.Command {
	limit := cmd.Flags().Int("limit", 0, "list at most `N`")
	cmd.Args = cli.Args("REV", "PATH:LINE:COL")
	return withSession(cmd, func(s session, args []string) error {
		params, err := parsePosition(args[1])
		if err != nil {
			return cli.Usagef("%w", err)
		}
		params.RevParams, params.Limit = s.at(args[0]), *limit
		locations, result, err := method.Collect(s.ctx, s.client, params)
		switch {
		case err != nil:
			return err
		case result.Word == "":
			return fmt.Errorf("there is no name at %s; columns count characters from 1", args[1])
		case result.Notice != "":
			s.note("%s", result.Notice)
		case result.Truncated:
			s.note("only the likeliest %d are listed", len(locations))
		case len(locations) == 0:
			s.note("nothing was found for %s", result.Word)
		}
		return cli.Print(cmd, func(at api.Location) []string {
			return []string{fmt.Sprintf("%s:%d:%d", at.Path.Quoted(), at.Line, at.Column), string(at.Source), strings.TrimSpace(at.Text)}
		}, locations...)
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
