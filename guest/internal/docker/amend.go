//go:build linux

package docker

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// bundles are where distributions keep the authorities that they trust.
var bundles = []string{"etc/ssl/certs/ca-certificates.crt", "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "var/lib/ca-certificates/ca-bundle.pem"}

// An object keeps the fields that nothing here knows of.
type object map[string]json.RawMessage

// edit changes one field, which may be missing.
func edit[T any](o object, key string, change func(*T) error) (err error) {
	var value T
	if raw, ok := o[key]; ok {
		if err := json.Unmarshal(raw, &value); err != nil {
			return err
		}
	}
	if err := change(&value); err != nil {
		return err
	}
	o[key], err = json.Marshal(value)
	return err
}

func editFile(path string, change func(object) error) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var o object
	if err := json.Unmarshal(text, &o); err != nil {
		return err
	}
	if err := change(o); err != nil {
		return err
	}
	if text, err = json.Marshal(o); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o600)
}

// Amend gives the proxy and the authorities to whatever runc is about to start with these arguments. Done here, that
// reaches containers, docker exec and the steps of a build alike, and changes no image, cache key or Dockerfile.
func Amend(args []string) error {
	var shared []string
	if text, err := os.ReadFile(sharedFile); err == nil {
		if err := json.Unmarshal(text, &shared); err != nil {
			return err
		}
	}
	names := neighbours()
	amendProcess := func(process object) error {
		return edit(process, "env", func(env *[]string) error {
			*env = environment(*env, shared, names)
			return nil
		})
	}
	if file := flagOf(args, "--process"); file != "" {
		return editFile(file, amendProcess)
	}
	// containerd creates a container and then starts it. BuildKit runs one.
	return amendBundle(flagOf(args, "--bundle"), slices.Contains(args, "run"), amendProcess)
}

func flagOf(args []string, name string) string {
	if i := slices.Index(args, name); i >= 0 && i+1 < len(args) {
		return args[i+1]
	}
	return ""
}

// neighbours returns the names by which containers know each other.
func neighbours() (names []string) {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	all, _ := client(socket).list(ctx) // the daemon does not answer while it restarts containers of its own accord
	for _, c := range all {
		names = append(names, c.service())
		for _, name := range c.Names {
			names = append(names, strings.TrimPrefix(name, "/"))
		}
	}
	return names
}

func amendBundle(dir string, building bool, amendProcess func(object) error) error {
	return editFile(filepath.Join(dir, "config.json"), func(spec object) error {
		var root struct{ Path string }
		if err := json.Unmarshal(spec["root"], &root); err != nil {
			return err
		}
		if !filepath.IsAbs(root.Path) {
			root.Path = filepath.Join(dir, root.Path)
		}
		files, err := os.OpenRoot(root.Path)
		if err != nil {
			return err
		}
		defer files.Close()
		if !building {
			roots, _ := os.ReadFile(kitSource + kitRoots)
			trust(files, roots)
		}
		return errors.Join(
			edit(spec, "process", func(process *object) error { return amendProcess(*process) }),
			edit(spec, "mounts", func(mounts *[]json.RawMessage) error {
				*mounts = append(*mounts, bindMount(kitSource, kit, "ro"))
				// sudo apt-get would lose the proxy. Scripts chmod all that is in the folder, so this is not read-only.
				if info, err := files.Stat("etc/sudoers.d"); err == nil && info.IsDir() {
					*mounts = append(*mounts, bindMount(sudoers, "/etc/sudoers.d/cb-proxy", "rw"))
				}
				return nil
			}))
	})
}

func bindMount(source, target, access string) json.RawMessage {
	return json.RawMessage(`{"type":"bind","source":"` + source + `","destination":"` + target + `","options":["bind","` + access + `"]}`)
}

// trust adds the sandbox's authorities to a container's own, for the programs that read no variable. A mount over the
// file would break update-ca-certificates. A container without them still starts.
func trust(files *os.Root, roots []byte) {
	for _, bundle := range bundles {
		if info, err := files.Stat(bundle); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if own, err := files.ReadFile(bundle); err == nil && !bytes.Contains(own, roots) {
			_ = files.WriteFile(bundle, slices.Concat(own, []byte("\n"), roots), 0o644)
		}
	}
}
