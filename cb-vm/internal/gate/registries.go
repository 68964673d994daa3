package gate

import (
	"code-browser/lib/authority"
	"code-browser/lib/egress"
	"code-browser/lib/profile"
)

// RegistryRoot returns the certificate with which the proxy can stand in for the registries, and for nothing else.
func RegistryRoot(p profile.Profile, registries []string) ([]byte, error) {
	if len(registries) == 0 {
		return nil, nil
	}
	var hosts []string
	for _, text := range registries {
		registry, err := egress.ParseRegistry(text)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, registry.Host)
	}
	return authority.ForRegistries(p).Root(hosts)
}
