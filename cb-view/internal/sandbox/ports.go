package sandbox

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/menu"
	"code-browser/cb-view/internal/pane/picker"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/theme"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/gitid"
	"code-browser/lib/wire"
)

const (
	portsJobs, offerJob, previewJob = "sandbox/ports/", "sandbox/offer", "sandbox/preview"
	// ephemeral is the first port that Linux hands to a program that wants any, as tests and workers do.
	ephemeral = 32768
)

// A Port is one of a sandbox of this window.
type Port struct {
	api.SandboxPort
	Box api.Sandbox
}

func (p Port) String() string { return strconv.Itoa(int(p.Port)) }

// Serves reports whether it looks like a server that somebody means to visit.
func (p Port) Serves() bool { return p.Listening && (p.Port < ephemeral || p.Forwarded || p.URL != "") }

func (p Port) preview(copying bool) intent.Preview {
	return intent.Preview{Sandbox: p.Box.ID, Port: p.Port, Copy: copying}
}

// offerPreviews lets cb preview, in another terminal, find the window's sandboxes.
func (k *Keeper) offerPreviews() {
	params := api.VMOfferPreviewsParams{Token: k.lease.Token, Holder: "a window"}
	effect.Run(k.run, effect.Job{Key: offerJob},
		func(ctx context.Context) (wire.None, error) { return api.VMOfferPreviews.Call(ctx, k.quiet, params) },
		func(wire.None, error) {}) // it fails only if the lease has gone, which is reported
}

// watchPorts follows the ports of each of the lease's sandboxes while that is ready.
func (k *Keeper) watchPorts() {
	ready := map[string]bool{}
	for _, box := range k.lease.Sandboxes {
		if ready[box.ID] = box.State == api.SandboxReady && box.Repo != ""; !ready[box.ID] || k.run.Running(portsJobs+box.ID) {
			continue
		}
		params := api.SandboxParams{Token: k.lease.Token, Sandbox: box.ID}
		effect.Stream(k.run, effect.Job{Key: portsJobs + box.ID},
			func(ctx context.Context, send func(api.SandboxPorts) error) (wire.None, error) {
				return api.VMPorts.Call(ctx, k.quiet, params, send)
			},
			func(list api.SandboxPorts) { k.notePorts(box, list) }, func(wire.None, error) { delete(k.ports, box.ID) })
	}
	k.run.CancelIf(func(key string) bool { id, ours := strings.CutPrefix(key, portsJobs); return ours && !ready[id] })
	maps.DeleteFunc(k.ports, func(id string, _ api.SandboxPorts) bool { return !ready[id] })
}

// notePorts tells of a server that has come up.
func (k *Keeper) notePorts(box api.Sandbox, list api.SandboxPorts) {
	before := k.ports[box.ID].Ports
	k.ports[box.ID] = list
	for _, p := range list.Ports {
		known := slices.ContainsFunc(before, func(old api.SandboxPort) bool { return old.Port == p.Port && old.Listening })
		if port := (Port{p, box}); port.Serves() && !known && (p.Forwarded || k.atWork(box.ID)) {
			k.mention("Port " + port.String() + " is listening: " + k.space.Keys.Key(command.Preview) + " opens it in your browser")
			return
		}
	}
}

// mention says what the user has not asked about, unless that would hide a failure.
func (k *Keeper) mention(text string) {
	if !k.space.Message.Failed {
		k.space.Say(text)
	}
}

// Ports returns those of the open repository's sandboxes, starting with the commit on the screen.
func (k *Keeper) Ports() (all []Port) {
	for _, box := range k.lease.Sandboxes {
		var ports []Port
		for _, p := range k.ports[box.ID].Ports {
			ports = append(ports, Port{p, box})
		}
		if box.Repo == k.repo && box.Commit == k.commit {
			all = slices.Concat(ports, all)
		} else if box.Repo == k.repo {
			all = append(all, ports...)
		}
	}
	return all
}

// Serving returns the ports that Serve in one sandbox, or in all if it is empty.
func (k *Keeper) Serving(sandbox string) []Port {
	return slices.DeleteFunc(k.Ports(), func(p Port) bool { return !p.Serves() || sandbox != "" && p.Box.ID != sandbox })
}

// PortsBadge returns what the header says of the servers that are up.
func (k *Keeper) PortsBadge(t *theme.Theme) canvas.Span {
	switch ports := k.Serving(""); len(ports) {
	case 0:
		return canvas.Span{}
	case 1:
		return canvas.Span{Text: ":" + ports[0].String(), Style: t.Accent}
	default:
		return canvas.Span{Text: ":" + ports[0].String() + " +" + strconv.Itoa(len(ports)-1), Style: t.Accent}
	}
}

