// Package remote provides sandboxes that a cb-vm serve runs.
package remote

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/api"
	"code-browser/lib/rest"
	"code-browser/lib/settings"
)

// Name is the provider's.
const Name = "remote"

const (
	// answerTime bounds a request that the server answers at once.
	answerTime = 15 * time.Second
	// freshFor is how long what a server said of itself is believed. It spans the calls that open one sandbox.
	freshFor = 5 * time.Second
)

// A Finder asks servers what they offer. The zero value is ready to use.
type Finder struct {
	uploads uploads

	mu    sync.Mutex
	last  *Provider
	asked time.Time
}

// A Provider is a server as it was when it was found, or the reason why it was not.
type Provider struct {
	config  settings.Remote
	client  *rest.Client
	uploads *uploads
	host    rest.Host
	err     error
}

// Find returns the server that the settings name.
func (f *Finder) Find(ctx context.Context, config settings.Remote) *Provider {
	f.mu.Lock()
	last, asked := f.last, f.asked
	f.mu.Unlock()
	if time.Since(asked) < freshFor && reflect.DeepEqual(last.config, config) {
		return last
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	p := &Provider{config: config, uploads: &f.uploads}
	if p.client, p.err = rest.Connect(config); p.err == nil {
		p.host, p.err = p.client.Host(ctx)
	}
	if p.err != nil {
		return p
	}
	if p.host.Isolation != api.IsolationVM {
		p.host.Isolation = api.IsolationNamespace
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.last, f.asked = p, time.Now()
	return p
}

// Traits implements provider.Provider. The isolation is the server's, and is empty if that could not be asked.
func (p *Provider) Traits() provider.Traits {
	kind := fmt.Sprintln(p.config.URL, p.host.Provider, p.host.Architecture)
	return provider.Traits{Name: Name, Isolation: p.host.Isolation, Format: layer.Archive(kind), Remote: true}
}

// Check implements provider.Provider.
func (p *Provider) Check(_ context.Context, config settings.Sandbox) (string, error) {
	if p.err != nil {
		return "", p.err
	}
	note := fmt.Sprintf("%.40s at %s, %.300s", p.host.Provider, p.config.URL, strings.ReplaceAll(p.host.Note, "this machine", "the server"))
	lowered := func(asked, most int, key string) {
		if most < asked {
			note += fmt.Sprintf("; it lowers sandbox.%s to %d", key, most)
		}
	}
	lowered(config.MemoryMiB, p.host.Limits.MemoryMiB, "memory_mib")
	lowered(config.CPUs, p.host.Limits.CPUs, "cpus")
	lowered(config.Processes, p.host.Limits.Processes, "processes")
	lowered(config.DiskGiB, p.host.Limits.DiskGiB, "disk_gib")
	return note, nil
}

// Start implements provider.Provider.
func (p *Provider) Start(ctx context.Context, spec provider.Spec) (*provider.Machine, error) {
	// Giving up on this request could leave a sandbox that nobody knows to destroy.
	asking, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTime)
	defer cancel()
	seconds := min(p.config.ReconnectSeconds, p.host.MaxTTLSeconds)
	sandbox, err := p.client.Create(asking, rest.CreateSandbox{
		Linked: true, TTLSeconds: seconds, Limits: rest.LimitsOf(p.host.Limits.Within(spec.Config)), Roots: string(spec.Roots()),
	})
	if err != nil {
		return nil, err
	}
	peer := newPeer(p, sandbox.ID, time.Duration(seconds)*time.Second)
	if sandbox.Provider != p.host.Provider {
		peer.Stop()
		return nil, fmt.Errorf("the server has just changed its provider to %.40s; try again in a few seconds", sandbox.Provider)
	}
	first, err := peer.connect(ctx)
	if err != nil {
		peer.Stop()
		return nil, err
	}
	go peer.keep(first)
	return &provider.Machine{Peer: peer, Path: first.path}, nil
}
