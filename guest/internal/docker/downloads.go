//go:build linux

package docker

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"code-browser/guest/internal/rootfs"
	"code-browser/lib/agent"
	"code-browser/lib/api"
)

// keepDownloads returns the arguments of devcontainer up that move its hooks' caches to a folder of the sandbox's home,
// since the container's own home is never reused. Only caches that nothing refers to afterwards can be moved.
func keepDownloads() ([]string, error) {
	const source, target = api.SandboxHome + "/" + agent.HookDownloads, "/var/cache/cb"
	// The container's user is not known yet, and pip as root uses only a folder of root's.
	if err := makeShared(rootfs.Sandbox+source, 0); err != nil {
		return nil, fmt.Errorf("cannot make %s: %w", source, err)
	}
	handOver(rootfs.Sandbox+api.SandboxHome, agent.HookDownloads+"/npm", agent.HookDownloads+"/uv")
	return []string{
		"--mount", "type=bind,source=" + source + ",target=" + target,
		"--remote-env", "npm_config_cache=" + target + "/npm",
		"--remote-env", "PIP_CACHE_DIR=" + target + "/pip",
		"--remote-env", "UV_CACHE_DIR=" + target + "/uv", "--remote-env", "UV_LINK_MODE=copy",
	}, nil
}

// makeShared leaves a folder in which anyone can write. A command may have put something else there, which is replaced
// and never followed.
func makeShared(path string, owner int) error {
	// Unlinking spares a folder, and opening says what went wrong.
	_, _ = unix.Unlink(path), unix.Mkdir(path, 0o700)
	dir, err := os.OpenFile(path, unix.O_DIRECTORY|unix.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	return cmp.Or(dir.Chown(owner, -1), dir.Chmod(fs.ModeSticky|fs.ModePerm))
}

// handOver gives the commands' user what root left in some caches. An earlier commit's devcontainer may have run as
// root where this one does not, and npm and uv fail on a cache that they cannot write. Root can go on using it.
func handOver(home string, caches ...string) {
	root, err := os.OpenRoot(home)
	if err != nil {
		return
	}
	defer root.Close()
	for _, cache := range caches {
		// A hook that minds what was missed says so itself.
		_ = fs.WalkDir(root.FS(), cache, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			info, err := entry.Info()
			if err != nil || info.Sys().(*syscall.Stat_t).Uid != 0 {
				return err
			}
			return root.Lchown(path, agent.User, agent.User)
		})
	}
}
