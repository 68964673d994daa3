package supervisor

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func TestBackoff(t *testing.T) {
	const ms = time.Millisecond
	var b backoff
	for i, want := range []time.Duration{0, 50 * ms, 100 * ms, 200 * ms, 2 * time.Second, 4 * time.Second} {
		if pause, failed := b.crashed(ms); pause != want || failed != (i >= 4) {
			t.Errorf("crash %d: %v, failed %v", i+1, pause, failed)
		}
	}
	for range 100 {
		b.crashed(ms)
	}
	if pause, failed := b.crashed(ms); pause != maxRest || !failed {
		t.Errorf("after many crashes: %v, failed %v", pause, failed)
	}
	if pause, failed := b.crashed(steady); pause != 0 || failed {
		t.Errorf("after a steady run: %v, failed %v", pause, failed)
	}
}

func TestSupervisorLeavesThirtySecondsAfterTheLastLease(t *testing.T) {
	t.Setenv("CB_LINGER", "")
	synctest.Test(t, func(t *testing.T) {
		left := make(chan error, 1)
		l := newLeases(linger(), func(reason error) { left <- reason })
		first, _ := l.take(api.Lease{})
		second, _ := l.take(api.Lease{})
		start := time.Now()
		time.AfterFunc(time.Minute, first)
		time.AfterFunc(time.Hour, second)
		if reason := <-left; !errors.Is(reason, errIdle) || time.Since(start) != time.Hour+30*time.Second {
			t.Errorf("left after %v: %v", time.Since(start), reason)
		}
		if _, ok := l.take(api.Lease{}); ok {
			t.Error("a leaving supervisor granted a lease")
		}
	})
}

func TestOnlyAnUnconditionalStopOverridesLeases(t *testing.T) {
	left := false
	l := newLeases(time.Hour, func(error) { left = true })
	l.take(api.Lease{Kind: "window", PID: 7, Title: "app"})
	if err := l.shut(true); left || wire.CodeOf(err) != wire.Conflict || err.Error() != `close the window "app" (pid 7), or run cb stop` {
		t.Errorf("left %v: %v", left, err)
	}
	if err := l.shut(false); !left || err != nil {
		t.Errorf("left %v: %v", left, err)
	}
}
