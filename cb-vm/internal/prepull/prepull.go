// Package prepull builds the scratch template: a disk that holds the usual language images, so that no VM has to unpack
// them. The machine that builds it is given no repository.
package prepull

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/tail"
	"code-browser/lib/api"
	"code-browser/lib/images"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

// Prefix starts the name of a scratch template in a store.
const Prefix = "scratch-"

const (
	// buildTime allows for a slow line, or an emulated machine.
	buildTime = 2 * time.Hour
	// How long after a build that failed, or was cut short, the next may start.
	afterFailure, afterInterruption = 24 * time.Hour, time.Hour
	maxComplaint                    = 400
)

// A Builder builds one template at a time.
type Builder struct {
	Store *disk.Store
	// Dir is where the last attempt is noted.
	Dir string
	// Services leads to cb-egress. Nothing is tried unless that allows the registries.
	Services *wire.Client
	// Boot starts a machine on a blank disk, with a way to the proxy for as long as ctx lasts.
	Boot func(ctx context.Context, p provider.Provider, config settings.Sandbox) (*box.Box, error)

	building atomic.Bool
}

// name is empty if such a machine has no template.
func name(p provider.Provider, config settings.Sandbox) string {
	traits, wanted := p.Traits(), images.Defaults(config)
	if !config.ScratchTemplate || traits.Isolation != api.IsolationVM || len(wanted) == 0 {
		return ""
	}
	return fmt.Sprintf("%s%s-%.16x", Prefix, traits.Name, sha256.Sum256(fmt.Appendf(nil, "%q %q", box.Kind(p, config), wanted)))
}

// Use returns the template for such a machine, or the zero value if that has not been built.
func (b *Builder) Use(p provider.Provider, config settings.Sandbox) (t disk.Template) {
	if name := name(p, config); name != "" {
		t, _ = b.Store.Use(name)
	}
	return t
}

// Update builds the template that the settings call for, unless it is there, is being built or has lately failed. It
// removes the provider's others, which nothing would use.
func (b *Builder) Update(ctx context.Context, p provider.Provider, config settings.Sandbox) {
	if b.building.Swap(true) {
		return
	}
	defer b.building.Store(false)
	name, built := name(p, config), false
	for _, old := range b.Store.Names(Prefix + p.Traits().Name + "-") {
		if old == name {
			t, ok := b.Store.Use(name)
			t.Release()
			built = ok
		} else if err := b.Store.Remove(old); err != nil {
			slog.Warn("cannot remove an old scratch template", "error", err)
		}
	}
	if name == "" || built {
		b.Forget()
		return
	}
	if last := b.lastAttempt(); last.Name == name && time.Now().Before(last.Retry) {
		return
	}
	wanted := images.Defaults(config)
	for _, image := range wanted {
		if decision, err := api.EgressCheck.Call(ctx, b.Services, api.EgressCheckParams{Target: registryOf(image)}); err != nil || !decision.Allowed {
			return
		}
	}

	// This comes first, so that a build that kills cb-vm is not the first thing that the next one does.
	now := attempt{Name: name, Provider: p.Traits().Name, Began: time.Now(), Retry: time.Now().Add(afterInterruption)}
	if err := b.note(now); err != nil {
		slog.Warn("cannot build the scratch template", "error", err)
		return
	}
	switch err := b.build(ctx, name, p, config, wanted); {
	case err == nil:
		b.Forget()
	case ctx.Err() == nil:
		now.Failure, now.Retry = err.Error(), time.Now().Add(afterFailure)
		slog.Warn("cannot build the scratch template", "error", errors.Join(err, b.note(now)))
	}
}

// registryOf returns the host that Docker asks for an image.
func registryOf(image string) string {
	first, _, nested := strings.Cut(image, "/")
	if !nested || first == "docker.io" || first != "localhost" && !strings.ContainsAny(first, ".:") {
		return "registry-1.docker.io"
	}
	return first
}

func (b *Builder) build(ctx context.Context, name string, p provider.Provider, config settings.Sandbox, wanted []string) error {
	ctx, cancel := context.WithTimeout(ctx, buildTime)
	defer cancel()
	machine, err := b.Boot(ctx, p, config)
	if err != nil {
		return err
	}
	defer machine.Close()
	for _, image := range wanted {
		said := tail.New(maxComplaint)
		pull := api.SandboxCommand{Argv: []string{"docker", "pull", "--quiet", "--", image}, Dir: api.SandboxHome}
		if exit, err := machine.Exec(ctx, pull, wire.Streams{Stderr: said}); err != nil {
			return fmt.Errorf("cannot pull %s: %w", image, err)
		} else if exit.Code != 0 || exit.NotRun != "" {
			return fmt.Errorf("cannot pull %s: %s", image, cmp.Or(exit.NotRun, strings.Join(strings.Fields(string(said.Bytes())), " ")))
		}
	}
	top, err := machine.Seal(ctx)
	if err != nil {
		return err
	}
	return b.Store.Add(name, api.KeptDisk{Kind: api.KeptScratch, Provider: machine.Name}, disk.Template{}, top)
}

// An attempt is a build that has not succeeded. One that cannot be read never happened.
type attempt struct {
	Name     string    `json:"name"`
	Provider string    `json:"provider"`
	Began    time.Time `json:"began"`
	Retry    time.Time `json:"retry"`
	Failure  string    `json:"failure,omitempty"`
}

func (b *Builder) attemptFile() string { return filepath.Join(b.Dir, "scratch-attempt.json") }

func (b *Builder) lastAttempt() (last attempt) {
	text, _ := os.ReadFile(b.attemptFile())
	_ = json.Unmarshal(text, &last)
	return last
}

func (b *Builder) note(a attempt) error {
	text, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return os.WriteFile(b.attemptFile(), text, 0o600)
}

// Missing describes the template that was last tried and is not there, if there is one.
func (b *Builder) Missing() (api.KeptDisk, bool) {
	building := b.building.Load()
	last, problem := b.lastAttempt(), "it is being built"
	if !building || last.Failure != "" {
		problem = fmt.Sprintf("%s; the next try is after %s", cmp.Or(last.Failure, "its build was cut short"), last.Retry.Local().Format("2006-01-02 15:04"))
	}
	return api.KeptDisk{Kind: api.KeptScratch, Provider: last.Provider, Used: last.Began, Problem: problem}, last.Name != ""
}

// Forget lets the next Update try at once.
func (b *Builder) Forget() { _ = os.Remove(b.attemptFile()) }
