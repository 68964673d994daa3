//go:build docker && linux

package docker

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"code-browser/lib/api"
	"code-browser/lib/wire"
)

// window opens a sandbox that reuses what it can, and starts no container yet.
func (w *world) window(t *testing.T) machine {
	t.Helper()
	sandbox, err := api.VMOpen.Call(step(t), w.client, api.VMOpenParams{Token: w.token, Repo: api.Path(w.repo.Dir), Rev: "HEAD", Reuse: true})
	must(t, err)
	return machine{w, api.SandboxParams{Token: w.token, Sandbox: sandbox.ID}}
}

// scratchTemplate waits for a build to have ended, and returns how.
func (w *world) scratchTemplate(t *testing.T) api.KeptDisk {
	t.Helper()
	for ctx, tick := step(t), time.Tick(time.Second); ; <-tick {
		disks, _, err := api.VMDisks.Collect(ctx, w.client, wire.None{})
		must(t, err)
		if i := slices.IndexFunc(disks, func(d api.KeptDisk) bool { return d.Kind == api.KeptScratch }); i >= 0 && disks[i].Problem != "it is being built" {
			return disks[i]
		}
	}
}

func TestDisksThatHoldImages(t *testing.T) {
	image := registryHost + "/language:1"
	w := newWorld(t, "sandbox.scratch_template = true", fmt.Sprintf(`sandbox.images = ["go=%s", "node=%[1]s", "python=%[1]s", "rust=%[1]s"]`, image))
	w.repo.Write(".devcontainer/devcontainer.json", `{
	"build": {"dockerfile": "Dockerfile"},
	"postCreateCommand": "ls >before; test -e $npm_config_cache && echo cached >how || { fetch https://site.example/package >$npm_config_cache; echo fetched >how; }"
}`).Write(".devcontainer/Dockerfile", "FROM "+image+"\nRUN cat /proc/sys/kernel/random/uuid >/built\n").Commit("First")
	layers := func() int {
		found, _ := filepath.Glob(filepath.Join(w.home.Dir, "cache/sandbox/disks/layers/*"))
		return len(found)
	}

	t.Run("a failed build leaves nothing and is not tried again", func(t *testing.T) {
		w.window(t).stop(t)
		failed := w.scratchTemplate(t)
		contains(t, "the problem", failed.Problem, "cannot pull "+image)
		w.push(t, "language:1", nil, busybox(t), fetcher(t))
		w.window(t).stop(t)
		equal(t, "layers", layers(), 0)
		equal(t, "after another VM", w.scratchTemplate(t).Problem, failed.Problem)
		w.home.Output("cb-vm", "disks", "prune", "--all")
	})

	w.window(t).stop(t)
	equal(t, "the scratch template's problem", w.scratchTemplate(t).Problem, "")
	first := w.window(t)
	t.Run("a VM started from the scratch template", func(t *testing.T) {
		equal(t, "its images", first.sh(t, inVM, "docker image ls --format '{{.Repository}}:{{.Tag}}'"), image)
		out, _ := first.run(t, api.SandboxCommand{Argv: []string{"sh", "-c", "test -x /bin/fetch && echo runs"}, In: api.PlaceImage, Image: image})
		equal(t, "a container of it", out, "runs\n")
		_, log := first.up(t, image)
		equal(t, "its log, which would show a pull", log, "Starting a container of "+image)
	})

	t.Run("a spare VM starts Docker unasked, which still sees the workspace", func(t *testing.T) {
		result := w.cb(t, "run", "--in", "sandbox", "--", "sh", "-c",
			"until grep -q docker0 /proc/net/dev; do sleep 1; done; docker run -v /workspace:/w "+image+" ls /w/.devcontainer")
		equal(t, result.Stderr, result.Stdout, "Dockerfile\ndevcontainer.json\n")
	})

	t.Run("a container that was started by hand has its ports listed", func(t *testing.T) {
		first.sh(t, inVM, "docker run --detach "+image+" httpd -f -p 8000")
		first.awaitPort(t, 8000)
	})

	t.Run("a second window builds and downloads nothing", func(t *testing.T) {
		first.ready(t, "")
		built := first.sh(t, inDev, "cat /built")
		equal(t, "the first time", first.sh(t, inDev, "cat how; touch /in-the-container"), "fetched")
		first.stop(t)
		second := w.window(t)
		equal(t, "old containers", second.sh(t, inVM, "docker ps -aq"), "")
		second.ready(t, "")
		equal(t, "the second time", second.sh(t, inDev, "cat /built how before; ls /in-the-container 2>/dev/null"), built+"\ncached\nbefore")
		second.stop(t)
	})

	t.Run("mounts and privileges mean the VM", func(t *testing.T) {
		w.repo.Branch("greedy").Write(".devcontainer/devcontainer.json", fmt.Sprintf(`{
	"image": %q, "privileged": true,
	"initializeCommand": "mkdir ~/.ssh && echo of the VM >~/.ssh/key",
	"mounts": ["type=bind,source=${localEnv:HOME}/.ssh,target=/keys", "type=bind,source=/var/run/docker.sock,target=/docker.sock"]
}`, image)).Commit("Ask for much")
		result := w.cb(t, "run", "--in", "devcontainer", "--", "sh", "-c", "cat /keys/*; test -S /docker.sock && ls /dev/vda")
		equal(t, result.Stderr, result.Stdout, "of the VM\n/dev/vda\n")
	})

	t.Run("another commit's user can write what root downloaded", func(t *testing.T) {
		w.repo.Branch("change").Write(".devcontainer/devcontainer.json", `{
	"build": {"dockerfile": "Dockerfile"}, "remoteUser": "dev",
	"postCreateCommand": "id -un >>$npm_config_cache"
}`).Commit("Leave root")
		result := w.cb(t, "run", "--reuse", "--", "cat", "/var/cache/cb/npm")
		equal(t, result.Stderr, result.Stdout, "hello from /package\ndev\n")
	})
}
