package command

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"code-browser/lib/api"
	"code-browser/lib/cli"
	"code-browser/lib/images"
	"code-browser/lib/safetext"
)

// failureLines is how much of the end of its log a container's failure shows.
const failureLines = 40

var places = []string{string(api.PlaceAuto), string(api.PlaceDevcontainer), string(api.PlaceImage), string(api.PlaceSandbox)}

func (o *options) declarePlace(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.in, "in", string(api.PlaceAuto),
		"run in `PLACE`: devcontainer, image, sandbox, or with auto the first of those that has the program")
	cmd.Flags().StringVar(&o.image, "image", "", "use `IMAGE` as the language container (default: that of the program's project)")
	_ = cmd.RegisterFlagCompletionFunc("in", cobra.FixedCompletions(places, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func (o *options) checkPlace() error {
	switch in := api.Place(o.in); {
	case !slices.Contains(places, o.in):
		return cli.Usagef("--in takes auto, devcontainer, image or sandbox, not %.40q", o.in)
	case in == api.PlaceImage && o.image == "":
		return cli.Usagef("--in image needs --image")
	case o.image != "" && in != api.PlaceImage && in != api.PlaceAuto:
		return cli.Usagef("--image cannot go with --in %s", in)
	}
	return nil
}

// command returns one with its place chosen. Any container that it needs has started, in view of the user.
func (s *session) command(ctx context.Context, o *options, argv []string) (api.SandboxCommand, error) {
	command := api.SandboxCommand{Argv: argv, Env: o.env, In: api.Place(o.in), Image: o.image}
	if command.In == api.PlaceAuto && command.Image == "" && s.sandbox.Isolation != api.IsolationVM && !s.sandbox.Devcontainer {
		return command, nil // there is nothing to wait for or to say
	}
	if command.In == api.PlaceAuto && command.Image == "" {
		command.Image = images.ForCommand(ctx, s.client, s.sandbox, argv)
	}
	var status statusLine
	defer status.clear()
	params := api.VMPlaceParams{SandboxParams: s.params, SandboxCommand: command}
	var troubles []api.Container
	chosen, err := api.VMPlace.Call(ctx, s.client, params, func(c api.Container) error {
		if c.State == api.ContainerStarting {
			status.show(c)
			return nil
		}
		status.clear()
		if c.State == api.ContainerFailed {
			lines, _ := s.logOf(ctx, c.Image)
			showLog(c, lines)
		}
		if c.State != api.ContainerReady {
			troubles = append(troubles, c)
		}
		return nil
	})
	if err != nil {
		return command, err
	}
	for _, c := range troubles {
		note("%s", c.Trouble())
	}
	if len(troubles) > 0 {
		note("running in %s instead", chosen)
	}
	command.In, command.Image = chosen.Place, chosen.Image
	s.place = chosen.Place
	return command, nil
}

// noteWarning tells of what failed in the devcontainer while the command ran there.
func (s *session) noteWarning(ctx context.Context) {
	if s.place != api.PlaceDevcontainer {
		return
	}
	if lines, c := s.logOf(ctx, ""); c.Warning != "" {
		showLog(c, lines)
		note("in %s, %s", c.Name(), c.Warning)
	}
}

// logOf returns nothing if the sandbox has gone, of which the user hears otherwise.
func (s *session) logOf(ctx context.Context, image string) ([]string, api.Container) {
	lines, c, _ := api.VMContainerLog.Collect(ctx, s.client, api.ContainerParams{SandboxParams: s.params, Image: image})
	return lines, c
}

func showLog(c api.Container, lines []string) {
	if len(lines) > failureLines {
		note("the last %d lines from %s:", failureLines, c.Name())
	}
	for _, line := range lines[max(0, len(lines)-failureLines):] {
		fmt.Fprintln(os.Stderr, " ", safetext.Line(line))
	}
}

// A statusLine shows a container's latest step in one row of a terminal. Anything else is told only of its start.
type statusLine struct {
	mu         sync.Mutex
	name, step string
	began      time.Time
	clock      *time.Timer
}

func (l *statusLine) show(c api.Container) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.name == "" {
		l.name, l.began, l.clock = c.Name(), time.Now(), time.AfterFunc(time.Second, l.tick)
		note("starting %s", l.name)
	}
	l.step = c.Step
	l.draw()
}

func (l *statusLine) tick() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.draw()
}

func (l *statusLine) draw() {
	columns, _, err := term.GetSize(int(os.Stderr.Fd()))
	if err != nil || l.name == "" {
		return
	}
	l.clock.Reset(time.Second)
	row, room := "", columns-1
	for rest := fmt.Sprintf("%6s  %s", time.Since(l.began).Round(time.Second), l.step); rest != ""; {
		glyph := safetext.Next(rest)
		if room -= glyph.Width; room < 0 {
			break
		}
		row, rest = row+glyph.Text, rest[glyph.Size:]
	}
	fmt.Fprint(os.Stderr, "\r\x1b[K", row)
}

func (l *statusLine) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.name != "" && term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	l.name = ""
}
