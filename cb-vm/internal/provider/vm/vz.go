package vm

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/settings"
)

// VZ runs machines with the Virtualization framework, through the helper cb-vz. That is the only program that needs
// cgo and the entitlement. It boots the machine that a file describes, joins the guest's vsock port to the Unix socket
// that it is given as descriptor 3, and ends when that closes.
type VZ struct{}

// A description is what cb-vz reads.
type description struct {
	hardware
	Port uint32 `json:"port"`
}

// Traits implements provider.Provider.
func (VZ) Traits() provider.Traits {
	return provider.Traits{Name: "vz", Isolation: api.IsolationVM, Format: layer.Image}
}

// Check implements provider.Provider.
func (VZ) Check(context.Context, settings.Sandbox) (string, error) {
	_, noHelper := build.Sibling("cb-vz")
	if noHelper != nil {
		noHelper = errors.New("cb-vz was not built; run make install again and read what it says, or install QEMU")
	}
	_, noImage := findImage()
	return "accelerated by the Virtualization framework", provider.Lacking(noHelper, noImage)
}

// Start implements provider.Provider.
func (VZ) Start(_ context.Context, spec provider.Spec) (*provider.Machine, error) {
	helper, err := build.Sibling("cb-vz")
	if err != nil {
		return nil, err
	}
	h, err := assemble(spec, agent.ModeVsock, reflink)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(description{h, agent.VsockPort})
	if err != nil {
		return nil, err
	}
	file := filepath.Join(spec.Dir, "machine.json")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return nil, err
	}
	process, link, err := provider.LaunchLinked(exec.Command(helper, file))
	if err != nil {
		return nil, err
	}
	return h.machine(process, link), nil
}
