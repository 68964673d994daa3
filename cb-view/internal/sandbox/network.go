package sandbox

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"code-browser/cb-view/internal/effect"
	"code-browser/lib/api"
	"code-browser/lib/egress"
	"code-browser/lib/settings"
	"code-browser/lib/wire"
)

const (
	trafficJobs = "sandbox/traffic/"
	allowKey    = "egress.allow"
	// rewatchDelay is the wait after the proxy has gone, or the window has fallen behind it.
	rewatchDelay = time.Second
)

// watchTraffic follows the proxy's decisions about each of the lease's sandboxes, for as long as the lease lists it.
func (k *Keeper) watchTraffic() {
	listed := func(id string) bool {
		return slices.ContainsFunc(k.lease.Sandboxes, func(box api.Sandbox) bool { return box.ID == id })
	}
	k.run.CancelIf(func(key string) bool { id, ours := strings.CutPrefix(key, trafficJobs); return ours && !listed(id) })
	for _, box := range k.lease.Sandboxes {
		if isLive(box) && box.Repo != "" && !k.run.Running(trafficJobs+box.ID) {
			k.watch(box.ID)
		}
	}
}

func (k *Keeper) watch(id string) {
	effect.Stream(k.run, effect.Job{Key: trafficJobs + id},
		func(ctx context.Context, send func(api.EgressEvent) error) (struct{}, error) {
			// A watch starts with the latest events, which a second one has passed on before.
			for seen := (time.Time{}); ; {
				before := seen
				_, _ = api.EgressWatch.Call(ctx, k.quiet, api.EgressWatchParams{Client: id}, func(e api.EgressEvent) error {
					if !e.Time.After(before) {
						return nil
					}
					seen = e.Time
					return send(e)
				})
				if _, err := effect.After(rewatchDelay)(ctx); err != nil {
					return struct{}{}, err
				}
			}
		},
		k.traffic.Add, func(struct{}, error) {})
}

// Allow adds a rule to the user's settings, which the proxy follows.
func (k *Keeper) Allow(text string) {
	rule, err := egress.ParseRule(text)
	// A list that cannot be read counts as empty, and must not be replaced by one rule.
	if i := slices.IndexFunc(k.prefs.Problems, func(p settings.Problem) bool { return p.Key == allowKey && !p.Ignored }); err == nil && i >= 0 {
		err = wire.Errorf(wire.Conflict, "mend this first: %v", k.prefs.Problems[i])
	}
	done := func(err error) {
		if k.space.Say("Allowed " + rule.String() + " for every sandbox"); err != nil {
			k.space.Fail(fmt.Errorf("nothing was allowed: %w", err))
		}
	}
	if rules := k.prefs.Egress.Allow; err != nil || slices.Contains(rules, rule.String()) {
		done(err)
	} else {
		k.prefs.Write(settings.User, settings.Edit{Key: allowKey, Value: strings.Join(append(slices.Clone(rules), rule.String()), ",")}, done)
	}
}
