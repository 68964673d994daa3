// Package app is the life of a window: start-up, the one loop that everything runs on, and the end.
package app

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"code-browser/cb-view/internal/agents"
	"code-browser/cb-view/internal/canvas"
	"code-browser/cb-view/internal/effect"
	"code-browser/cb-view/internal/input"
	"code-browser/cb-view/internal/intent"
	"code-browser/cb-view/internal/picture"
	"code-browser/cb-view/internal/prefs"
	"code-browser/cb-view/internal/review"
	"code-browser/cb-view/internal/sandbox"
	"code-browser/cb-view/internal/terminal"
	"code-browser/cb-view/internal/window"
	"code-browser/cb-view/internal/workspace"
	"code-browser/lib/api"
	"code-browser/lib/launch"
	"code-browser/lib/openargs"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

const (
	// defaultPatience is how long keys and frames wait for urgent work. After it the window shows what it has.
	defaultPatience = 200 * time.Millisecond
	// frameTime is the longest that a stream of events can put off a frame.
	frameTime = 16 * time.Millisecond
)

type app struct {
	session *launch.Session
	run     *effect.Runner
	space   *workspace.Workspace
	desk    *review.Desk
	prefs   *prefs.Prefs
	boxes   *sandbox.Keeper
	agents  *agents.Desk
	window  *window.Window
	term    *terminal.Terminal
	frame   canvas.Frame
	look    look
	title   string

	patience  time.Duration
	gcPercent int
	started   bool // the first frame is out
	close     context.CancelFunc
	closing   <-chan struct{} // closed by a signal, or when the launcher has gone
	done      bool
	err       error
}

// Run shows a window until the user quits, the terminal goes or ctx ends. If the request has already been sent to
// cb-git, sent is where the answer will come.
func Run(ctx context.Context, p profile.Profile, req openargs.Request, sent io.ReadCloser) error {
	// Nothing that start-up allocates is garbage yet, so a collection would only delay the first frame.
	gcPercent := debug.SetGCPercent(-1)

	// Jobs outlive the signal that closes the window, because the last of them save what was typed.
	jobs, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	a := &app{run: effect.NewRunner(jobs), gcPercent: gcPercent, patience: patience()}
	a.session = launch.Prepare(p, api.Lease{Kind: "window"})
	defer a.session.Close()
	a.space = workspace.New(a.session.Client(), a.run)
	a.prefs = prefs.New(p.Config, a.run, a.space)
	a.open(req, sent)
	quiet := &wire.Client{Dial: p.Dial}
	a.desk = review.New(a.session.Client(), quiet, a.run, a.space)
	a.boxes = sandbox.New(a.session.Client(), quiet, a.run, a.space, a.prefs)
	a.agents = agents.New(quiet, a.run, a.space, func() { a.term.Bell() })
	a.window = window.New(a, a.session.Client(), a.run, a.space, a.desk, a.prefs, a.boxes, a.agents)

	ctx, a.close = context.WithCancel(ctx)
	defer a.close()
	a.closing = ctx.Done()

	var err error
	if a.term, err = terminal.Open(); err != nil {
		return err
	}
	a.look = look{flag: req.Theme}
	a.look.follow(a.prefs.Settings)
	a.window.Update()
	a.show(ctx, p)
	return a.err
}

// show runs the loop. However that ends, a panic included, the terminal is restored and the user's words are saved.
func (a *app) show(ctx context.Context, p profile.Profile) {
	defer a.finish(p)
	defer a.term.Close()
	a.loop(ctx)
}

// patience returns CB_PATIENCE, with which a script that types ahead can outwait a slow machine, or else the default.
func patience() time.Duration {
	if d, err := time.ParseDuration(os.Getenv("CB_PATIENCE")); err == nil {
		return d
	}
	return defaultPatience
}

