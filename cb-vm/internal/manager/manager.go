// Package manager is cb-vm's service: leases, their sandboxes and their runs.
package manager

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"code-browser/cb-vm/internal/box"
	"code-browser/cb-vm/internal/consent"
	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/preview"
	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/provider/remote"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/lib/api"
	"code-browser/lib/profile"
	"code-browser/lib/wire"
)

type manager struct {
	profile   profile.Profile
	services  *wire.Client
	providers []provider.Provider // those of this machine
	servers   remote.Finder
	layers    *layer.Store
	pool      *box.Pool
	disks     disks
	answers   *consent.Book
	previews  *preview.Server
	running   sync.WaitGroup // the sandboxes, until their files are gone

	// mu also guards what changes in each lease, sandbox and run.
	mu       sync.Mutex
	leases   map[string]*lease
	live     int // sandboxes that are starting or ready
	resolved map[api.RevParams]api.Repository
}

// Setup implements service.Setup.
func Setup(p profile.Profile, s *wire.Server) (shutdown func(), err error) {
	// Layers get exact modes, and their directory keeps other users out.
	syscall.Umask(0o022)
	dirs, err := makeDirs(p)
	if err != nil {
		return nil, err
	}
	layers, err := layer.Open(dirs.layers, dirs.spool, layer.Budget)
	if err != nil {
		return nil, err
	}
	// Only one service runs in a profile, so whatever is in the spool was left by a crash.
	leftovers, _ := os.ReadDir(dirs.spool)
	go func() {
		for _, entry := range leftovers {
			scrub.Remove(filepath.Join(dirs.spool, entry.Name()))
		}
	}()

	ctx, cancel := context.WithCancel(context.Background())
	m := &manager{
		profile:   p,
		services:  &wire.Client{Dial: p.Dial},
		providers: providers(dirs),
		layers:    layers,
		pool:      box.NewPool(ctx, dirs.spool),
		answers:   &consent.Book{Dir: filepath.Join(p.Data, "consent")},
		previews:  preview.NewServer(ctx),
		leases:    map[string]*lease{},
		resolved:  map[api.RevParams]api.Repository{},
	}
	if err := m.setUpDisks(ctx, dirs, s); err != nil {
		cancel()
		return nil, err
	}
	api.VMLease.Handle(s, m.hold)
	api.VMProviders.Handle(s, m.listProviders)
	api.VMQuestions.Handle(s, m.listQuestions)
	api.VMAnswer.Handle(s, m.answer)
	api.VMOpen.Handle(s, m.open)
	api.VMStop.Handle(s, m.stop)
	api.VMExec.Handle(s, m.exec)
	api.VMDial.Handle(s, m.dial)
	api.VMPlace.Handle(s, m.placeFor)
	api.VMContainerUp.Handle(s, m.containerUp)
	api.VMContainerLog.Handle(s, m.containerLog)
	api.VMRun.Handle(s, m.record)
	api.VMTools.Handle(s, m.listTools)
	api.VMInstall.Handle(s, m.install)
	m.handlePreviews(s)
	return func() {
		cancel()
		m.running.Wait()
		m.pool.Wait()
		m.disks.store.Close()
	}, nil
}

// dirs are cb-vm's directories in the cache.
type dirs struct{ top, layers, spool string }

func dirsOf(p profile.Profile) dirs { return dirsIn(filepath.Join(p.Cache, "sandbox")) }

func dirsIn(top string) dirs {
	return dirs{top, filepath.Join(top, "layers"), filepath.Join(top, "spool")}
}

func makeDirs(p profile.Profile) (dirs, error) {
	d := dirsOf(p)
	if err := os.MkdirAll(d.spool, 0o700); err != nil {
		return d, fmt.Errorf("cannot make the directory for sandboxes: %w", err)
	}
	return d, nil
}

func newID(prefix string) string {
	var id [4]byte
	rand.Read(id[:])
	return prefix + hex.EncodeToString(id[:])
}
