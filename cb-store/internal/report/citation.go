package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-store/internal/quoting"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/gitid"
)

// CitationRow returns the cells of a cited run in a list.
func CitationRow(c api.Citation) []string {
	return []string{gitid.Short(c.ID), gitid.Short(c.Run.Commit), c.Run.Outcome(), string(c.Run.Isolation), c.Run.CommandLine()}
}

// CitationBlocks returns the Markdown of a run that is cited in a review of head: its facts, and the end of its output.
func CitationBlocks(c api.Citation, head string) []string {
	run := c.Run
	facts := []string{
		fmt.Sprintf("**%s** after %s, at `%s`%s.", quoting.Plain(run.Outcome()), (time.Duration(run.DurationMS) * time.Millisecond).String(),
			gitid.Short(run.Commit), only(run.Commit != head, ", which is **not the head**")),
		only(run.Reason != "", "Reason: "+quoting.Code(run.Reason)+"."),
		only(run.Dir != "", "It ran in "+quoting.Code(run.Dir)+"."),
		only(len(run.Variables) > 0, "Variables set: "+quoting.Code(strings.Join(run.Variables, " "))+"."),
		fmt.Sprintf("Sandbox: %s.", join(quoting.Plain(run.Provider), only(run.Isolation == api.IsolationVM, "a virtual machine"),
			only(run.Isolation == api.IsolationNamespace, "sharing the host's kernel"),
			only(run.Place == api.PlaceDevcontainer, "in the repository's devcontainer"),
			only(run.Place == api.PlaceImage, "in a container of "+quoting.Code(run.Image)),
			only(!run.Fresh, "where other commands had run"))),
		fmt.Sprintf("Network: %s.", join(quoting.Plain(run.EgressMode), hosts(run, "reached", false), hosts(run, "kept from", true),
			only(len(run.Hosts) == 0, "no host was asked for"))),
	}
	return []string{
		strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " "),
		only(c.TailCut, fmt.Sprintf("The end of %d bytes of output:", c.OutputBytes)),
		only(c.Tail != "", quoting.Fence("", c.Tail)),
	}
}

func hosts(run api.Run, verb string, blocked bool) string {
	var names []string
	for _, h := range run.Hosts {
		if (h.Verdict == egress.Blocked) == blocked {
			names = append(names, quoting.Code(egress.Target{Host: h.Host, Port: h.Port}.String()))
		}
	}
	return only(len(names) > 0, verb+" "+strings.Join(names, " "))
}
