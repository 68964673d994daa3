package sandbox

import (
	"cmp"
	"strconv"
	"strings"

	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/pane/menu"
	"code-browser/cb-view/internal/pane/output"
	"code-browser/cb-view/internal/phrase"
	"code-browser/cb-view/internal/traffic"
	"code-browser/lib/api"
	"code-browser/lib/command"
	"code-browser/lib/egress"
	"code-browser/lib/gitid"
)

var bold = canvas.Style{}.Bold()

// WriteState writes the top of the Sandbox tab.
func (k *Keeper) WriteState(s *menu.Sheet) {
	box, exists := k.Current()
	title := "Not started"
	if exists {
		title = strings.ToUpper(string(box.State[:1])) + string(box.State[1:])
	}
	if isLive(box) && box.Notice != "" {
		title = "Reconnecting"
	}
	s.Add(canvas.Span{Text: title, Style: bold}, canvas.Span{Text: "  at " + gitid.Short(k.commit), Style: s.Muted})
	if len(k.questions) > 0 && !isLive(box) {
		question := k.questions[0]
		s.Rows[len(s.Rows)-1].Key = "title" // so that the cursor starts on neither answer
		s.Gap()
		s.Text(question.Text, s.Warning)
		s.Button("Yes", intent.Answer{Kind: question.Kind, Yes: true})
		s.Button("No", intent.Answer{Kind: question.Kind})
		for _, file := range question.Files {
			writeWhole(s, menu.Row{Spans: []canvas.Span{{Text: "  "}}, Key: "file " + string(file)}, file.Quoted())
		}
	} else {
		k.describe(s, box)
	}
	s.Gap()
	if s.Command("Run a command", command.Run); !isLive(box) {
		s.Command("Start the sandbox", command.StartSandbox)
	}
}

// WriteControls writes the end of the Sandbox tab: what is seldom wanted, and so may be off a small screen.
func (k *Keeper) WriteControls(s *menu.Sheet) {
	s.Gap()
	if box, _ := k.Current(); isLive(box) {
		s.Command("Stop the sandbox", command.StopSandbox)
	}
	s.Button("Settings", intent.Settings{Section: "sandbox"})
}

func (k *Keeper) describe(s *menu.Sheet, box api.Sandbox) {
	provider := cmp.Or(k.provider, &api.SandboxProvider{})
	name, note := cmp.Or(box.Provider, provider.Name), ""
	if name == provider.Name {
		note = provider.Note
	}
	switch cmp.Or(box.Isolation, provider.Isolation) {
	case api.IsolationVM:
		s.Text(strings.TrimSuffix(name+": a virtual machine; "+note, "; "), s.Muted)
	case api.IsolationNamespace:
		whose := "this machine's"
		if name == remote {
			whose = "the server's"
		}
		s.Text(name+": "+cmp.Or(note, "shares "+whose+" kernel"), s.Warning)
	}
	switch {
	case isLive(box) && box.Notice != "":
		s.Text(box.Notice, s.Error)
	case isLive(box) && box.Reused:
		s.Text("It began with what an earlier one built or fetched.", s.Muted)
	case isLive(box):
	case box.Reason != "":
		s.Text(box.Reason, s.Warning)
	case k.trouble != nil:
		s.Text(k.trouble.Error(), s.Muted)
	case provider.Problem != "":
		s.Text(provider.Problem, s.Warning)
	}
}

// WriteRuns writes the list of runs in the Sandbox tab.
func (k *Keeper) WriteRuns(s *menu.Sheet, review *api.ReviewState) {
	for i, run := range k.Runs() {
		if i == 0 {
			s.Gap()
			s.Add(canvas.Span{Text: "Runs", Style: bold})
		}
		aside := run.Outcome()
		if run.CitedIn(review) != "" {
			aside = "cited, " + aside
		}
		if run.Commit != "" && run.Commit != k.commit { // it says nothing of the code on the screen
			aside += " at " + gitid.Short(run.Commit)
		}
		s.Rows = append(s.Rows, menu.Row{
			Spans: []canvas.Span{{Text: output.Sign(run) + " ", Style: output.Style(s.Theme, run)}, {Text: run.CommandLine()}},
			Aside: canvas.Span{Text: aside, Style: s.Muted}, Key: "run " + strconv.Itoa(run.Number), Does: intent.ShowRun(run.Number),
		})
	}
}

