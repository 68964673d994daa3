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

// CredentialRoot returns the certificate with which the proxy can stand in for the hosts that it adds credentials for.
func CredentialRoot(p profile.Profile, credentials []egress.Credential) ([]byte, error) {
	if len(credentials) == 0 {
		return nil, nil
	}
	var hosts []string
	for _, credential := range credentials {
		target, err := egress.ParseTarget(credential.Host, egress.HTTPS)
		if err != nil {
			return nil, err
		}
		hosts = append(hosts, target.Host)
	}
	return authority.ForCredentials(p).Root(hosts)
}
