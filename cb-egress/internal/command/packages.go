package command

import (
	"context"
	"sync"

	"code-browser/cb-egress/internal/discover"
	"code-browser/cb-egress/internal/learned"
	"code-browser/lib/egress"
)

// packageHosts returns the packages preset: what the managers are set to use, and what they were seen to reach.
func packageHosts(find finder) (hosts []learned.Host) {
	for _, registry := range discover.Registries(context.Background()) {
		if rule, ok := registry.Rule(); ok {
			hosts = append(hosts, learned.Host{Manager: registry.Manager, Rule: rule})
		}
	}
	if home, err := find(); err == nil {
		hosts = append(hosts, learned.In(home.Data).Read()...)
	}
	return hosts
}

// packages asks the package managers once, and only if their preset is used.
func packages(find finder) func() []egress.Rule {
	return sync.OnceValue(func() (rules []egress.Rule) {
		for _, host := range packageHosts(find) {
			rules = append(rules, host.Rule)
		}
		return rules
	})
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
