package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
	"time"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/server/state"
	"code-browser/lib/egress"
	"code-browser/lib/rest"
	"code-browser/lib/wire"
)

const (
	idPrefix = "sb-"
	// maxKept bounds one token's sandboxes that are not destroyed.
	maxKept = 1024
	// The limits of what a record holds.
	maxAllow, maxEnv, maxRoots = 1024, 64 << 10, 4 << 20
)

var sandboxName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,62}$`)

// NewID returns a name for a machine.
func NewID() string { return idPrefix + strings.ToLower(rand.Text()[:10]) }

// CheckAllow checks an allow-list.
func CheckAllow(allow []string) error {
	if len(allow) > maxAllow {
		return wire.Errorf(wire.Limit, "allow is over the limit of %d rules", maxAllow)
	}
	if _, err := egress.ParseClientRules("", allow, false); err != nil {
		return wire.Errorf(wire.Invalid, "allow: %v", err)
	}
	return nil
}

func checkRequest(request rest.CreateSandbox) error {
	switch {
	case request.Name != "" && !sandboxName.MatchString(request.Name):
		return wire.Errorf(wire.Invalid, "%.70q is no name; use up to 63 lower-case letters, digits and -", request.Name)
	case strings.HasPrefix(request.Name, idPrefix):
		return wire.Errorf(wire.Invalid, "a name cannot start with %s, as ids do", idPrefix)
	case len(strings.Join(request.Env, " ")) > maxEnv:
		return wire.Errorf(wire.Limit, "env is over the limit of %d KiB", maxEnv>>10)
	case len(request.Roots) > maxRoots:
		return wire.Errorf(wire.Limit, "roots is over the limit of %d MiB", maxRoots>>20)
	case request.Roots != "" && len(box.Certificates([]byte(request.Roots))) == 0:
		return wire.Errorf(wire.Invalid, "roots holds no certificate; give PEM")
	}
	return cmp.Or(box.CheckEnv(request.Env), CheckAllow(request.Allow))
}

// Create returns a sandbox that is starting.
func (f *Fleet) Create(ctx context.Context, owner state.Owner, request rest.CreateSandbox) (state.Record, error) {
	request.Mode = cmp.Or(request.Mode, rest.ModeSandbox)
	mode, known := f.modes[request.Mode]
	if !known {
		return state.Record{}, wire.Errorf(wire.Invalid, "%.40q is no mode; give %s or %s", request.Mode, rest.ModeSandbox, rest.ModeBox)
	}
	if request.Template == rest.DefaultBase {
		request.Template = ""
	} else if request.Template != "" {
		if err := f.Templates.Complete(owner, &request); err != nil {
			return state.Record{}, err
		}
	}
	limits, err := f.Fit(request.Limits)
	if err = cmp.Or(checkRequest(request), err); err != nil {
		return state.Record{}, err
	}
	now, traits := time.Now(), f.Provider.Traits()
	r := state.Record{Owner: owner, Roots: string(box.Certificates([]byte(request.Roots))), Sandbox: rest.Sandbox{
		ID: NewID(), Name: request.Name, Mode: request.Mode, Template: request.Template, DesiredState: rest.Running, State: rest.Starting,
		Provider: traits.Name, Isolation: traits.Isolation, Limits: limits, Allow: request.Allow, Env: request.Env,
		Created: now, Changed: now, Used: now,
	}}
	if err := mode.Admit(ctx, &r, request); err != nil {
		return state.Record{}, err
	}
	if err := f.add(r, mode); err != nil {
		return state.Record{}, errors.Join(err, mode.Discard(r))
	}
	slog.Info("created", "sandbox", r.ID, "token", f.Store.TokenName(owner))
	return r, nil
}

func (f *Fleet) add(r state.Record, mode Mode) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	kept, lasting := 0, 0
	for _, e := range f.entries {
		if e.Owner != r.Owner {
			continue
		}
		if kept++; e.mode.Lasting() {
			lasting++
		}
	}
	switch {
	case f.find(r.Owner, r.Name) != nil:
		return wire.Errorf(wire.Conflict, "the name %s is taken; choose another, or destroy what has it", r.Name)
	case kept >= maxKept:
		return wire.Errorf(wire.Limit, "this token has %d sandboxes, which is the limit; destroy some", kept)
	case mode.Lasting() && lasting >= f.Boxes:
		return wire.Errorf(wire.Limit, "this token may have %d boxes, and has %d; remove one", f.Boxes, lasting)
	}
	e := &entry{mode: mode, changed: make(chan struct{})}
	if e.slot, err = f.reserve(r.Owner, r.Limits); err != nil {
		return err
	}
	if err := f.commit(e, r); err != nil {
		delete(f.slots, e.slot)
		return err
	}
	f.entries[r.ID] = e
	f.reconcile(e)
	return nil
}

// Change does all that is asked, or nothing. It does not wait for the new state.
func (f *Fleet) Change(owner state.Owner, sandbox string, change rest.ChangeSandbox) (state.Record, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e, err := f.lookUp(owner, sandbox)
	if err != nil {
		return state.Record{}, err
	}
	r, desired := e.Record, change.DesiredState
	switch {
	case desired != "" && desired != rest.Running && desired != rest.Stopped && desired != rest.Destroyed:
		return r, wire.Errorf(wire.Invalid, "desiredState cannot be %.40q; give running, stopped or destroyed", desired)
	case desired == "" && change.TTLSeconds == 0:
		return r, wire.Errorf(wire.Invalid, "that changes nothing; give desiredState or ttlSeconds")
	case r.DesiredState == rest.Destroyed && desired == rest.Destroyed && r.State == rest.Failed:
		// The last attempt failed, so there is another.
	case r.DesiredState == rest.Destroyed && desired == rest.Destroyed:
		return r, nil
	case r.DesiredState == rest.Destroyed:
		return r, wire.Errorf(wire.Conflict, "the %s is destroyed: %s", r.Mode, r.Reason)
	case desired == rest.Running && r.State != rest.Starting && r.State != rest.Running && !e.mode.Lasting():
		return r, wire.Errorf(wire.Conflict, "a sandbox cannot start again, since its disk went with its machine; create another")
	case change.TTLSeconds != 0 && e.mode.Lasting():
		return r, wire.Errorf(wire.Invalid, "a %s has no TTL", r.Mode)
	case change.TTLSeconds != 0:
		err = f.setTTL(&r, change.TTLSeconds)
	}
	if err == nil && desired == "" {
		err = f.commit(e, r)
	} else if err == nil {
		err = f.desire(e, r, desired, fmt.Sprint("it was ", desired))
	}
	return e.Record, err
}

// Update stores an edit of what a mode keeps in a record. The edit runs with the fleet locked, and must replace a slice
// or a pointer rather than write through it.
func (f *Fleet) Update(owner state.Owner, sandbox string, edit func(*state.Record) error) (state.Record, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	e, err := f.lookUp(owner, sandbox)
	if err != nil {
		return state.Record{}, err
	}
	r := e.Record
	if r.State == rest.Destroyed {
		return r, notRunning(r.Sandbox)
	}
	if err := edit(&r); err != nil {
		return e.Record, err
	}
	return r, f.commit(e, r)
}
