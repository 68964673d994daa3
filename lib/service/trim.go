package service

import (
	"context"
	"runtime"
	"runtime/debug"
	"time"
)

// quietTime is how long after its last collection a service counts as resting.
const quietTime = 2 * time.Second

// trimWhenQuiet gives the system back what a burst of work has left. Go would hold it for minutes, in a process that
// spends most of a review waiting. Nothing wakes a service that has not allocated since.
func trimWhenQuiet(ctx context.Context) {
	collected := make(chan struct{}, 1)
	var quiet <-chan time.Time
	for {
		// An object with a pointer in it shares its memory with no other.
		runtime.AddCleanup(new(*byte), func(c chan struct{}) { c <- struct{}{} }, collected)
		select {
		case <-collected:
			quiet = time.After(quietTime)
		case <-quiet:
			debug.FreeOSMemory()
			<-collected // by that call, which is no sign of work
			quiet = nil
		case <-ctx.Done():
			return
		}
	}
}
