package command

import (
	"context"
	"sync"
	"time"

	"code-browser/cb-egress/internal/config"
	"code-browser/cb-egress/internal/discover"
	"code-browser/cb-egress/internal/learned"
	"code-browser/lib/egress"
)

// packageHosts returns the packages preset: what the managers are set to use, and what they were seen to reach.
func packageHosts(find finder) []learned.Host {
	return append(registryHosts(discover.Registries(context.Background())), learnedHosts(find)...)
}

func registryHosts(registries []discover.Registry) (hosts []learned.Host) {
	for _, registry := range registries {
		if rule, ok := registry.Rule(); ok {
			hosts = append(hosts, learned.Host{Manager: registry.Manager, Rule: rule})
		}
	}
	return hosts
}

func learnedHosts(find finder) []learned.Host {
	home, err := find()
	if err != nil {
		return nil
	}
	return learned.In(home.Data).Read()
}

// withPackages has a source ask the package managers: once, and only if their preset is used. The proxy serves nobody
// meanwhile, so after patience it goes on with what it has, and takes the rest when that comes.
func withPackages(ctx context.Context, source config.Source, find finder, patience time.Duration) config.Source {
	late := make(chan struct{})
	search := sync.OnceValue(func() *discover.Search {
		search := discover.Start(ctx)
		select {
		case <-search.Done:
		case <-time.After(patience):
			go func() {
				<-search.Done
				close(late)
			}()
		}
		return search
	})
	known := sync.OnceValue(func() []learned.Host { return learnedHosts(find) })
	source.Late, source.Packages = late, func() (rules []egress.Rule) {
		for _, host := range append(registryHosts(search().Found()), known()...) {
			rules = append(rules, host.Rule)
		}
		return rules
	}
	return source
}

func keeper(find finder) func(learned.Host) {
	return func(host learned.Host) {
		home, err := find()
		if err == nil {
			err = learned.In(home.Data).Add(host)
		}
		if err != nil {
			note("%s is allowed only until the proxy stops: %v", host.Rule, err)
		}
	}
}
