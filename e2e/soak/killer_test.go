//go:build linux && soak

package soak

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

const (
	killPeriod = 3 * time.Second
	// The supervisor refuses a service's calls for a while after one more death than this, each before it was steady. A
	// window then rightly shows an error in place of the change, so such a service is spared.
	maxQuickDeaths, steady = 4, 10 * time.Second

	parser = "cb-parse"
)

// A history is what has been done to one service.
type history struct {
	pid                 int
	since               time.Time // when that process was first seen
	deaths, quickDeaths int
}

// A killer kills services and parsers, and is the only thing that may end a service.
type killer struct {
	t        *testing.T
	home     *harness.Home
	services map[string]history
}

// killServices returns how many processes it has killed.
func killServices(ctx context.Context, t *testing.T, home *harness.Home) (kills int) {
	k, random := killer{t, home, map[string]history{}}, rand.New(rand.NewPCG(*seed, 1))
	for tick := time.Tick(killPeriod); ; {
		select {
		case <-tick:
		case <-ctx.Done():
			return kills
		}
		victims := k.victims()
		if len(victims) == 0 {
			continue
		}
		if name := slices.Sorted(maps.Keys(victims))[random.IntN(len(victims))]; k.kill(name, victims[name]) {
			kills++
		}
	}
}

// victims asks the supervisor, since a child has its parent's name until it has run its own program.
func (k killer) victims() map[string]int {
	victims := map[string]int{}
	for _, service := range k.home.Status().Services {
		h := k.services[service.Name]
		if service.Restarts > h.deaths {
			k.t.Errorf("the %s service has started again %d times, and was killed only %d", service.Name, service.Restarts, h.deaths)
			h.deaths = service.Restarts
		}
		if service.State == api.ServiceRunning && service.Restarts == h.deaths { // or else it is the one that was killed
			if service.PID != h.pid {
				h.pid, h.since = service.PID, time.Now()
			} else if time.Since(h.since) >= steady {
				h.quickDeaths = 0
			}
			if h.quickDeaths < maxQuickDeaths {
				victims[service.Name] = h.pid
			}
		}
		k.services[service.Name] = h
	}
	for _, process := range k.home.Processes() {
		if process.Name == parser {
			victims[parser] = process.PID
		}
	}
	return victims
}

func (k killer) kill(name string, pid int) bool {
	if syscall.Kill(pid, syscall.SIGKILL) != nil {
		return false
	}
	if h, ok := k.services[name]; ok {
		k.services[name] = history{deaths: h.deaths + 1, quickDeaths: h.quickDeaths + 1}
	}
	return true
}
