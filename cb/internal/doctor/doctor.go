// Package doctor checks what cb depends on, and names a remedy for whatever is wrong. It changes nothing.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"code-browser/lib/api"
	"code-browser/lib/build"
	"code-browser/lib/command"
	"code-browser/lib/launch"
	"code-browser/lib/profile"
	"code-browser/lib/settings"
	"code-browser/lib/subprocess"
)

// A Status is how a check came out.
type Status string

// The outcomes of a check.
const (
	OK      Status = "ok"
	Warning Status = "warning" // cb works, less well
	Problem Status = "problem" // cb, or a part of it, does not work
)

// A Finding is the outcome of one check. All but the OK ones have a remedy.
type Finding struct {
	Check  string `json:"check"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// probeTime bounds each program that a check runs.
const probeTime = 5 * time.Second

// The oldest git that cb-git can use.
const gitMajor, gitMinor = 2, 36

// reinstall mends any program of cb's that is missing or does not match.
const reinstall = "install cb again, from its package, its archive or with make install"

// Examine runs every check.
func Examine(ctx context.Context, p profile.Profile) []Finding {
	findings := []Finding{judgeGit(probe(ctx, "git", "--version"))}
	for _, name := range append(api.Services(), "view", "mcp", "parse", "server") {
		findings = append(findings, checkSibling(ctx, "cb-"+name, true))
	}
	for _, name := range []string{"cb-agent", "cb-sshd"} { // built for Linux, wherever cb runs
		findings = append(findings, checkSibling(ctx, name, runtime.GOOS == "linux"))
	}
	return slices.Concat(findings,
		[]Finding{checkDir("data", p.Data), checkDir("cache", p.Cache), checkDir("logs", p.Logs), checkSockets(p)},
		judgeSettings(p.Config),
		checkSandboxes(ctx, p),
		checkHelpers(),
		judgeSupervisor(launch.Status(ctx, p)),
		checkTerminal(ctx))
}

// probe returns what a program prints. It runs outside any repository.
func probe(ctx context.Context, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, probeTime)
	defer cancel()
	out, err := subprocess.Output(exec.CommandContext(ctx, program, args...))
	return strings.TrimSpace(string(out)), err
}

func judgeGit(version string, err error) Finding {
	remedy := fmt.Sprintf("install git %d.%d or later and put it on PATH", gitMajor, gitMinor)
	if err != nil {
		return Finding{"git", Problem, err.Error(), remedy}
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil {
		return Finding{"git", Problem, fmt.Sprintf("git --version printed %.40q", version), remedy}
	}
	if major < gitMajor || major == gitMajor && minor < gitMinor {
		return Finding{"git", Problem, version + " is too old", remedy}
	}
	return Finding{"git", OK, version, ""}
}

func checkSibling(ctx context.Context, name string, runsHere bool) Finding {
	path, err := build.Sibling(name)
	if err != nil {
		return Finding{name, Problem, "not found beside cb", reinstall}
	} else if !runsHere {
		return Finding{name, OK, path, ""}
	}
	version, err := probe(ctx, path, "--version")
	switch {
	case err != nil:
		return Finding{name, Problem, fmt.Sprintf("%s does not run: %v", path, err), reinstall}
	case !strings.HasSuffix(version, "(build "+build.ID+")"):
		return Finding{name, Problem, fmt.Sprintf("%s is %.80q, but cb is build %s", path, version, build.ID), reinstall}
	}
	return Finding{name, OK, path, ""}
}

// checkDir judges a directory that may not exist yet by the nearest one that does.
func checkDir(check, dir string) Finding {
	const remedy = "mend its permissions, or set CB_HOME to a directory that you can write"
	nearest := dir
	info, err := os.Stat(nearest)
	for errors.Is(err, fs.ErrNotExist) && nearest != "/" {
		nearest = filepath.Dir(nearest)
		info, err = os.Stat(nearest)
	}
	switch {
	case err != nil:
		return Finding{check, Problem, err.Error(), remedy}
	case !info.IsDir():
		return Finding{check, Problem, nearest + " is not a directory", "move it away"}
	case unix.Access(nearest, unix.W_OK|unix.X_OK) != nil:
		return Finding{check, Problem, nearest + " cannot be written", remedy}
	}
	return Finding{check, OK, dir, ""}
}

func checkSockets(p profile.Profile) Finding {
	finding := checkDir("sockets", p.Run)
	if err := p.CheckRun(); finding.Status == OK && err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Finding{"sockets", Problem, p.Run + " is not a directory for you alone", "remove it"}
	}
	return finding
}

// judgeSettings names each line of the user's file that has no effect.
func judgeSettings(path string) (findings []Finding) {
	layers, status := settings.Layers{Commands: command.Bindable(), User: settings.Read(path)}, Warning
	if layers.User.Err() != nil {
		status = Problem
	}
	for _, problem := range layers.Resolve().Problems {
		cause, remedy, _ := strings.Cut(problem.Error(), "; ")
		findings = append(findings, Finding{"settings", status, cause, cmp.Or(remedy, "edit that file")})
	}
	if findings == nil {
		return []Finding{{"settings", OK, path, ""}}
	}
	return findings
}

// checkHelpers looks for the programs that only one feature needs, so that to lack one is no fault.
func checkHelpers() (findings []Finding) {
	for _, helper := range []struct{ name, without string }{
		{"gh", "pull requests need a token; install it and run gh auth login, or set GH_TOKEN"},
		{"ssh", "dev boxes and ssh remotes need it; install OpenSSH's client"},
	} {
		detail, err := exec.LookPath(helper.name)
		if err != nil {
			detail = "not installed: " + helper.without
		}
		findings = append(findings, Finding{helper.name, OK, detail, ""})
	}
	return findings
}

func judgeSupervisor(running *api.SupervisorStatus, err error) []Finding {
	const check = "supervisor"
	switch {
	case err != nil:
		cause, remedy, found := strings.Cut(err.Error(), "; ")
		if !found {
			remedy = "run cb stop"
		}
		return []Finding{{check, Problem, cause, remedy}}
	case running == nil:
		return []Finding{{check, OK, "not running; it starts with the first window", ""}}
	}
	findings := []Finding{{check, OK, fmt.Sprintf("running as pid %d", running.PID), ""}}
	if running.Build != build.ID {
		detail := fmt.Sprintf("running build %s, but cb is build %s", running.Build, build.ID)
		findings[0] = Finding{check, Warning, detail, "close its windows, or run cb stop"}
	}
	for _, s := range running.Services {
		check, remedy := s.Name+" service", "see "+string(s.Log)
		if s.State == api.ServiceFailed {
			findings = append(findings, Finding{check, Problem, "keeps failing", remedy})
		} else if s.Restarts > 0 {
			findings = append(findings, Finding{check, Warning, fmt.Sprintf("restarts: %d", s.Restarts), remedy})
		}
	}
	return findings
}
