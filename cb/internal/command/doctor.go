package command

import (
	"slices"

	"github.com/spf13/cobra"

	"code-browser/cb/internal/doctor"
	"code-browser/lib/cli"
	"code-browser/lib/profile"
)

func doctorCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the installation and the terminal",
		Long: `Check git, cb's programs, directories and settings, the sandboxes, the supervisor and the terminal, and say how to mend
what is wrong.

A problem keeps cb from working and makes the exit code 1. A warning only makes it less pleasant.`,
		Example: `  cb doctor
  cb doctor | jq 'select(.status != "ok")'`,
		Args: cli.Args(),
		RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, _ []string) error {
			findings := doctor.Examine(cmd.Context(), p)
			err := cli.Print(cmd, func(f doctor.Finding) []string {
				if f.Remedy != "" {
					f.Detail += "; " + f.Remedy
				}
				return []string{string(f.Status), f.Check, f.Detail}
			}, findings...)
			if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Problem }) {
				return cli.Exit(1)
			}
			return err
		}),
	}
	cli.JSONFlag(cmd)
	return cmd
}
