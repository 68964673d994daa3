//go:build clients

package e2e

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"code-browser/e2e/harness"
)

func TestEgressCarriesCurl(t *testing.T) {
	t.Parallel()
	home, plain, unlisted := harness.NewHome(t), helloServer(t), helloServer(t)
	secure, certificate := tlsSite(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "secure") }))
	p := startEgress(t, home, "--allow-private", plain, "--allow-private", secure)
	box := p.through(home, certificate)
	wantText(t, box.Output("curl", "-sS", "http://"+plain, "https://"+secure), "hellosecure")
	wantText(t, box.Output("curl", "-sS", "http://"+unlisted), "--allow "+unlisted)
	wantText(t, box.Run("curl", "-sS", "https://"+unlisted).Stderr, "403")
}

// privateRegistry serves those who have the token, and returns a home that reaches it without one. Its clients must
// accept the proxy's certificates, which Python checks strictly from 3.13.
func privateRegistry(t *testing.T, handler http.HandlerFunc) (box *harness.Home, url string) {
	home := harness.NewHome(t)
	registry, certificate := tlsSite(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+forgeToken {
			http.Error(w, "who are you?", http.StatusForbidden)
			return
		}
		handler(w, r)
	}))
	putFile(t, filepath.Join(home.Dir, "config.toml"), fmt.Sprintf(`[egress]
allow_private = [%[1]q]
credentials.registry = { host = %[1]q, paths = ["/"], scheme = "Bearer", file = %[2]q }
`, registry, putFile(t, filepath.Join(home.Dir, "token"), forgeToken+"\n")))
	p := startEgress(t, home.With("SSL_CERT_FILE="+certificate))
	return p.through(home, putFile(t, filepath.Join(home.Dir, "ca.pem"), home.Output("cb-egress", "ca"))), "https://" + registry
}

func TestEgressCarriesNpm(t *testing.T) {
	t.Parallel()
	source := harness.NewHome(t)
	if err := os.Mkdir(filepath.Join(source.Dir, "package"), 0o755); err != nil {
		t.Fatal(err)
	}
	putFile(t, filepath.Join(source.Dir, "package", "package.json"), `{"name":"sample","version":"1.0.0"}`)
	tarball := source.Output("tar", "-czf", "-", "package")
	box, url := privateRegistry(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".tgz") {
			fmt.Fprint(w, tarball)
			return
		}
		fmt.Fprintf(w, `{"name":"sample","dist-tags":{"latest":"1.0.0"},
			"versions":{"1.0.0":{"name":"sample","version":"1.0.0","dist":{"tarball":"https://%s/sample.tgz"}}}}`, r.Host)
	})
	box.Output("npm", "install", "--prefix", ".", "--registry", url, "--no-audit", "--no-update-notifier", "--fetch-retries=0", "sample")
	wantText(t, contentOf(filepath.Join(box.Dir, "node_modules", "sample", "package.json")), "1.0.0")
}

func TestEgressCarriesPip(t *testing.T) {
	t.Parallel()
	box, url := privateRegistry(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, ".whl") {
			fmt.Fprint(w, `<!DOCTYPE html><a href="/sample-1.0-py3-none-any.whl">sample</a>`)
			return
		}
		writeZip(t, w, map[string]string{
			"sample.py":                     "answer = 42\n",
			"sample-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n",
			"sample-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			"sample-1.0.dist-info/RECORD":   "",
		})
	})
	box.With("PIP_CONFIG_FILE="+os.DevNull).
		Output("python3", "-m", "pip", "install", "--target", "site", "--index-url", url, "--disable-pip-version-check", "--retries=0", "sample")
	wantText(t, contentOf(filepath.Join(box.Dir, "site", "sample.py")), "42")
}

func TestEgressDiscoversWhatRealManagersAreSetToUse(t *testing.T) {
	t.Parallel()
	home := harness.NewHome(t)
	if err := os.Mkdir(filepath.Join(home.Dir, ".cargo"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		".gemrc":   ":sources:\n- https://gems.test/\n",
		".npmrc":   "registry=https://js.test/\n",
		"pip.conf": "[global]\nindex-url = https://py.test/simple\n",
		".cargo/config.toml": "http.proxy = 'http://planted.test'\nsource.crates-io.replace-with = 'mirror'\n" +
			"source.mirror.registry = 'sparse+https://crates.test/'\nregistries.corp.index = 'https://corp.test:8443/index'\n",
	} {
		putFile(t, filepath.Join(home.Dir, name), content)
	}
	repo := harness.NewRepo(t).Write("package.json", "{}").Write(".npmrc", "registry=https://planted.test/\n").
		Write(".cargo/config.toml", "registries.own.index = 'https://planted.test/'\n")
	// rustup finds its toolchains through the real home.
	found := home.With("GOPROXY=https://go.test", "PIP_CONFIG_FILE="+filepath.Join(home.Dir, "pip.conf"), "CARGO_REGISTRIES_ENV_INDEX=https://env.test/",
		"RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(os.Getenv("HOME"), ".rustup"))).
		Output("sh", "-c", `cd "$0" && cb-egress presets`, repo.Dir)
	for rule, manager := range map[string]string{
		"gems.test": "gem", "js.test": "npm", "py.test": "pip3", "go.test": "go", "crates.test": "cargo", "corp.test:8443": "cargo", "env.test": "cargo",
	} {
		wantText(t, found, fmt.Sprintf(`"rule":%q,"manager":%q`, rule, manager))
	}
	if strings.Contains(found, "planted") {
		t.Error("a proxy or a repository's registry was taken for the user's")
	}
}
