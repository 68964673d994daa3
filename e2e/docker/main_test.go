//go:build docker && linux

// Package docker tests containers in an emulated VM, with the real dockerd, devcontainer CLI and registry. Every case
// takes minutes, so make test-docker runs them and CI does not.
package docker

import (
	"testing"

	"code-browser/e2e/harness"
)

func TestMain(m *testing.M) {
	defer harness.RemoveBuild()
	m.Run()
}
