//go:build linux

package docker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"code-browser/lib/agent"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// A container is one that commands can run in.
type container struct {
	id string
	setting
	// grafts are the sandbox's folders that a command there sees too.
	grafts []string
	// attachment is set if it has a postAttachCommand.
	attachment *attachment
}

// A setting is what a command starts with.
type setting struct {
	UID, GID int
	Groups   []int
	Dir      string
	Env      []string
}

// Describe prints the setting of this process.
func Describe() error {
	groups, noGroups := os.Getgroups()
	dir, noDir := os.Getwd()
	return errors.Join(noGroups, noDir, json.NewEncoder(os.Stdout).Encode(setting{os.Getuid(), os.Getgid(), groups, dir, os.Environ()}))
}

// A job is one call of Up.
type job struct {
	*Engine
	agent.UpParams
	log *log
}

// Up starts a container. Its failure is a result, and the log says more.
func (e *Engine) Up(ctx context.Context, params agent.UpParams, to io.Writer) agent.Container {
	c, ports, err := job{e, params, &log{to: to}}.up(ctx)
	if err != nil {
		return agent.Container{Failure: err.Error()}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.containers[params.Container] = c
	return agent.Container{Dir: c.Dir, Ports: ports}
}

func (j job) up(ctx context.Context) (c container, ports []api.ForwardPort, err error) {
	if j.Engine == nil {
		return c, nil, errors.New("containers need a VM")
	}
	if !j.current().running() {
		fmt.Fprintln(j.log, "Starting Docker")
	}
	if err = j.start(); err == nil {
		err = j.share(j.Shared)
	}
	if err != nil {
		return c, nil, err
	}
	if j.Container == agent.Devcontainer {
		return j.devcontainer(ctx)
	}
	c, err = j.image(ctx)
	return c, nil, err
}

// run returns the last line of a command's output, even if that fails.
func (j job) run(ctx context.Context, argv ...string) ([]byte, error) {
	var out lastLine
	exit, err := j.host.Run(ctx, agent.Command{Argv: argv, Dir: api.SandboxHome, Env: j.Env},
		wire.Streams{Stdin: strings.NewReader(""), Stdout: &out, Stderr: j.log})
	switch {
	case err != nil:
	case exit.NotRun != "":
		err = errors.New(exit.NotRun)
	case exit.Code != 0:
		err = fmt.Errorf("%s %s exited with %d", argv[0], argv[1], exit.Code)
	}
	return bytes.TrimSpace(out), err
}

// image starts a container that is as like the sandbox as its image allows.
func (j job) image(ctx context.Context) (container, error) {
	fmt.Fprintln(j.log, "Starting a container of", j.Container)
	// Pulling apart from running tells their failures apart.
	if j.api.do(ctx, "GET", "/images/"+j.Container+"/json") != nil {
		if err := j.pull(ctx); err != nil {
			return container{}, err
		}
	}
	id, err := j.run(ctx, "docker", "run", "--detach", "--network", "host", "--no-healthcheck", "--user", fmt.Sprint(agent.User, ":", agent.User),
		"--env", "HOME="+api.SandboxHome, "--env", "USER=cb", "--env", "LOGNAME=cb", "--env", "LANG=C.UTF-8",
		"--entrypoint", kit+kitAgent, "--", j.Container, ModeIdle)
	if err != nil {
		return container{}, errors.New(cmp.Or(j.log.complaint, err.Error()))
	}
	proc, err := j.proc(ctx, string(id))
	if err != nil {
		return container{}, err
	}
	env, err := os.ReadFile(proc + "/environ")
	return container{
		id:      string(id),
		setting: setting{UID: agent.User, GID: agent.User, Dir: api.SandboxWorkspace, Env: strings.Split(strings.TrimSuffix(string(env), "\x00"), "\x00")},
		grafts:  []string{api.SandboxWorkspace, api.SandboxHome, api.SandboxTools, "/tmp", "/var/tmp"},
	}, err
}

var errStopped = errors.New("the container has stopped")

// proc returns the agent's path to the folder in /proc of a container's first process.
func (e *Engine) proc(ctx context.Context, id string) (string, error) {
	d := e.current()
	if !d.running() {
		return "", errStopped
	}
	pid, err := e.api.pid(ctx, id)
	if err != nil || pid == 0 {
		return "", errors.Join(ctx.Err(), errStopped)
	}
	return fmt.Sprint(d.root(), "/proc/", pid), nil
}

func (e *Engine) container(name string) (container, bool) {
	if e == nil {
		return container{}, false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	c, ok := e.containers[name]
	return c, ok
}
