package command

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
)

// A status is the JSON form of cb status. The supervisor's fields are there only while it runs.
type status struct {
	Profile string `json:"profile"`
	Running bool   `json:"running"`
	*api.SupervisorStatus
}

func statusCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the supervisor, its services and the open windows",
		Long:  "Show the supervisor, its services and the open windows. This starts nothing, and succeeds when nothing runs.",
		Example: `  cb status
  cb status | jq '.services[] | select(.state == "failed")'`,
		Args: cli.Args(),
		RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, _ []string) error {
			running, err := launch.Status(cmd.Context(), p)
			switch {
			case err != nil:
				return err
			case cli.WantsJSON(cmd):
				return cli.WriteJSON(cmd.OutOrStdout(), status{p.Name, running != nil, running})
			case running == nil:
				_, err := fmt.Fprintf(cmd.OutOrStdout(), "nothing is running for the profile %s\n", p.Name)
				return err
			}
			return cli.Print(cmd, func(row []string) []string { return row }, statusRows(*running, time.Now())...)
		}),
	}
	cli.JSONFlag(cmd)
	return cmd
}

func statusRows(s api.SupervisorStatus, now time.Time) [][]string {
	about := fmt.Sprintf("profile %s, build %s, up %v", s.Profile, s.Build, now.Sub(s.Started).Round(time.Second))
	rows := [][]string{{"NAME", "STATE", "PID", "DETAILS"}, {"supervisor", "running", strconv.Itoa(s.PID), about}}
	for _, service := range s.Services {
		pid, details := "-", ""
		if service.PID != 0 {
			pid = strconv.Itoa(service.PID)
		}
		if service.Restarts > 0 || service.State == api.ServiceFailed {
			details = fmt.Sprintf("restarts: %d; see %s", service.Restarts, service.Log)
		}
		rows = append(rows, []string{"cb-" + service.Name, string(service.State), pid, details})
	}
	for _, lease := range s.Leases {
		rows = append(rows, []string{lease.Kind, "open", strconv.Itoa(lease.PID), lease.Title})
	}
	return rows
}

// A stopped is the JSON form of cb stop.
type stopped struct {
	Profile string `json:"profile"`
	Stopped bool   `json:"stopped"` // false if nothing was running
}

func stopCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stop",
		Short: "Stop the supervisor and its services",
		Long: `Stop the supervisor and its services, and return when they have gone.

Open windows stay open, and start them again when they next need them.`,
		Example: `  cb stop
  cb stop --profile work`,
		Args: cli.Args(),
		RunE: withProfile(func(cmd *cobra.Command, p profile.Profile, _ []string) error {
			found, err := launch.Stop(cmd.Context(), p)
			if err != nil {
				return err
			}
			return cli.Print(cmd, func(s stopped) []string {
				if s.Stopped {
					return []string{"stopped the profile " + s.Profile}
				}
				return []string{"nothing was running for the profile " + s.Profile}
			}, stopped{p.Name, found})
		}),
	}
	cli.JSONFlag(cmd)
	return cmd
}
