package launch

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/profile"
)

// Verb is the argument with which cb becomes the supervisor. The names of the sockets that it inherits follow.
const Verb = "supervise"

// lockFD is where the supervisor inherits its lock. The sockets come next, in the order of their names.
const lockFD = 3

// A supervisor is one that is ready to start. Until then this process holds its files.
type supervisor struct{ *exec.Cmd }

// prepare binds the sockets for the supervisor that is to own them and the lock. It takes the lock over.
func prepare(p profile.Profile, lock *os.File) (s *supervisor, err error) {
	program, err := build.Sibling("cb")
	s = &supervisor{exec.Command(program, Verb)}
	s.Dir, s.Env, s.ExtraFiles, s.SysProcAttr = "/", p.Environ(), []*os.File{lock}, &syscall.SysProcAttr{Setsid: true}
	if err != nil {
		return s, err
	}
	// The last supervisor may have removed the socket directory while we waited for its lock.
	if err := p.Create(); err != nil {
		return s, err
	}
	if err := (owner{build: build.ID}).write(lock); err != nil {
		return s, fmt.Errorf("cannot start the supervisor: %w; free some disk space", err)
	}
	for _, name := range append([]string{api.ServiceSupervisor}, api.Services()...) {
		socket, err := bind(p.Socket(name))
		if err != nil {
			return s, fmt.Errorf("cannot start the supervisor: %w; set CB_HOME to a directory on a local disk", err)
		}
		s.Args, s.ExtraFiles = append(s.Args, name), append(s.ExtraFiles, socket)
	}
	return s, nil
}

// socket returns a service's. The lock is to the files what the verb is to the arguments.
func (s *supervisor) socket(name string) *os.File {
	return s.ExtraFiles[slices.Index(s.Args[1:], name)]
}

// release closes this process's copies of the files.
func (s *supervisor) release() {
	for _, file := range slices.Backward(s.ExtraFiles) {
		file.Close()
	}
}

func (s *supervisor) start(p profile.Profile) (pid int, err error) {
	defer s.release()
	log, err := os.OpenFile(p.Log(api.ServiceSupervisor), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err == nil {
		defer log.Close()
		s.Stderr = log
		err = s.Start()
	}
	if err != nil {
		return 0, fmt.Errorf("cannot start the supervisor: %w; run cb doctor", err)
	}
	go func() { _ = s.Wait() }() // a window may outlive many supervisors, and must not collect their zombies
	return s.Process.Pid, nil
}

// bind listens at path, in place of whatever a dead supervisor left there.
func bind(path string) (*os.File, error) {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: path})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	defer listener.Close()
	return listener.File()
}

// Inherit is the supervisor's side of the start. It claims the lock, which then lasts as long as the process, and
// returns the listening sockets for the names that followed Verb, and the service that had a head start, if one did.
func Inherit(p profile.Profile, names []string) ([]*os.File, *Early, error) {
	var inherited, named syscall.Stat_t
	if syscall.Fstat(lockFD, &inherited) != nil || syscall.Stat(lockPath(p), &named) != nil ||
		inherited.Dev != named.Dev || inherited.Ino != named.Ino {
		return nil, nil, errors.New("the supervisor starts by itself when it is needed; use cb open or cb call instead")
	}
	// Only a copy is wrapped in a File, whose finalizer would otherwise release the lock.
	fd, err := syscall.Dup(lockFD)
	if err != nil {
		return nil, nil, err
	}
	lock := os.NewFile(uintptr(fd), lockPath(p))
	defer lock.Close()
	syscall.CloseOnExec(lockFD)

	sockets := make([]*os.File, len(names))
	for i, name := range names {
		fd := lockFD + 1 + i
		syscall.CloseOnExec(fd)
		// The flag is shared with each service, whose accept must never block. Set before NewFile, package os leaves it.
		if err := syscall.SetNonblock(fd, true); err != nil {
			return nil, nil, fmt.Errorf("the %s socket was not inherited: %w", name, err)
		}
		sockets[i] = os.NewFile(uintptr(fd), p.Socket(name))
	}
	return sockets, inheritEarly(lockFD + 1 + len(names)), owner{os.Getpid(), build.ID}.write(lock)
}
