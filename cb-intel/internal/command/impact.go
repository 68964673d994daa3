package command

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/safetext"
)

func impactCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "impact BASE HEAD",
		Short: "List the callers of what changed, untouched ones first",
		Long: `For each symbol that was modified, renamed or removed, list its references, first those that the change did not touch.
It uses the indexes that cb-intel index HEAD --base BASE makes. Without them it matches names, and says "search".`,
		Example: `  cb-intel impact main...HEAD
  cb-intel impact main...HEAD | jq -r 'select(.signature) | .references[] | select(.changed | not) | "\(.path):\(.line)"'`,
		Args: cli.Args("BASE", "HEAD"),
	}, func(s session, args []string) error {
		between, err := s.between(args)
		if err != nil {
			return err
		}
		out := s.cmd.OutOrStdout()
		result, err := api.IntelImpact.Call(s.ctx, s.client, between, func(impact api.Impact) error {
			if cli.WantsJSON(s.cmd) {
				return cli.WriteJSON(out, impact)
			}
			_, err := fmt.Fprintln(out, describeImpact(impact))
			return err
		})
		if result.Notice != "" {
			s.note("%s", result.Notice)
		}
		return err
	})
}

// describeImpact lists only the untouched references, since the diff shows the others.
func describeImpact(impact api.Impact) string {
	lines := []string{safetext.Line(fmt.Sprintf("%s  %s  %s (%s)", impact.Name, impact.Path.Quoted(), strings.Join(impact.Summary(), ", "), impact.Source))}
	for _, r := range impact.References[:impact.Untouched()] {
		lines = append(lines, safetext.Line(fmt.Sprintf("    %s:%d  %s", r.Path.Quoted(), r.Line, strings.TrimSpace(r.Text))))
	}
	return strings.Join(lines, "\n")
}
