package review

import (
	"slices"

	"code-browser/cb-view/internal/pane/confirm"
	"code-browser/cb-view/internal/runs"
	"code-browser/lib/api"
)

// Cite adds one of the window's runs to the draft. The store takes the run itself from cb-vm.
func (d *Desk) Cite(run *runs.Run) {
	switch {
	case run == nil:
		d.space.Say("Nothing has been run yet")
	case run.Active():
		d.space.Say("A run can be cited once it has ended")
	case run.Number == 0:
		d.space.Say("That run is cited already")
	case run.ID == "" || run.Status == api.RunNotRun:
		d.space.Say("That command did not run to its end, so it cannot be cited")
	default:
		save(d, api.StoreCite, api.CiteParams{Write: d.newWrite(), Token: run.Token, Run: run.ID}, "The citation", "Cited in the draft")
	}
}

// Uncite returns the question to ask before a citation is removed, or nil.
func (d *Desk) Uncite(id string) *confirm.Dialog {
	if !d.known() {
		return nil
	}
	i := slices.IndexFunc(d.state.Citations, func(c api.Citation) bool { return c.ID == id })
	if i < 0 {
		d.space.Say("That run is not cited")
		return nil
	}
	params := api.UnciteParams{Write: d.newWrite(), Citation: id}
	return &confirm.Dialog{
		Title: "Remove the citation?", Verb: "remove it",
		Detail: "The draft will lose the run of " + d.state.Citations[i].Run.CommandLine() + ". Only the window that ran it can cite it again.",
		Do:     func() { save(d, api.StoreUncite, params, "Removing the citation", "The citation is removed") },
	}
}
