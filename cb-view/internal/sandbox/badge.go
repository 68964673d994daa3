package sandbox

import (
	"slices"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/egress"
)

// remote is the provider whose sandboxes are on a server.
const remote = "remote"

// Badge returns what the header says of the sandbox and of its network. Brief leaves out all but the warnings.
func (k *Keeper) Badge(t *theme.Theme, brief bool) (box, network canvas.Span) {
	current, _ := k.Current()
	state := string(current.State)
	// What is at work matters more than what is on the screen.
	if i := slices.IndexFunc(k.lease.Sandboxes, func(s api.Sandbox) bool { return isLive(s) && k.atWork(s.ID) }); i >= 0 {
		current, state = k.lease.Sandboxes[i], "running"
	}
	where := ""
	if current.Provider == remote {
		where = "remote "
	}
	switch {
	case len(k.questions) > 0 && !isLive(current):
		return canvas.Span{Text: "sandbox? " + t.Keys.Key(command.Sandbox), Style: t.Warning}, network
	case current.State == api.SandboxFailed && current.ID == k.lost:
		return canvas.Span{Text: where + "sandbox lost", Style: t.Error}, network
	case current.State == api.SandboxFailed:
		return canvas.Span{Text: where + "sandbox failed", Style: t.Error}, network
	case !isLive(current):
		return box, network
	case current.Notice != "":
		return canvas.Span{Text: where + "reconnecting", Style: t.Error}, network
	}
	container, _ := k.lease.Devcontainer(current.ID)
	box = liveBadge(t, current.Isolation, state, container.State, brief)
	box.Text = where + box.Text
	if mode := k.prefs.Egress.Mode; mode != string(egress.Enforce) {
		network = canvas.Span{Text: "net open: " + mode, Style: t.Error}
	} else if blocked := k.traffic.Blocked(k.prefs.Egress.Allow); blocked > 0 {
		network = canvas.Span{Text: "net " + phrase.Number(blocked) + " blocked", Style: t.Warning}
		if !brief {
			network.Text += " " + t.Keys.Key(command.Network)
		}
	} else if len(k.traffic.Hosts) > 0 && !brief {
		network = canvas.Span{Text: "net " + phrase.Number(len(k.traffic.Hosts)), Style: t.Muted}
	}
	return box, network
}

// liveBadge names the devcontainer in the place of the VM, since only a VM can have one.
func liveBadge(t *theme.Theme, isolation api.Isolation, state string, devcontainer api.ContainerState, brief bool) canvas.Span {
	switch {
	case isolation != api.IsolationVM && brief:
		return canvas.Span{Text: "shared kernel", Style: t.Warning}
	case isolation != api.IsolationVM:
		return canvas.Span{Text: "sandbox " + state + ", shared kernel", Style: t.Warning}
	case devcontainer == api.ContainerStarting:
		return canvas.Span{Text: "devcontainer starting", Style: t.Accent}
	case devcontainer == api.ContainerFailed:
		return canvas.Span{Text: "devcontainer failed " + t.Keys.Key(command.DevcontainerLog), Style: t.Error}
	case devcontainer == api.ContainerReady:
		return canvas.Span{Text: "devcontainer " + state, Style: t.Added}
	}
	return canvas.Span{Text: "vm " + state, Style: t.Added}
}
