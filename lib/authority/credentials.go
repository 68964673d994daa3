package authority

import (
	"path/filepath"

	"code-browser/lib/profile"
)

// CredentialsDir holds the key under which the proxy intercepts the hosts that have credentials.
func CredentialsDir(home profile.Profile) string { return filepath.Join(home.Data, "egress") }

// ForCredentials returns the authority that has that key.
func ForCredentials(home profile.Profile) *Authority {
	return New(func() (string, error) { return CredentialsDir(home), nil })
}
