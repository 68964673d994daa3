package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// sandboxes measures one provider, on the head of the large change.
type sandboxes struct {
	*bench
	home   *harness.Home
	client *wire.Client
	token  string
	commit string
	memory int
}

func (b *bench) sandboxes(provider string) *sandboxes {
	s := &sandboxes{bench: b, home: harness.NewHome(b).With("CB_GUEST=" + os.Getenv("CB_GUEST")), memory: 1024}
	s.home.Output("cb", "config", "set", "sandbox.provider", provider)
	s.home.Output("cb", "config", "set", "sandbox.emulate", "true")
	s.home.Output("cb", "config", "set", "sandbox.scratch_template", "false")
	s.client = s.home.Client()
	ctx, release := context.WithCancel(context.Background())
	b.Cleanup(release)
	subject, err := api.GitOpen.Call(ctx, s.client, api.OpenParams{Repo: api.Path(b.large.dir), Head: b.large.head, Browse: true})
	b.check(err)
	s.commit = subject.Head.Commit
	s.token, err = api.HoldSandboxes(ctx, s.client)
	b.check(err)
	s.cold()
	return s
}

// claim times opening a sandbox and running true in it. It returns when the pool has settled again.
func (s *sandboxes) claim() float64 {
	ctx, start := context.Background(), time.Now()
	sandbox, err := api.VMOpen.Call(ctx, s.client, api.VMOpenParams{Token: s.token, Repo: api.Path(s.large.dir), Rev: s.commit})
	s.check(err)
	params := api.SandboxParams{Token: s.token, Sandbox: sandbox.ID}
	run, err := api.VMExec.Call(ctx, s.client,
		api.VMExecParams{SandboxParams: params, SandboxCommand: api.SandboxCommand{Argv: []string{"true"}}}, wire.Streams{})
	elapsed := milliseconds(time.Since(start))
	if s.check(err); run.ExitCode != 0 {
		s.Fatalf("true ended as %+v", run)
	}
	_, err = api.VMStop.Call(ctx, s.client, params)
	s.check(err)
	harness.Eventually(s, "the pool to be warm", func() bool {
		time.Sleep(100 * time.Millisecond) // asking often would slow the boot
		providers, _, _ := api.VMProviders.Collect(ctx, s.client, api.VMProvidersParams{})
		return slices.ContainsFunc(providers, func(p api.SandboxProvider) bool { return p.Warm })
	})
	return elapsed
}

// cold asks for a size of machine that the pool does not have.
func (s *sandboxes) cold() float64 {
	s.memory ^= 2
	s.home.Output("cb", "config", "set", "sandbox.memory_mib", fmt.Sprint(s.memory))
	return s.claim()
}

// uncached is a warm claim that has to take the snapshot.
func (s *sandboxes) uncached() float64 {
	layers, _ := filepath.Glob(filepath.Join(s.home.Dir, "cache", "sandbox", "layers", "*"))
	for _, layer := range layers {
		s.check(os.Rename(layer, filepath.Join(harness.TempDir(s), "evicted")))
	}
	return s.claim()
}

// archive times git archive into a command, which runs in an empty directory on the same disk.
func (s *sandboxes) archive(into string) float64 {
	return s.elapsed("sh", "-c", `cd "$1" && git -C "$2" archive "$3" `+into, "sh", harness.TempDir(s), s.large.dir, s.commit)
}

func (b *bench) namespace() {
	defer b.unwind(len(b.cleanups))
	if _, err := exec.LookPath("bwrap"); err != nil {
		b.Fatalf("the namespace rows compare cb with bwrap; install bubblewrap")
	}
	s := b.sandboxes("namespace")
	m := b.medians(s.claim, func() float64 { return b.elapsed("bwrap", "--ro-bind", "/", "/", "true") },
		s.uncached, func() float64 { return s.archive("| tar -x") },
		func() float64 { return b.elapsed("cb-git", "-C", b.large.dir, "snapshot", s.commit) },
		func() float64 { return b.elapsed("git", "-C", b.large.dir, "archive", s.commit) })
	printRatio("warm namespace, and true", m[0], m[1], "ms", "bwrap true", 3)
	printRatio("snapshot as a tar", m[4], m[5], "ms", "git archive", 1.5)
	printRatio("snapshot as a directory", m[2]-m[0], m[3], "ms", "git archive | tar -x", 1.5)
}

func (b *bench) vm() {
	defer b.unwind(len(b.cleanups))
	kernels, _ := filepath.Glob("/boot/vmlinuz-*-cloud-amd64")
	if named := os.Getenv("CLOUD_KERNEL"); named != "" {
		kernels = []string{named}
	}
	if len(kernels) == 0 {
		b.Fatalf("the vm rows compare cb with Debian's cloud kernel; install linux-image-cloud-amd64, or name its vmlinuz in CLOUD_KERNEL")
	}
	s := b.sandboxes("qemu")
	// Both kernels start the waiting machine's agent, which ends them at once: the peer has no driver for its disks.
	boot := func(kernel string) func() float64 {
		return func() float64 {
			initrd, _ := filepath.Glob(filepath.Join(s.home.Dir, "cache", "sandbox", "spool", "*", "initrd"))
			return b.elapsed("qemu-system-x86_64", "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none",
				"-machine", "q35,smm=off,sata=off,smbus=off,i8042=off", "-accel", "tcg", "-cpu", "max", "-m", "1024",
				"-smp", fmt.Sprint(min(4, runtime.NumCPU())),
				"-kernel", kernel, "-initrd", initrd[0], "-append", "quiet panic=-1 reboot=t -- --version")
		}
	}
	m := medians(min(b.rounds, 7), []func() float64{
		s.claim, s.cold, boot(kernels[0]), s.uncached, func() float64 { return s.archive(">tree.tar") },
		boot(filepath.Join(os.Getenv("CB_GUEST"), "kernel-amd64")),
	})
	printRatio("warm VM, and true", m[0], m[1], "ms", "a cold one", 0.15)
	printRatio("cold boot, to the agent", m[5], m[2], "ms", "Debian's cloud kernel", 0.5)
	printRatio("snapshot as erofs", m[3]-m[0], m[4], "ms", "git archive > FILE", 1.5)
}