// label is what the devcontainer calls a port, or else the name of its program.
func (k *Keeper) label(p Port) string {
	container, _ := k.lease.Devcontainer(p.Box.ID)
	if i := slices.IndexFunc(container.Ports, func(f api.ForwardPort) bool { return f.Port == p.Port }); i >= 0 {
		return cmp.Or(container.Ports[i].Label, p.Process)
	}
	return p.Process
}

// status is what matters most about a port, after its number.
func (k *Keeper) status(p Port) string {
	switch {
	case p.Box.Commit != k.commit:
		return "at " + gitid.Short(p.Box.Commit)
	case !p.Listening:
		return "not listening"
	case p.URL != "":
		return "previewed"
	case p.Forwarded:
		return "forwarded"
	}
	return ""
}

// WritePorts writes the list of ports in the Sandbox tab.
func (k *Keeper) WritePorts(s *menu.Sheet) {
	ports := k.Ports()
	if len(ports) == 0 {
		return
	}
	s.Gap()
	s.Rows = append(s.Rows, menu.Row{Spans: []canvas.Span{{Text: "Ports", Style: bold}}, Aside: canvas.Span{Text: s.Keys.Key(command.Preview), Style: s.Key}})
	for _, p := range ports {
		sign, aside := canvas.Span{Text: "● ", Style: s.Added}, canvas.Span{Text: k.status(p), Style: s.Muted}
		if !p.Listening {
			sign = canvas.Span{Text: "○ ", Style: s.Faint}
		}
		if p.Box.Commit != k.commit {
			aside.Style = s.Warning
		}
		s.Rows = append(s.Rows, menu.Row{
			Spans: []canvas.Span{sign, {Text: p.String()}, {Text: " " + k.label(p), Style: s.Muted}},
			Aside: aside, Key: "port " + p.Box.ID + p.String(), Does: p.preview(false),
		})
	}
	if slices.ContainsFunc(ports, func(p Port) bool { return k.ports[p.Box.ID].Cut }) {
		s.Text("Only the lowest "+phrase.Number(api.MaxPorts)+" are listed.", s.Warning)
	}
	s.Text("A preview runs in your browser, outside the allow-list.", s.Faint)
}

// ChoosePort returns the preview of the only server that is up, in one sandbox or in all, or else a dialog that asks.
func (k *Keeper) ChoosePort(sandbox string, copying bool) (intent.Intent, *picker.Picker) {
	if serving := k.Serving(sandbox); len(serving) == 1 && (sandbox != "" || serving[0].Box.Commit == k.commit) {
		return serving[0].preview(copying), nil
	}
	if _, ready := k.Ready(); !ready && len(k.Ports()) == 0 {
		return intent.Say("Nothing to preview yet: start a server with " + k.space.Keys.Key(command.Run)), nil
	}
	p := &picker.Picker{Title: "Preview a port in your browser", Placeholder: "a port", Keys: [][2]string{{"enter", "open"}, {"esc", "close"}}}
	if copying {
		p.Title, p.Keys[0][1] = "Copy the address of a port's preview", "copy"
	}
	// The list is that of the moment when it was opened, so that no row moves from under the cursor.
	ports := k.Ports()
	p.OnQuery = func(query string) { k.offerPorts(p, ports, strings.TrimSpace(query), copying) }
	p.SetQuery("")
	return nil, p
}

func (k *Keeper) offerPorts(p *picker.Picker, ports []Port, query string, copying bool) {
	var exact, others []picker.Item
	for _, port := range ports {
		item := picker.Offer(port.String(), k.status(port), port.preview(copying))
		if item.Detail = k.label(port); item.Label == query {
			exact = append(exact, item)
		} else if strings.HasPrefix(item.Label, query) || strings.Contains(item.Detail, query) {
			others = append(others, item)
		}
	}
	number, err := strconv.ParseUint(query, 10, 16)
	if box, ready := k.Ready(); ready && err == nil && number > 0 && exact == nil {
		others = append(others, picker.Offer(query, "not listening", intent.Preview{Sandbox: box.ID, Port: uint16(number), Copy: copying}))
	}
	if p.Note = "It runs outside the allow-list."; len(ports) == 0 {
		p.Note = "Nothing listens yet; " + k.space.Keys.Key(command.Run) + " starts a server."
	}
	p.SetItems(append(exact, others...))
}

// Preview passes then the address of a preview.
func (k *Keeper) Preview(wanted intent.Preview, then func(address string)) {
	params := api.VMDialParams{SandboxParams: api.SandboxParams{Token: k.lease.Token, Sandbox: wanted.Sandbox}, Port: wanted.Port}
	effect.Run(k.run, effect.Job{Key: previewJob, Urgent: true},
		func(ctx context.Context) (api.Preview, error) { return api.VMPreview.Call(ctx, k.client, params) },
		func(preview api.Preview, err error) {
			if err != nil {
				k.space.Fail(err)
				return
			}
			then(preview.URL + wanted.Path)
		})
}
