package harness

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"code-browser/lib/api"
)

// A Home is a user with a CB_HOME of their own. Nothing of the real user's settings reaches its commands.
type Home struct {
	// Dir is CB_HOME and HOME.
	Dir string
	// Bin holds the programs.
	Bin string
	// Env holds KEY=value settings that override the usual ones in every later command.
	Env []string

	t    T
	user *syscall.Credential // nil for the test's own
}

// NewHome returns a home that uses the programs in Bin. When the test ends, so do its processes.
func NewHome(t T) *Home {
	t.Helper()
	h := &Home{Dir: TempDir(t), Bin: Bin(t), t: t}
	t.Cleanup(func() {
		_ = h.Command("cb", "stop").Run() // the next step deals with what is left
		for _, process := range h.Processes() {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
	})
	return h
}

// DropRoot makes the home, and the folders given, an ordinary user's if the test runs as root.
func (h *Home) DropRoot(dirs ...string) {
	h.t.Helper()
	if os.Getuid() == 0 {
		h.Output("chown", slices.Concat([]string{"-R", "54321:54321", h.Dir}, dirs)...)
		h.user = &syscall.Credential{Uid: 54321, Gid: 54321}
	}
}

// With returns the same home with more KEY=value settings.
func (h *Home) With(env ...string) *Home {
	derived := *h
	derived.Env = slices.Concat(h.Env, env)
	return &derived
}

// Environ returns the whole environment of the home's commands.
func (h *Home) Environ() []string {
	return slices.Concat([]string{
		"CB_HOME=" + h.Dir, "CB_PATIENCE=10s", "HOME=" + h.Dir, "PATH=" + h.Bin + ":" + os.Getenv("PATH"),
		"LANG=C.UTF-8", "TERM=xterm-256color", "COLORTERM=truecolor", "GIT_CONFIG_NOSYSTEM=1",
	}, h.Env)
}

// Command prepares one of cb's programs, or any other on PATH, to run in the home.
func (h *Home) Command(program string, args ...string) *exec.Cmd {
	return h.command(context.Background(), program, args)
}

func (h *Home) command(ctx context.Context, program string, args []string) *exec.Cmd {
	if own := filepath.Join(h.Bin, program); program == "cb" || strings.HasPrefix(program, "cb-") {
		program = own
	}
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = h.Dir, h.Environ()
	if h.user != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: h.user}
	}
	return cmd
}

// A Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a command without a terminal. It may fail.
func (h *Home) Run(program string, args ...string) Result {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := h.command(ctx, program, args)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, 5*time.Second
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() <= 0 {
		h.t.Fatalf("%s %q: %v\n%s", program, args, err, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Output runs a command that must succeed, and returns what it printed.
func (h *Home) Output(program string, args ...string) string {
	h.t.Helper()
	result := h.Run(program, args...)
	if result.Code != 0 {
		h.t.Fatalf("%s %q exited with %d: %s", program, args, result.Code, result.Stderr)
	}
	return result.Stdout
}

// Status returns what cb status says. The PID is 0 if no supervisor is running.
func (h *Home) Status() (status api.SupervisorStatus) {
	h.t.Helper()
	must(h.t, json.Unmarshal([]byte(h.Output("cb", "status")), &status))
	return status
}

// Service returns the state of one service, such as api.ServiceGit.
func (h *Home) Service(name string) api.ServiceStatus {
	h.t.Helper()
	for _, service := range h.Status().Services {
		if service.Name == name {
			return service
		}
	}
	return api.ServiceStatus{}
}

// A Process is a live process whose environment names the home.
type Process struct {
	PID int
	// Name is the executable's: "cb" for a launcher and for the supervisor, "cb-view", "cb-git", "git"…
	Name string
}

// PID waits for a process with the given name, and returns its pid. Status has the supervisor's.
func (h *Home) PID(name string) (pid int) {
	h.t.Helper()
	Eventually(h.t, "a process called "+name, func() bool {
		for _, process := range h.Processes() {
			if process.Name == name {
				pid = process.PID
			}
		}
		return pid != 0
	})
	return pid
}

// Kill ends one of the home's processes with SIGKILL, and waits until it has gone.
func (h *Home) Kill(pid int) {
	h.t.Helper()
	if !h.Alive(pid) {
		h.t.Fatalf("pid %d is none of the home's processes: %v", pid, h.Processes())
	}
	must(h.t, syscall.Kill(pid, syscall.SIGKILL))
	h.WaitDead(pid)
}

// Alive reports whether a pid is among Processes.
func (h *Home) Alive(pid int) bool {
	return slices.ContainsFunc(h.Processes(), func(p Process) bool { return p.PID == pid })
}

// WaitDead waits until a process has ended, and so has closed its sockets and dropped its locks.
func (h *Home) WaitDead(pid int) {
	h.t.Helper()
	Eventually(h.t, "a process to end", func() bool { return !Running(pid) })
}

// WaitEmpty waits for all of the home's processes to end.
func (h *Home) WaitEmpty() {
	h.t.Helper()
	var seen []int
	Eventually(h.t, "every process to end", func() bool {
		listed := h.Processes()
		for _, process := range listed {
			if !slices.Contains(seen, process.PID) {
				seen = append(seen, process.PID)
			}
		}
		return len(listed) == 0 && !slices.ContainsFunc(seen, Running)
	})
}

// Open runs cb open in a repository, on a terminal of 80×24 with a dark background.
func (h *Home) Open(repo *Repo, args ...string) *Terminal {
	h.t.Helper()
	return h.Start(Options{Dir: repo.Dir}, "cb", append([]string{"open"}, args...)...)
}

// Shell starts an interactive shell with job control, and waits for its prompt, "sh>".
func (h *Home) Shell(options Options) *Terminal {
	h.t.Helper()
	return h.With("PS1=sh> ").Start(options, "sh", "-i").WaitFor("sh>")
}
