//go:build linux

package namespace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
)

// makeDisks makes the directories that stand for disks, and adds them to the view. A template is the scratch space of
// earlier sandboxes, which the agent puts under this one's with overlays.
func makeDisks(spec provider.Spec, host *agent.HostView) (state agent.Disks, err error) {
	state = agent.Disks{Durable: spec.Disks.Scratch != "", Volume: spec.Disks.Volume != ""}
	host.Scratch, host.Template = filepath.Join(cmp.Or(spec.Disks.Scratch, spec.Dir), "scratch"), spec.Disks.Template
	if _, err := makeOnce(host.Scratch); err != nil || !state.Volume {
		return state, err
	}
	host.Volume = filepath.Join(spec.Disks.Volume, "volume")
	if state.NewVolume, err = makeOnce(host.Volume); !state.NewVolume {
		host.Template = nil // all that it has is on the volume
	}
	return state, err
}

func makeOnce(dir string) (made bool, err error) {
	if _, err = os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
		return true, layer.MakeOwned(dir)
	}
	return false, err
}
