package vm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/cb-vm/internal/provider"
	"code-browser/cb-vm/internal/scrub"
	"code-browser/lib/agent"
	"code-browser/lib/settings"
)

const (
	// probeTime is several times what even an emulated boot takes.
	probeTime = 10 * time.Second
	// A failure may have come from a busy machine, so it is not remembered for long.
	failureLife = 24 * time.Hour
)

func nativeAccelerator() string {
	if runtime.GOOS == "darwin" {
		return "hvf"
	}
	return "kvm"
}

// deviceProblem says what can be told of the hardware without QEMU or an image.
func deviceProblem() error {
	if runtime.GOOS == "linux" {
		if err := unix.Access("/dev/kvm", unix.R_OK|unix.W_OK); err != nil {
			return fmt.Errorf("cannot use /dev/kvm: %w", err)
		}
	}
	return nil
}

// probe says why the hardware cannot be used, if it cannot. /dev/kvm can open and yet run nothing, as in some nested
// machines, so only a boot will tell.
func (q *QEMU) probe(ctx context.Context, program string) error {
	q.probing.Lock()
	defer q.probing.Unlock()
	return remembered(filepath.Join(q.Dir, "probe-"+fingerprint(program)), func() error {
		// The answer is kept, so a caller that leaves must not spoil it.
		return q.boots(context.WithoutCancel(ctx), program, nativeAccelerator())
	})
}

// fingerprint changes when QEMU or the host's kernel does.
func fingerprint(program string) string {
	var system unix.Utsname
	_ = unix.Uname(&system)
	digest := sha256.New()
	fmt.Fprint(digest, program, system.Release)
	if info, err := os.Stat(program); err == nil {
		fmt.Fprint(digest, info.ModTime().Unix())
	}
	return fmt.Sprintf("%.8x", digest.Sum(nil))
}

// remembered returns the result of check that is kept in a file, which is empty for success.
func remembered(file string, check func() error) error {
	if info, err := os.Stat(file); err == nil && info.Size() == 0 {
		return nil
	} else if text, _ := os.ReadFile(file); len(text) > 0 && err == nil && time.Since(info.ModTime()) < failureLife {
		return errors.New(string(text))
	}
	var text []byte
	err := check()
	if err != nil {
		text = []byte(err.Error())
	}
	_ = os.WriteFile(file, text, 0o600) // without the file, the next start asks again
	return err
}

func (q *QEMU) boots(ctx context.Context, program, accelerator string) error {
	if err := os.MkdirAll(q.Spool, 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(q.Spool, "probe-")
	if err != nil {
		return err
	}
	defer scrub.Remove(dir)
	machine, err := startQEMU(program, accelerator, provider.Spec{Dir: dir, Config: settings.Sandbox{CPUs: 1, MemoryMiB: 256, DiskGiB: 1}})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	context.AfterFunc(ctx, func() { machine.Link.Close() })
	_, err = agent.Await(machine.Link)
	machine.Stop()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("a trial with %s did not boot within %s", accelerator, probeTime)
	}
	return fmt.Errorf("a trial with %s failed (%.200s)", accelerator, strings.Join(strings.Fields(machine.Log()), " "))
}
