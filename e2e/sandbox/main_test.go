//go:build linux

// Package sandbox is the conformance suite, which every provider passes. It runs on namespace, or with the build tag
// qemu or remote on that.
package sandbox

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"code-browser/e2e/harness"
)

// probeVariable names the built probe. It is set from outside only in the second run.
const probeVariable = "CB_E2E_PROBE"

func TestMain(m *testing.M) {
	if os.Getenv(probeVariable) != "" {
		m.Run()
		return
	}
	if err := runAsEachUser(m); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// runAsEachUser runs the tests, and if that was as root, again as an ordinary user. A namespace is set up differently
// for the two.
func runAsEachUser(m *testing.M) error {
	defer harness.RemoveBuild()
	shared, err := os.MkdirTemp("", "cb-shared-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(shared)
	os.Setenv(probeVariable, filepath.Join(shared, "probe"))
	if err := buildForGuest("build", "-o", os.Getenv(probeVariable), "./probe"); err != nil {
		return err
	}
	if m.Run() != 0 {
		return fmt.Errorf("failed as uid %d", os.Getuid())
	}
	if os.Getuid() != 0 || provider != "namespace" {
		return nil
	}

	const ordinary = 54321
	self, err := os.Executable()
	bin, _ := harness.Built()
	if err = cmp.Or(err, exec.Command("cp", "-R", self, bin+"/.", shared).Run(), exec.Command("chmod", "-R", "a+rX", shared).Run()); err != nil {
		return err
	}
	again := exec.Command(filepath.Join(shared, filepath.Base(self)))
	for _, name := range []string{"test.v", "test.run", "test.timeout"} {
		again.Args = append(again.Args, "-"+name+"="+flag.Lookup(name).Value.String())
	}
	again.Dir, again.Env, again.Stdout, again.Stderr = shared, append(os.Environ(), "CB_E2E_BIN="+shared), os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: ordinary, Gid: ordinary}}
	if err := again.Run(); err != nil {
		return fmt.Errorf("failed as uid %d: %w", ordinary, err)
	}
	return nil
}

func buildForGuest(args ...string) error {
	cmd := exec.Command("go", append([]string{args[0], "-trimpath", "-ldflags=-s -w"}, args[1:]...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go %q: %w\n%s", args, err, out)
	}
	return nil
}
