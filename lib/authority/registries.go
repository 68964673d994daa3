package authority

import (
	"path/filepath"

	"code-browser/lib/profile"
)

// ForRegistries returns the authority under which sandboxes are led to the registry cache. It has a key of its own,
// since a client that trusts two roots with one key may judge every leaf by the constraints of the first.
func ForRegistries(home profile.Profile) *Authority {
	return New(func() (string, error) { return filepath.Join(home.Data, "regcache"), nil })
}
