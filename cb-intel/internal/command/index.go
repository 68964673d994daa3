package command

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/safetext"
)

func projectsCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:   "projects REV",
		Short: "List a revision's projects",
		Long: `List a revision's projects in Go, TypeScript, JavaScript, Python and Rust, with their toolchain versions, what they
depend on, and whether they have an index. It reads manifests and runs nothing.`,
		Example: "  cb-intel projects HEAD",
		Args:    cli.Args("REV"),
	}, func(s session, args []string) error {
		states, result, err := api.IntelProjects.Collect(s.ctx, s.client, s.at(args[0]))
		if err != nil {
			return err
		}
		if result.Notice != "" {
			s.note("%s", result.Notice)
		}
		return cli.Print(s.cmd, func(p api.ProjectState) []string {
			var needs string
			if p.DependsOn != nil {
				needs = "depends on " + strings.Join(p.DependsOn, ", ")
			}
			return []string{p.ID, p.Name, p.Describe(), string(p.Phase), needs}
		}, states...)
	})
}

func indexCommand() *cobra.Command {
	var params api.IndexParams
	cmd := withSandbox(&cobra.Command{
		Use:   "index REV",
		Short: "Index a revision's projects, in a sandbox",
		Long: `Fetch the dependencies of a revision's projects and index them, in a sandbox, installing any tool that is missing.
In a VM each runs in the devcontainer if that has its toolchain, else in its language container, else in the VM itself.
Progress goes to standard error. A project that fails does not stop the others; cb-intel log has its output.
It exits with 1 if no project has an index.`,
		Example: `  cb-intel index HEAD
  cb-intel index HEAD --base main && cb-intel impact main HEAD`,
		Args: cli.Args("REV"),
	}, func() bool { return true }, func(s session, args []string) error {
		params.RevParams, params.Lease = s.at(args[0]), s.lease
		return runIndex(s, params)
	})
	cmd.Flags().StringVar(&params.Base, "base", "", "put first the projects that differ from `REV`, and index it too if symbols were removed")
	cmd.Flags().StringArrayVar(&params.Projects, "project", nil, "index only the project with this `ID`; may be repeated")
	cmd.Flags().BoolVar(&params.Again, "again", false, "index even what has an index")
	cmd.Flags().StringVar(&params.Provider, "provider", "", "use the provider `NAME`: qemu, vz, namespace or remote (default: sandbox.provider)")
	return cmd
}

func runIndex(s session, params api.IndexParams) error {
	var states []api.ProjectState
	progress := progress{session: s, live: term.IsTerminal(int(os.Stderr.Fd())), start: time.Now()}
	result, err := api.IntelIndex.Call(s.ctx, s.client, params, func(now api.ProjectState) error {
		i := slices.IndexFunc(states, func(p api.ProjectState) bool { return p.ID == now.ID && p.Base == now.Base })
		if i < 0 {
			states = append(states, now)
			return nil
		}
		progress.show(now, now.Phase != states[i].Phase || now.Place != states[i].Place)
		states[i] = now
		return nil
	})
	if progress.clear(); err != nil {
		return err
	}
	if result.Notice != "" {
		s.note("%s", result.Notice)
	}
	if len(states) == 0 {
		return errors.New("that revision has no project in Go, TypeScript, JavaScript, Python or Rust")
	}
	if params.Projects != nil {
		states = slices.DeleteFunc(states, func(p api.ProjectState) bool { return !slices.Contains(params.Projects, p.ID) })
	}
	err = cli.Print(s.cmd, func(p api.ProjectState) []string { return []string{p.Label(), p.Status(), p.Made(), p.Detail} }, states...)
	if err == nil && !slices.ContainsFunc(states, func(p api.ProjectState) bool { return p.Phase == api.PhaseReady && !p.Base }) {
		return errors.New("no project was indexed; cb-intel log REV PROJECT has each one's output")
	}
	return err
}

// progress writes a line for each phase. On a terminal it also keeps the latest output on a line of its own.
type progress struct {
	session
	live  bool
	start time.Time
}

func (p progress) clear() {
	if p.live {
		fmt.Fprint(p.cmd.ErrOrStderr(), "\r\x1b[K")
	}
}

func (p progress) show(state api.ProjectState, newPhase bool) {
	if p.clear(); newPhase && state.Phase != api.PhaseQueued {
		p.note("%5.1fs  %s: %s", time.Since(p.start).Seconds(), state.Label(), strings.TrimSpace(state.Status()+" "+state.Made()))
	} else if p.live {
		const noWrap, wrap = "\x1b[?7l", "\x1b[?7h"
		fmt.Fprint(p.cmd.ErrOrStderr(), noWrap, "  ", safetext.Line(state.Detail), wrap)
	}
}

func logCommand() *cobra.Command {
	return withSession(&cobra.Command{
		Use:     "log REV PROJECT",
		Short:   "Print what a project's tools said when it was indexed",
		Example: "  cb-intel log HEAD python:services/billing",
		Args:    cli.Args("REV", "PROJECT"),
	}, func(s session, args []string) error {
		log, err := api.IntelIndexLog.Call(s.ctx, s.client, api.IndexLogParams{RevParams: s.at(args[0]), Project: args[1]})
		switch {
		case err != nil:
		case log.Text == "":
			err = fmt.Errorf("%s has not been indexed at %s", args[1], args[0])
		case s.cmd.Flag("json").Changed:
			err = cli.WriteJSON(s.cmd.OutOrStdout(), log)
		default:
			_, err = fmt.Fprintln(s.cmd.OutOrStdout(), safetext.Block(strings.TrimSpace(log.Text)))
		}
		return err
	})
}