// WriteNetwork writes the Network tab.
func (k *Keeper) WriteNetwork(s *menu.Sheet) {
	switch egress.Mode(k.prefs.Egress.Mode) {
	case egress.Monitor:
		s.Text("Monitor: a sandbox can reach any public host. Those that the list lacks are marked.", s.Error)
	case egress.AllowAll:
		s.Text("Allow all: a sandbox can reach any public host.", s.Error)
	default:
		s.Text("A sandbox reaches only listed hosts.", s.Muted)
	}
	s.Command("Add a host", command.AllowHost)
	s.Button("Settings", intent.Settings{Section: "egress"})
	if s.Gap(); len(k.traffic.Hosts) == 0 {
		s.Text("No host has been asked for.", s.Faint)
	}
	for _, host := range k.traffic.Hosts {
		k.writeHost(s, host)
	}
	if k.traffic.Unlisted > 0 {
		s.Gap()
		s.Text("Other hosts were asked for "+phrase.Count(k.traffic.Unlisted, "time")+". cb-egress watch shows the latest.", s.Warning)
	}
}

func (k *Keeper) writeHost(s *menu.Sheet, host traffic.Host) {
	last, wanting := host.Last, host.Wanting(k.prefs.Egress.Allow)
	sign, aside := canvas.Span{Text: "✓ ", Style: s.Added}, canvas.Span{Text: phrase.Size(host.Bytes), Style: s.Muted}
	switch {
	case wanting && last.Verdict == egress.Blocked:
		sign, aside = canvas.Span{Text: "✕ ", Style: s.Error}, canvas.Span{Text: "blocked", Style: s.Error}
	case wanting:
		sign, aside = canvas.Span{Text: "! ", Style: s.Warning}, canvas.Span{Text: "would block", Style: s.Warning}
	case last.Verdict != egress.Allowed:
		aside.Text = "now allowed"
	case last.Error != "":
		sign, aside = canvas.Span{Text: "! ", Style: s.Warning}, canvas.Span{Text: "failed", Style: s.Warning}
	case host.Bytes == 0:
		aside.Text = "allowed"
	}
	name := cmp.Or(egress.RuleFor(host.Target()).String(), "no valid host")
	first := len(s.Rows)
	writeWhole(s, menu.Row{Spans: []canvas.Span{sign}, Aside: aside, Key: host.Target().String()}, name)
	switch {
	case !wanting && last.Error != "":
		s.Text(last.Error, s.Muted)
	case !wanting:
	case last.Private && last.Needs != "":
		s.Text(last.Reason+". Only egress.allow_private, in the settings, allows that.", s.Muted)
	case last.Needs == "":
		s.Text(last.Reason+".", s.Muted)
	default:
		button := []canvas.Span{{Text: "  › ", Style: s.Key}}
		key := s.Rows[first].Key
		writeWhole(s, menu.Row{Spans: button, Key: key + " alone", Does: intent.Allow(last.Needs)}, "Allow")
		if last.Wider != "" {
			writeWhole(s, menu.Row{Spans: button, Key: key + " wider", Does: intent.Allow(last.Wider)}, "Allow "+last.Wider)
		}
	}
}

// writeWhole adds a row that ends in text, with as many more as that needs. A name is never cut, since it is the
// sandbox's choice, and its end says whose it is.
func writeWhole(s *menu.Sheet, row menu.Row, text string) {
	indent := canvas.Width(row.Spans...)
	for piece := range canvas.Pieces(text, s.Width-indent-canvas.Width(row.Aside)-1) {
		row.Spans = append(row.Spans[:1:1], canvas.Span{Text: piece})
		s.Rows, row = append(s.Rows, row), menu.Row{Spans: []canvas.Span{{Text: strings.Repeat(" ", indent)}}}
	}
}