func (a *app) open(req openargs.Request, sent io.ReadCloser) {
	opening := workspace.Opening{OpenParams: req.OpenParams, Start: intent.Place{Path: req.File, Line: req.Line}, Typed: true, Sent: sent}
	done := func(err error) {
		switch {
		case err == nil && req.Destination != "" && req.File == "":
			a.window.ShowDestination()
		case err == nil:
		case req.Welcome && !a.space.IsOpen() && wire.CodeOf(err) == wire.NotFound:
			a.space.Say(err.Error())
		default:
			a.done, a.err = true, err
		}
	}
	switch {
	case req.Destination != "":
		a.space.OpenDestination(api.OpenDestinationParams{Address: req.Destination, Repo: req.Repo}, opening, done)
	case req.Repo == "":
		a.space.OpenURL(req.URL, opening, done)
	default:
		a.space.Open(opening, done)
	}
}

// loop takes input and the results of effects, and draws when both have run dry. Most mistakes show before the first
// frame, and are then reported without the screen ever being taken over.
func (a *app) loop(ctx context.Context) {
	var impatient <-chan time.Time // set while urgent work is waited for
	waited, stale, drawn := false, true, time.Now()
	for !a.done {
		events := a.term.Events()
		switch {
		case !a.run.Urgent():
			impatient, waited = nil, false
		case impatient == nil && !waited:
			impatient = time.After(a.patience)
		}
		if impatient != nil {
			events = nil
		} else if stale && (len(events)+len(a.run.Callbacks()) == 0 || time.Since(drawn) > frameTime) {
			a.draw()
			stale, drawn = false, time.Now()
			continue
		}
		select {
		case <-ctx.Done():
			return
		case <-impatient:
			impatient, waited = nil, true
		case callback := <-a.run.Callbacks():
			callback()
			a.window.Update()
		case event := <-events:
			a.handle(event)
		}
		stale = true
	}
}

func (a *app) handle(event input.Event) {
	switch event := event.(type) {
	case input.Hangup:
		a.done = true
	case input.Resize:
	case input.Background:
		a.look.report(event.Color)
	case input.Key:
		// An escape with a key hard on its heels arrives as that key with alt.
		if key, ok := strings.CutPrefix(string(event), "alt-"); ok && !a.window.Takes(event) {
			a.window.Handle(input.Key("esc"))
			event = input.Key(key)
		}
		a.window.Handle(event)
	default:
		a.window.Handle(event)
	}
}

func (a *app) draw() {
	a.look.follow(a.prefs.Settings)
	cell := a.term.Graphics(a.prefs.View.Images, a.look.current)
	a.space.Library().SetScreen(picture.Screen{Cell: cell})
	a.window.Draw(a.frame.Reset(a.term.Size()), a.look.theme)
	if err := a.term.Show(&a.frame); err != nil {
		a.done, a.err = true, err
		return
	}
	if a.started {
		a.followUp()
		return
	}
	// The terminal needs a core to show the first frame. What is not in that frame waits for the time of one.
	effect.Run(a.run, effect.Job{Key: "start", Urgent: true}, effect.After(frameTime), func(struct{}, error) {
		if a.err = a.term.Engage(); a.err != nil {
			a.done = true
			return
		}
		a.started, a.look.depth = true, a.term.Depth()
		a.look.apply()
		debug.SetGCPercent(a.gcPercent)
		a.catchSignals()
		a.followUp()
	})
}

// catchSignals waits for the first frame, since it takes a thread. Until then nothing has been typed, and cb restores
// the terminal of a window that a signal ends.
func (a *app) catchSignals() {
	ending := make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGHUP, syscall.SIGTERM)
	go func() {
		<-ending
		a.close()
	}()
	// While an editor has the terminal, Ctrl-C is meant for it. At other times it arrives as a key.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT, syscall.SIGQUIT)
}

// followUp starts the work that a frame has shown to be needed.
func (a *app) followUp() {
	a.space.Drawn()
	a.desk.Drawn()
	a.prefs.Drawn()
	a.boxes.Drawn()
	a.agents.Drawn()
	title := "no repository"
	if a.space.IsOpen() {
		title = a.space.Subject.Repo.Address() + " " + a.space.Subject.Head.Label
	}
	if title != a.title {
		a.title = title
		a.session.Retitle(title)
	}
}
