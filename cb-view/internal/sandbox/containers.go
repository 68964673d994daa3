package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/menu"
	"code-browser/cb-view/internal/pane/prose"
	"code-browser/cb-view/internal/runs"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
	"code-browser/lib/images"
	"code-browser/lib/wire"
)

const (
	upJob, logJobs = within + "devcontainer", "sandbox/log/"
	// maxReasonRows keeps a failure from pushing the rest of the tab off the screen. The log has it all.
	maxReasonRows = 4
)

// containers returns those of the commit on the screen, the devcontainer first.
func (k *Keeper) containers() []api.Container {
	box, ready := k.Ready()
	here := slices.DeleteFunc(slices.Clone(k.lease.Containers), func(c api.Container) bool { return !ready || c.Sandbox != box.ID })
	slices.SortStableFunc(here, func(a, b api.Container) int { return cmp.Compare(a.Image, b.Image) })
	return here
}

func nameOf(c api.Container) string {
	if c.Image == "" {
		return "devcontainer"
	}
	return images.Short(c.Image)
}

// fallback says where commands go without the devcontainer.
func (k *Keeper) fallback(box api.Sandbox) string {
	switch {
	case box.Isolation != api.IsolationVM:
		return "the sandbox itself"
	case k.prefs.Sandbox.LanguageContainers:
		return "a language container or the VM"
	}
	return "the VM"
}

// WriteContainers writes the list of containers in the Sandbox tab.
func (k *Keeper) WriteContainers(s *menu.Sheet) {
	box, _ := k.Ready()
	for i, c := range k.containers() {
		if i == 0 {
			s.Gap()
			s.Add(canvas.Span{Text: "Containers", Style: bold})
		}
		writeContainer(s, c, k.fallback(box))
	}
}

func writeContainer(s *menu.Sheet, c api.Container, fallback string) {
	row := menu.Row{Aside: canvas.Span{Text: string(c.State), Style: s.Muted}, Key: "container " + c.Image, Does: intent.ShowContainerLog(c.Image)}
	sign := canvas.Span{Text: "· ", Style: s.Faint}
	switch c.State {
	case api.ContainerWaiting:
		row.Aside.Text, row.Does = "not started", intent.Run(command.StartDevcontainer)
	case api.ContainerStarting:
		sign, row.Aside.Style = canvas.Span{Text: "… ", Style: s.Accent}, s.Accent
	case api.ContainerReady:
		sign = canvas.Span{Text: "✓ ", Style: s.Added}
	case api.ContainerFailed:
		sign, row.Aside.Style = canvas.Span{Text: "✕ ", Style: s.Error}, s.Error
	case api.ContainerUnavailable:
		row.Does = nil
	}
	row.Spans = []canvas.Span{sign, {Text: nameOf(c)}}
	s.Rows = append(s.Rows, row)

	defer s.Indent()()
	switch c.State {
	case api.ContainerStarting: // always one row, so that nothing below it jumps
		s.Add(canvas.Span{Text: strings.TrimSpace(c.Step), Style: s.Muted})
	case api.ContainerUnavailable:
		s.Text(c.Reason, s.Warning)
	case api.ContainerReady:
		if c.Warning != "" {
			writeReason(s, c.Warning)
			s.Command("Show its log", command.DevcontainerLog)
		}
	case api.ContainerFailed:
		writeReason(s, c.Reason)
		if c.Image == "" {
			s.Text("Commands run in "+fallback+" instead.", s.Muted)
			s.Command("Show its log", command.DevcontainerLog)
			s.Command("Try it again", command.StartDevcontainer)
		}
	}
}

func writeReason(s *menu.Sheet, reason string) {
	first := len(s.Rows)
	if s.Text(reason, s.Warning); len(s.Rows) > first+maxReasonRows {
		s.Rows = s.Rows[:first+maxReasonRows]
		last := &s.Rows[len(s.Rows)-1]
		last.Spans = append(last.Spans, canvas.Span{Text: " …", Style: s.Warning})
	}
}

// container finds one of the commit on the screen, or says why there is none.
func (k *Keeper) container(image string) (api.Container, bool) {
	all := k.containers()
	i := slices.IndexFunc(all, func(c api.Container) bool { return c.Image == image })
	switch _, ready := k.Ready(); {
	case !ready:
		k.space.Say("This commit's sandbox is not ready: " + k.space.Keys.Key(command.Sandbox) + " shows it")
	case i < 0:
		k.space.Say(gitid.Short(k.commit) + " has no devcontainer")
	case all[i].State == api.ContainerUnavailable:
		k.space.Say(all[i].Reason)
	default:
		return all[i], true
	}
	return api.Container{}, false
}

// StartDevcontainer starts the sandbox if need be, and then a devcontainer that has not been tried, or has failed.
func (k *Keeper) StartDevcontainer() {
	k.Start(func(box api.Sandbox) {
		if !box.Devcontainer {
			k.space.Say(gitid.Short(box.Commit) + " has no devcontainer")
			return
		}
		params := api.ContainerUpParams{Again: true}
		params.Token, params.Sandbox = k.lease.Token, box.ID
		effect.Run(k.run, effect.Job{Key: upJob},
			func(ctx context.Context) (api.Container, error) { return api.VMContainerUp.Call(ctx, k.client, params) },
			func(c api.Container, err error) {
				if err != nil {
					k.space.Fail(err)
				} else if c.State != api.ContainerFailed { // which the lease tells of
					k.mention(cmp.Or(c.Reason, "The devcontainer is ready"))
				}
			})
	})
}

// ShowContainerLog passes show a page that follows a container's log for as long as that is starting.
func (k *Keeper) ShowContainerLog(image string, show func(*prose.Page)) {
	c, ok := k.container(image)
	if !ok {
		return
	} else if c.State == api.ContainerWaiting {
		k.space.Say("The devcontainer has not been started: " + k.space.Keys.Key(command.StartDevcontainer) + " does that")
		return
	}
	page := prose.Log(nameOf(c)+" log", "")
	params := api.ContainerParams{SandboxParams: api.SandboxParams{Token: k.lease.Token, Sandbox: c.Sandbox}, Image: image}
	log := new(runs.Log)
	fill := func(output runs.Output) { page.Replace(strings.Join(output.Lines, "\n")) }
	effect.Stream(k.run, effect.Job{Key: logJobs + image},
		func(ctx context.Context, send func(runs.Output) error) (api.Container, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			go relay(ctx, log, send)
			return api.VMContainerLog.Call(ctx, k.client, params, func(line string) error { _, err := fmt.Fprintln(log, line); return err })
		},
		fill,
		func(ended api.Container, err error) {
			switch {
			case wire.CodeOf(err) == wire.NotFound:
				fmt.Fprintln(log, "\n✕ Its sandbox has stopped")
			case err != nil:
				fmt.Fprintln(log, "\n✕ The log broke off:", err)
			case ended.State == api.ContainerReady && ended.Warning != "":
				fmt.Fprintln(log, "\n✕ It is ready, but", ended.Warning)
			case ended.State == api.ContainerReady:
				fmt.Fprintln(log, "\n✓ Ready")
			default:
				fmt.Fprintln(log, "\n✕", ended.Reason)
			}
			output, _ := log.Take()
			fill(output)
		})
	show(page)
}

// Awaited returns the container that a run may be waiting for, if it has no place yet.
func (k *Keeper) Awaited(run *runs.Run) (name, step string) {
	for _, c := range k.lease.Containers {
		if run.Active() && run.Place == "" && c.Sandbox == run.Sandbox && c.State == api.ContainerStarting {
			return nameOf(c), c.Step
		}
	}
	return "", ""
}
