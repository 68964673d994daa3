//go:build linux && !qemu && !remote

package sandbox

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

const provider = "namespace"

func TestNothingInANamespaceIsRoot(t *testing.T) {
	w := newWorld(t)
	b := w.open()
	w.contains("the filter", b.sh("grep Seccomp: /proc/self/status"), "2")
	w.contains("a nested namespace", b.sh("unshare --user true"), "Operation not permitted")

	b.background(script("echo; exec cat"))
	// The next agent is root for a moment, while it binds folders.
	harness.Eventually(t, "the pool to be warm", func() bool {
		providers, _, _ := api.VMProviders.Collect(t.Context(), w.client, api.VMProvidersParams{})
		return slices.ContainsFunc(providers, func(p api.SandboxProvider) bool { return p.Warm })
	})
	processes := descendants(strconv.Itoa(w.home.Service(api.ServiceVM).PID))
	for _, pid := range processes {
		if status, _ := os.ReadFile("/proc/" + pid + "/status"); regexp.MustCompile(`(?m)^(Uid|Gid|Groups):.*\s0\s`).Match(status) {
			t.Errorf("a process of the sandbox is root on the host:\n%s", status)
		}
	}
	if len(processes) < 5 {
		t.Errorf("two agents, their keepers and a command are more than %v", processes)
	}
}

func TestShortCommandsCountAgainstTheDisk(t *testing.T) {
	w := newWorld(t, "disk_gib = 1")
	b := w.open()
	b.sh("fallocate -l 700M a")
	_, _ = b.exec(t.Context(), script("fallocate -l 700M b"), wire.Streams{})
	harness.Eventually(t, "the sandbox to be stopped", func() bool {
		_, err := b.exec(t.Context(), script("true"), wire.Streams{})
		return strings.Contains(fmt.Sprint(err), "sandbox.disk_gib")
	})
}

func TestAnAutomaticStartAsksOnceForEachLocation(t *testing.T) {
	w := newWorld(t)
	window := w.window()
	params := window.params("HEAD")
	params.Automatic = true
	questions, _, err := api.VMQuestions.Collect(t.Context(), w.client, params)
	if err != nil || len(questions) != 1 || questions[0].Kind != api.QuestionSharedKernel {
		t.Fatalf("got %v, %v", questions, err)
	}
	open := func() error { _, err := api.VMOpen.Call(t.Context(), w.client, params); return err }
	answer := func(yes bool) {
		_, err := api.VMAnswer.Call(t.Context(), w.client, api.VMAnswerParams{Token: window.token, Repo: params.Repo, Question: questions[0], Yes: yes})
		w.must(err)
	}
	w.refused("unanswered", open(), wire.Denied, "yet to answer")
	answer(false)
	w.refused("after a no", open(), wire.Denied, "by hand")
	answer(true)
	w.configure("auto_start = false")
	w.refused("with the setting off", open(), wire.Denied, "auto_start")
	w.configure()
	w.must(open())

	w.repo.Git("clone", "--quiet", ".", "../fork")
	params.Repo += "/../fork"
	w.refused("a clone with the same history", open(), wire.Denied, "yet to answer")
}

func TestASettingDemandsAVM(t *testing.T) {
	w := newWorld(t)
	for _, line := range []string{"require_vm = true", "this does not parse"} {
		w.configure(line)
		if r := w.report("--provider", "namespace", "true"); r.Status != "not-run" || !strings.Contains(r.Reason, "require_vm") {
			t.Errorf("%s: got %+v", line, r)
		}
	}
}

func TestTheUsersOwnToolchains(t *testing.T) {
	w := newWorld(t)
	w.write(w.home.Dir+"/zig/bin/zig", "#!/bin/sh\necho zig\n")
	w.configure(fmt.Sprintf("toolchains = [%q]", w.home.Dir+"/zig"))
	w.equal("a listed folder", w.report("zig").Stdout, "zig\n")
	w.configure(fmt.Sprintf("toolchains = [%q]", w.home.Dir))
	w.contains("the home", w.report("true").Reason, "holds your home")
}

func TestADevcontainerNeedsAVM(t *testing.T) {
	w := newWorld(t)
	w.contains("with none", w.report("--in", "devcontainer", "true").Reason, "the tree has no .devcontainer")
	w.repo.Write(".devcontainer/devcontainer.json", `{"image": "debian", "initializeCommand": "touch initialized"}`).Commit("Add one")
	result := w.cb("run", "ls")
	w.equal("the tree", result.Stdout, "dir\nprobe\n")
	w.contains("the note", result.Stderr, "devcontainers need a VM")
	if r := w.report("--in", "devcontainer", "true"); r.Status != "not-run" || r.code != 125 || !strings.Contains(r.Reason, "need a VM") {
		t.Errorf("asked for by name: %+v", r)
	}
	w.equal("with the flag", w.cb("run", "--in", "sandbox", "true").Stderr, "")
	w.contains("no image", w.cb("run", "--in", "image", "true").Stderr, "needs --image")
}

func TestAnImageNeedsAVM(t *testing.T) {
	w := newWorld(t)
	result := w.cb("run", "--image", "registry.example/node:22", "ls")
	w.equal("the tree", result.Stdout, "dir\nprobe\n")
	w.contains("the note", result.Stderr, "registry.example/node:22 cannot start: containers need a VM")
	w.equal("with none named", w.cb("run", "sh", "-c", "node --version >/dev/null 2>&1").Stderr, "")
}

func TestSettingsSayWhetherADevcontainerIsWanted(t *testing.T) {
	w := newWorld(t, "run_in = 'sandbox'")
	w.repo.Write(".devcontainer.json", `{"image": "debian"}`).Commit("Add one")
	w.equal("with run_in = sandbox", w.cb("run", "true").Stderr, "")
	w.configure("run_in = 'devcontainer'")
	w.contains("with run_in = devcontainer", w.report("true").Reason, "devcontainers need a VM")
	w.configure("devcontainer = false")
	w.equal("with none wanted", w.cb("run", "true").Stderr, "")
	w.contains("asked for all the same", w.report("--in", "devcontainer", "true").Reason, "sandbox.devcontainer is off")
}
