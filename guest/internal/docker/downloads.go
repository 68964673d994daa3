//go:build linux

package docker

import (
	"cmp"
	"io/fs"
	"os"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
	"code-browser/lib/api"
)

// keepDownloads returns the arguments of devcontainer up that move its hooks' caches to a folder of the sandbox's home,
// since the container's own home is never reused. Only caches that nothing refers to afterwards can be moved.
func keepDownloads() ([]string, error) {
	const source, target = api.SandboxHome + "/" + agent.HookDownloads, "/var/cache/cb"
	// The container's user is not known yet, and pip as root uses only a folder of root's.
	const dir = rootfs.Sandbox + source
	return []string{
		"--mount", "type=bind,source=" + source + ",target=" + target,
		"--remote-env", "npm_config_cache=" + target + "/npm",
		"--remote-env", "PIP_CACHE_DIR=" + target + "/pip",
		"--remote-env", "UV_CACHE_DIR=" + target + "/uv", "--remote-env", "UV_LINK_MODE=copy",
	}, cmp.Or(os.MkdirAll(dir, 0o755), os.Lchown(dir, 0, 0), os.Chmod(dir, fs.ModeSticky|fs.ModePerm))
}
