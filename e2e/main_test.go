// Package e2e tests cb's programs from the outside, as built by make.
package e2e

import (
	"testing"

	"code-browser/e2e/harness"
)

func TestMain(m *testing.M) {
	defer harness.RemoveBuild()
	m.Run()
}
