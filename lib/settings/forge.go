package settings

import (
	"fmt"
	"strings"

	"code-browser/lib/forge"
)

// GitHub says how GitHub is reached.
type GitHub struct {
	Auth string // "auto", "environment", "gh", "keychain" or "none"
	// Hosts holds what forge.ParseOrigin takes.
	Hosts []string
	// WriteInterval is in milliseconds.
	WriteInterval int
}

func spellHost(text string) (string, error) {
	origin, ok := forge.ParseOrigin(text)
	if !ok {
		return "", fmt.Errorf("%.60q is no host; give a name such as github.com", text)
	}
	return strings.TrimPrefix(origin, "https://"), nil
}
