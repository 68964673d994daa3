package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/images"
)

// quickStart is how long a container may take before its log is of interest, unless it fails.
const quickStart = 200 * time.Millisecond

// ErrNoContainers means that a container was never tried: the sandbox is no VM, or a setting forbids it.
var ErrNoContainers = errors.New("it is unavailable")

// In returns the box whose commands run in one of the sandbox's places. Only api.PlaceImage takes an image.
func (b Box) In(place api.Place, image string) Box {
	b.place, b.image = place, image
	return b
}

// Place says where its commands run.
func (b Box) Place() api.Place { return cmp.Or(b.place, api.PlaceSandbox) }

// Contained reports whether that is a container.
func (b Box) Contained() bool { return b.Place() != api.PlaceSandbox }

// Where names its place for people.
func (b Box) Where() string {
	switch {
	case b.place == api.PlaceDevcontainer:
		return "the devcontainer"
	case b.place == api.PlaceImage:
		return images.Short(b.image)
	case b.Isolation == api.IsolationVM:
		return "the VM"
	}
	return "the sandbox"
}

// Up waits for its container, and copies the log of one that is slow or fails. With again, one that has failed gets
// another try.
func (b Box) Up(ctx context.Context, again bool, log io.Writer) error {
	which := api.ContainerParams{SandboxParams: b.params(), Image: b.image}
	copied := make(chan struct{})
	copyLog := func() {
		defer close(copied)
		_, _ = api.VMContainerLog.Call(ctx, b.client, which, func(line string) error { // the outcome comes from the other call
			_, err := fmt.Fprintln(log, line)
			return err
		})
	}
	slow := time.AfterFunc(quickStart, copyLog)
	container, err := api.VMContainerUp.Call(ctx, b.client, api.ContainerUpParams{ContainerParams: which, Again: again})
	if !slow.Stop() {
		<-copied
	} else if container.State == api.ContainerFailed {
		copyLog()
	}
	switch {
	case err != nil, container.State == api.ContainerReady:
		return err
	case container.State == api.ContainerUnavailable:
		return fmt.Errorf("%w: %s", ErrNoContainers, container.Reason)
	}
	return errors.New(container.Reason)
}
