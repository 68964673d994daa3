package toolbox

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"

	"code-browser/lib/api"
)

// The oldest series that the indexers and servers work with, and those that are taken when any will do.
const (
	oldestNode, usualNode = "18", "20"
	oldestRust, usualRust = "1.85", "1.96"
)

func node(series string) Tool {
	return Tool{Program: "node", Version: series, toolchain: true, ways: []way{{"conda", []string{"", "nodejs=" + series}}}}
}

// Toolchain returns a series of Node, or a series or a channel of Rust.
func Toolchain(ecosystem api.Ecosystem, series string) (Tool, error) {
	if ecosystem == api.EcosystemNode {
		return node(series), notBefore(series, oldestNode)
	}
	if !strings.Contains(series, ".") && !strings.HasPrefix(series, "nightly") && !strings.HasPrefix(series, "beta") {
		series = usualRust
	}
	rust := Tool{Program: "rust", Version: series, toolchain: true, ways: []way{{"rustup", []string{series}}}}
	if !strings.Contains(series, ".") {
		return rust, nil
	}
	// conda-forge's would bring a C compiler of its own.
	rust.ways = append(rust.ways, way{"conda", []string{"rust", "rust=" + series, "rust-src=" + series}})
	return rust, notBefore(series, oldestRust)
}

func notBefore(series, oldest string) error {
	if version, err := semver.NewVersion(series); err != nil || version.LessThan(semver.MustParse(oldest)) {
		return fmt.Errorf("the tools need %s or later", oldest)
	}
	return nil
}
