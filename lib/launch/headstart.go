package launch

import (
	"context"
	"fmt"
	"net"
	"os"
	"sync"
	"syscall"

	"code-browser/lib/profile"
	"code-browser/lib/service"
)

// earlyVariable tells the supervisor the name and the pid of a service that was started before it.
const earlyVariable = "CB_EARLY"

// HeadStart connects to a service of a supervisor of this build, and waits for no program to load.
//
// If there is no supervisor, it takes the lock, binds the sockets and starts that one service, which is then the only
// program that a window's first screen waits for. The caller must soon call handOver, which starts the supervisor and
// gives it all of these. Other calls queue until then. It may be called any number of times.
func HeadStart(ctx context.Context, p profile.Profile, name string) (_ net.Conn, handOver func(), err error) {
	d := &dialer{profile: p, early: name, handOver: func() {}}
	conn, err := d.dial(ctx, name)
	return conn, sync.OnceFunc(d.handOver), err
}

// An Early is a service that was started before its supervisor, which is therefore not its parent.
type Early struct {
	Name string
	// PID is also that of its process group.
	PID int
	// Output is what it prints, and ends when it does.
	Output *os.File
	// Lifeline is the pipe that it watches, and Cut that pipe's other end.
	Lifeline, Cut *os.File
}

// startEarly starts a service, and adds what its supervisor needs of it to that one's files.
func (s *supervisor) startEarly(p profile.Profile, name string, socket *os.File) error {
	lifeline, cut, err := os.Pipe()
	if err != nil {
		return err
	}
	s.ExtraFiles = append(s.ExtraFiles, lifeline, cut)
	output, input, err := os.Pipe()
	if err != nil {
		return err
	}
	defer input.Close()
	s.ExtraFiles = append(s.ExtraFiles, output)
	cmd, err := service.Process(context.Background(), name, socket, lifeline, input)
	if err != nil {
		return err
	}
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", p.Environ(), &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // the supervisor reports its end
	s.Env = append(s.Env, fmt.Sprintf("%s=%s %d", earlyVariable, name, cmd.Process.Pid))
	return nil
}

// inheritEarly returns the early service whose files start at fd, or nil if there is none.
func inheritEarly(fd int) *Early {
	var early Early
	_, err := fmt.Sscan(os.Getenv(earlyVariable), &early.Name, &early.PID)
	if os.Unsetenv(earlyVariable); err != nil {
		return nil
	}
	for i, file := range []**os.File{&early.Lifeline, &early.Cut, &early.Output} {
		syscall.CloseOnExec(fd + i)
		*file = os.NewFile(uintptr(fd+i), early.Name)
	}
	return &early
}
