package box

import (
	"context"
	"errors"
	"fmt"

	"code-browser/cb-vm/internal/disk"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/provider/vm"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/settings"
)

// Kind is the same for two machines of a provider if one can start from a disk that the other sealed.
func Kind(p provider.Provider, config settings.Sandbox) string {
	if p.Traits().Isolation != api.IsolationVM {
		return ""
	}
	return fmt.Sprint(vm.ImageID(), " ", config.DiskGiB)
}

// BootFrom is Boot on a clone of a template, which becomes the box's Base. That is released by Close, or by a failure.
func BootFrom(ctx context.Context, p provider.Provider, spool string, config settings.Sandbox, root []byte, base disk.Template) (*Box, error) {
	b, err := BootOn(ctx, p, spool, config, root, provider.Disks{Template: base.Layers})
	if err != nil {
		base.Release()
		return nil, err
	}
	b.Base = base
	return b, nil
}

// claim takes the folders that outlive the machine. Any VM can read a volume, but hypervisors clone in their own ways.
func (b *Box) claim(disks provider.Disks) error {
	for _, wanted := range []struct{ dir, kind string }{
		{disks.Scratch, "scratch " + b.Name}, {disks.Volume, "volume " + string(b.Isolation)},
	} {
		if wanted.dir == "" {
			continue
		}
		folder, err := disk.Claim(wanted.dir, wanted.kind)
		if err != nil {
			return err
		}
		b.folders = append(b.folders, folder)
	}
	return nil
}

func (b *Box) finishFolders() (err error) {
	for _, folder := range b.folders {
		err = errors.Join(err, folder.Finish())
	}
	return err
}

func (b *Box) releaseFolders() {
	for _, folder := range b.folders {
		folder.Release()
	}
}

// Shutdown ends the machine with all that it wrote on its disks. It is dead even after a failure, and still needs Close.
func (b *Box) Shutdown(ctx context.Context) error { return b.halt(ctx, agent.HaltParams{}) }

// Seal is Shutdown for a machine whose scratch disk is to be a template, and returns what to give disk.Store.Add before
// Close. If any folders of the home are named, only they and Docker's data are kept.
func (b *Box) Seal(ctx context.Context, only ...string) (provider.Top, error) {
	return b.machine.Top, b.halt(ctx, agent.HaltParams{Seal: true, Only: only})
}

func (b *Box) halt(ctx context.Context, params agent.HaltParams) error {
	defer b.Kill()
	// Containers belong to the machine that made them. The disks are worth halting even if Docker would not stop.
	return errors.Join(b.StopDocker(ctx, params.Seal), ask(ctx, b, agent.Halt, params))
}
