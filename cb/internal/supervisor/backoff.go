package supervisor

import "time"

const (
	// steady is how long a service must have lived for its earlier crashes to be forgotten.
	steady = 10 * time.Second
	// maxCrashes is how many quick crashes in a row make a service failed. It is more than one call's retries, so a
	// single bad request does not take the service from other windows.
	maxCrashes = 5
	// firstPause comes before the second restart, and doubles from there. The first restart is immediate.
	firstPause = 50 * time.Millisecond
	// A failed service refuses calls for firstRest before it gets another chance, and then twice as long each time.
	firstRest = 2 * time.Second
	maxRest   = time.Minute
)

// A backoff counts a service's quick crashes.
type backoff struct{ crashes int }

// crashed returns how long to leave a service stopped that has ended after the given time, and whether calls are
// refused meanwhile, rather than kept waiting.
func (b *backoff) crashed(lived time.Duration) (pause time.Duration, failed bool) {
	if lived >= steady {
		b.crashes = 0
	}
	switch b.crashes++; {
	case b.crashes == 1:
		return 0, false
	case b.crashes < maxCrashes:
		return firstPause << (b.crashes - 2), false
	}
	return min(firstRest<<min(b.crashes-maxCrashes, 8), maxRest), true
}
