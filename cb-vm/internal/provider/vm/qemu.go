package vm

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"code-browser/cb-vm/internal/layer"
	"code-browser/cb-vm/internal/provider"
	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/settings"
)

const emulation = "tcg"

// QEMU runs machines with KVM or Apple's hypervisor, or emulates them if the user asks.
type QEMU struct {
	// Dir is where the result of the boot probe is kept, and Spool where the probe may put its files.
	Dir, Spool string

	probing sync.Mutex
}

// Traits implements provider.Provider.
func (*QEMU) Traits() provider.Traits {
	return provider.Traits{Name: "qemu", Isolation: api.IsolationVM, Format: layer.Image}
}

// Check implements provider.Provider.
func (q *QEMU) Check(ctx context.Context, config settings.Sandbox) (string, error) {
	_, accelerator, err := q.choose(ctx, config)
	if accelerator == emulation {
		return "emulated, so many times slower than this machine", err
	}
	return "accelerated by " + accelerator, err
}

// Start implements provider.Provider.
func (q *QEMU) Start(ctx context.Context, spec provider.Spec) (*provider.Machine, error) {
	program, accelerator, err := q.choose(ctx, spec.Config)
	if err != nil {
		return nil, err
	}
	return startQEMU(program, accelerator, spec)
}

func (q *QEMU) choose(ctx context.Context, config settings.Sandbox) (program, accelerator string, err error) {
	name := "qemu-system-" + map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	if program, err = exec.LookPath(name); err != nil {
		err = fmt.Errorf("%s is not on PATH; install QEMU", name)
	}
	_, noImage := findImage()
	if err = provider.Lacking(err, noImage); config.Emulate {
		return program, emulation, err
	}
	unusable := deviceProblem()
	if unusable == nil && err == nil {
		unusable = q.probe(ctx, program)
	}
	if unusable != nil {
		unusable = fmt.Errorf("%w; mend that, or run cb config set sandbox.emulate true", unusable)
	}
	return program, nativeAccelerator(), provider.Lacking(err, unusable)
}

func startQEMU(program, accelerator string, spec provider.Spec) (*provider.Machine, error) {
	h, err := assemble(spec, agent.ModeSerial, overlay)
	if err != nil {
		return nil, err
	}
	process, link, err := provider.LaunchLinked(exec.Command(program, arguments(h, accelerator, runtime.GOOS, runtime.GOARCH)...))
	if err != nil {
		return nil, err
	}
	return h.machine(process, link), nil
}

func arguments(h hardware, accelerator, system, architecture string) []string {
	board, cpu := "q35,smm=off,sata=off,smbus=off,i8042=off", "host"
	if architecture == "arm64" {
		board = "virt,gic-version=max"
	}
	if accelerator == emulation {
		cpu = "max"
	}
	args := []string{
		"-nodefaults", "-no-user-config", "-no-reboot", "-display", "none", "-nic", "none",
		"-machine", board, "-accel", accelerator, "-cpu", cpu, "-smp", strconv.Itoa(h.CPUs), "-m", strconv.Itoa(h.MemoryMiB),
		"-kernel", h.Kernel, "-initrd", h.Initrd, "-append", h.CommandLine,
		"-device", "virtio-rng-pci",
		"-device", "virtio-serial-pci,max_ports=2",
		"-chardev", "file,id=console,path=/dev/stdout", "-device", "virtconsole,chardev=console",
		"-chardev", "socket,id=agent,fd=3", "-device", "virtserialport,chardev=agent,name=" + agent.PortName,
	}
	for i, d := range h.Disks {
		args = append(args, "-drive", fmt.Sprintf("if=none,id=d%d,%s", i, drive(d)), "-device", fmt.Sprintf("virtio-blk-pci,drive=d%d,num-queues=1", i))
	}
	if system == "linux" {
		args = append(args, "-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny")
	}
	return args
}

// drive names the format of every layer, so that QEMU never guesses one from what a guest has written.
func drive(d disk) string {
	options := "cache=unsafe,file.locking=off"
	if d.Durable {
		// The lock keeps out a second machine while one whose server was killed is still dying.
		options = "cache=writeback,file.locking=auto"
	}
	if d.ReadOnly {
		options += ",readonly=on"
	} else {
		options += ",discard=unmap"
	}
	prefix := ""
	for n, path := range slices.Backward(slices.Concat(d.under, stack{d.Path})) {
		format := "qcow2"
		if n == 0 {
			format = "raw"
		}
		options += fmt.Sprintf(",%sdriver=%s,%[1]sfile.driver=file,%[1]sfile.filename=%[3]s", prefix, format, strings.ReplaceAll(path, ",", ",,"))
		prefix += "backing."
	}
	return options
}
