package service

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestARestingServiceGivesItsMemoryBack(t *testing.T) {
	forced := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/cycles/forced:gc-cycles"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	go trimWhenQuiet(t.Context())
	for round := range 2 {
		before, deadline := forced(), time.After(30*time.Second)
		for range 64 {
			runtime.KeepAlive(make([]*byte, 1<<18))
			runtime.Gosched()
		}
		for tick := time.Tick(10 * time.Millisecond); forced() == before; {
			select {
			case <-tick:
			case <-deadline:
				t.Fatalf("nothing was given back after burst %d", round)
			}
		}
	}
}
