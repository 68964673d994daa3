//go:build darwin

// Cb-vz boots one machine with the Virtualization framework, for cb-vm.
//
// Its argument is a file that describes the machine. It joins the guest's vsock port to the Unix socket that it has as
// descriptor 3, and ends when either closes. The machine ends with it. The console goes to standard output.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"

	"github.com/Code-Hex/vz/v3"
)

// machine is what cb-vm's package vm writes.
type machine struct {
	Kernel      string `json:"kernel"`
	Initrd      string `json:"initrd"`
	CommandLine string `json:"command_line"`
	CPUs        uint   `json:"cpus"`
	MemoryMiB   uint64 `json:"memory_mib"`
	Disks       []struct {
		Path     string `json:"path"`
		ReadOnly bool   `json:"read_only"`
		Durable  bool   `json:"durable"`
	} `json:"disks"`
	Port uint32 `json:"port"`
}

func main() {
	if len(os.Args) != 2 || os.Args[1] == "--help" {
		fmt.Fprintln(os.Stderr, "cb-vz boots a machine for cb-vm. To run a command in one: cb run -- COMMAND")
		os.Exit(2)
	}
	if err := run(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "cb-vz:", err)
		os.Exit(1)
	}
}

func run(file string) error {
	var m machine
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, &m); err != nil {
		return err
	}
	config, err := configure(m)
	if err != nil {
		return err
	}
	// The framework holds what the configuration points to, and Go's finalizers don't know that.
	defer runtime.KeepAlive(config)
	vm, err := vz.NewVirtualMachine(config)
	if err != nil {
		return err
	}
	if err := vm.Start(); err != nil {
		return err
	}

	ended := make(chan error, 3)
	go func() {
		for state := range vm.StateChangedNotify() {
			if state == vz.VirtualMachineStateStopped || state == vz.VirtualMachineStateError {
				ended <- errors.New("the machine stopped")
				return
			}
		}
	}()
	host := os.NewFile(3, "host")
	// Reading starts at once, so that a host that leaves during the boot is noticed. It sends nothing until it is greeted.
	fromHost, toGuest := io.Pipe()
	go func() {
		_, err := io.Copy(toGuest, host)
		ended <- err
	}()
	go func() {
		guest := connect(vm.SocketDevices()[0], m.Port)
		go io.Copy(guest, fromHost) //nolint:errcheck // the other direction ends too
		_, err := io.Copy(host, guest)
		ended <- err
	}()
	return <-ended
}

// connect tries until the agent listens. A try can hang while the guest boots, so none is waited for, and the agent
// accepts only one. cb-vm sets the limit on time.
func connect(device *vz.VirtioSocketDevice, port uint32) io.ReadWriter {
	connected := make(chan io.ReadWriter, 1)
	for {
		failed := make(chan struct{})
		go func() {
			if conn, err := device.Connect(port); err == nil {
				connected <- conn
				return
			}
			time.Sleep(5 * time.Millisecond)
			close(failed)
		}()
		select {
		case conn := <-connected:
			return conn
		case <-failed:
		case <-time.After(time.Second):
		}
	}
}

func configure(m machine) (*vz.VirtualMachineConfiguration, error) {
	loader, err := vz.NewLinuxBootLoader(m.Kernel, vz.WithInitrd(m.Initrd), vz.WithCommandLine(m.CommandLine))
	if err != nil {
		return nil, err
	}
	config, err := vz.NewVirtualMachineConfiguration(loader,
		min(m.CPUs, vz.VirtualMachineConfigurationMaximumAllowedCPUCount()),
		min(m.MemoryMiB<<20, vz.VirtualMachineConfigurationMaximumAllowedMemorySize()))
	if err != nil {
		return nil, err
	}

	var disks []vz.StorageDeviceConfiguration
	for _, d := range m.Disks {
		flushes := vz.DiskImageSynchronizationModeNone
		if d.Durable {
			flushes = vz.DiskImageSynchronizationModeFsync
		}
		// Going through the host's cache avoids corruption on ARM, and shows the guest what cb-vm adds to a disk.
		attachment, err := vz.NewDiskImageStorageDeviceAttachmentWithCacheAndSync(
			d.Path, d.ReadOnly, vz.DiskImageCachingModeCached, flushes)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", d.Path, err)
		}
		disk, err := vz.NewVirtioBlockDeviceConfiguration(attachment)
		if err != nil {
			return nil, err
		}
		disks = append(disks, disk)
	}
	config.SetStorageDevicesVirtualMachineConfiguration(disks)

	terminal, err := vz.NewFileHandleSerialPortAttachment(os.Stdin, os.Stdout)
	if err != nil {
		return nil, err
	}
	console, noConsole := vz.NewVirtioConsoleDeviceSerialPortConfiguration(terminal)
	entropy, noEntropy := vz.NewVirtioEntropyDeviceConfiguration()
	sockets, noSockets := vz.NewVirtioSocketDeviceConfiguration()
	if err := errors.Join(noConsole, noEntropy, noSockets); err != nil {
		return nil, err
	}
	config.SetSerialPortsVirtualMachineConfiguration([]*vz.VirtioConsoleDeviceSerialPortConfiguration{console})
	config.SetEntropyDevicesVirtualMachineConfiguration([]*vz.VirtioEntropyDeviceConfiguration{entropy})
	config.SetSocketDevicesVirtualMachineConfiguration([]vz.SocketDeviceConfiguration{sockets})
	if valid, err := config.Validate(); !valid {
		return nil, fmt.Errorf("the machine's description was refused: %w", err)
	}
	return config, nil
}
