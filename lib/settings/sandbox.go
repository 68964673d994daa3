package settings

import (
	"fmt"
	"path/filepath"
	"strings"

	"code-browser/lib/egress"
)

func spellFolder(path string) (string, error) {
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%.60q is not an absolute path", path)
	}
	return filepath.Clean(path), nil
}

func spellRegistry(text string) (string, error) {
	registry, err := egress.ParseRegistry(text)
	return egress.RuleFor(registry).String(), err
}

func spellVariable(pair string) (string, error) {
	if name, _, ok := strings.Cut(pair, "="); !ok || name == "" {
		return "", fmt.Errorf("%.60q is not NAME=VALUE", pair)
	}
	return pair, nil
}
