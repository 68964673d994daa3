package sandbox

import (
	"fmt"
	"slices"

	"code-browser/lib/api"
	"code-browser/lib/command"
)

// follow takes the lease's new state, and tells the user of what has gone wrong in the background.
func (k *Keeper) follow(lease api.SandboxLease) {
	before := k.lease
	if k.lease = lease; lease.Token != before.Token && lease.Token != "" {
		k.offerPreviews()
	}
	k.watchTraffic()
	k.watchPorts()
	k.placeRuns()

	box, _ := k.Current()
	was, _ := before.Devcontainer(box.ID)
	now, _ := lease.Devcontainer(box.ID)
	var old api.Sandbox
	if i := slices.IndexFunc(before.Sandboxes, func(s api.Sandbox) bool { return s.ID == box.ID }); i >= 0 {
		old = before.Sandboxes[i]
	}
	switch {
	case box.State == api.SandboxFailed && old.State == api.SandboxReady:
		k.lost = box.ID
		k.space.Fail(fmt.Errorf("the next command gets a new sandbox, since this one is lost: %s", box.Reason))
	case box.State != api.SandboxReady:
	case box.Notice != "" && old.Notice == "":
		k.mention(box.Notice)
	case box.Notice == "" && old.Notice != "":
		k.mention("The sandbox can be reached again")
	case now.State == api.ContainerFailed && was.State != api.ContainerFailed:
		k.mention("The devcontainer failed (" + k.space.Keys.Key(command.DevcontainerLog) + " log): using " + k.fallback(box))
	case now.Warning != "" && was.Warning == "":
		k.mention("A hook of the devcontainer failed (" + k.space.Keys.Key(command.DevcontainerLog) + " log): " + now.Warning)
	}
}

// placeRuns learns where the commands in progress run. Until one ends, the window does not know its ID.
func (k *Keeper) placeRuns() {
	listed := slices.Clone(k.lease.Runs)
	for _, run := range k.runs {
		i := slices.IndexFunc(listed, func(r api.Run) bool {
			return r.Status == api.RunRunning && r.Sandbox == run.Sandbox && slices.Equal(r.Argv, run.Argv)
		})
		if run.Active() && i >= 0 {
			run.Place, run.Image = listed[i].Place, listed[i].Image
			listed = slices.Delete(listed, i, i+1)
		}
		if c, _ := k.lease.Devcontainer(run.Sandbox); run.Active() && (c.State == api.ContainerFailed || c.State == api.ContainerUnavailable) {
			run.FellBack = true
		}
	}
}
