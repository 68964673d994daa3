//go:build indexers && linux

package e2e

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"code-browser/e2e/harness"
)

// Each registry lists packages at one host and, but for Go's, serves them from another, which no setting names. The
// proxy can know that one only from watching a trusted install.
func registries(t *testing.T, stock string) http.Handler {
	mux := http.NewServeMux()
	serve := func(pattern, content string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, content)
		})
	}
	stocked := func(pattern string) (name, content string) {
		found, _ := filepath.Glob(filepath.Join(stock, pattern))
		if len(found) != 1 {
			t.Fatalf("%s has no %s; run this through make test-full", stock, pattern)
		}
		return filepath.Base(found[0]), contentOf(found[0])
	}

	for module, version := range map[string]string{"deps.example/greet": "v1.0.0", "golang.org/x/sync": "v0.10.0"} {
		base, mod := "go.example/"+module+"/@v/"+version, "module "+module+"\n"
		serve(base+".info", `{"Version":"`+version+`"}`)
		serve(base+".mod", mod)
		serve(base+".zip", zipped(module+"@"+version+"/", "go.mod", mod,
			"greet.go", "package greet\n\n// Hello greets.\nfunc Hello(name string) string { return name }\n"))
	}

	npm := func(name, version, bin, tarball string) {
		serve("npm.example/"+name, fmt.Sprintf(`{"name":%[1]q,"dist-tags":{"latest":%[2]q},"versions":{%[2]q:
			{"name":%[1]q,"version":%[2]q,"bin":{%[3]s},"dist":{"tarball":"http://npm-files.example/%[1]s.tgz"}}}}`, name, version, bin))
		serve("npm-files.example/"+name+".tgz", tarball)
	}
	for name, version := range map[string]string{"greet": "1.0.0", "ms": "2.1.3"} {
		npm(name, version, "", tarred("package/", "package.json", fmt.Sprintf(`{"name":%q,"version":%q}`, name, version),
			"index.d.ts", "/** Hello greets. */\nexport function hello(name: string): string;\n"))
	}
	_, server := stocked("typescript-language-server-*")
	npm("typescript-language-server", "5.3.0", `"typescript-language-server":"lib/cli.mjs"`, server)
	_, typescript := stocked("typescript-5*")
	npm("typescript", "5.9.3", "", typescript)

	wheel := func(name, file, content string) {
		serve("pypi.example/"+name+"/", `<!DOCTYPE html><a href="http://pypi-files.example/`+file+`">`+file+`</a>`)
		serve("pypi-files.example/"+file, content)
	}
	for name, version := range map[string]string{"greet": "1.0", "six": "1.16.0"} {
		info := name + "-" + version + ".dist-info/"
		wheel(name, name+"-"+version+"-py3-none-any.whl", zipped("",
			"greet.py", "def hello(name):\n    \"\"\"Hello greets.\"\"\"\n    return name\n",
			info+"METADATA", "Metadata-Version: 2.1\nName: "+name+"\nVersion: "+version+"\n",
			info+"WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", info+"RECORD", "greet.py,,\n"))
	}
	file, uv := stocked("uv-*")
	wheel("uv", file, uv)

	serve("cargo.example/config.json", `{"dl":"http://cargo-files.example/{crate}"}`)
	for _, name := range []string{"greet", "itoa"} {
		crate := tarred(name+"-1.0.0/", "Cargo.toml", "[package]\nname = \""+name+"\"\nversion = \"1.0.0\"\n",
			"src/lib.rs", "/// Hello greets.\npub fn hello(name: &str) -> &str { name }\n")
		serve("cargo.example/"+name[:2]+"/"+name[2:4]+"/"+name,
			fmt.Sprintf(`{"name":%q,"vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, name, sha256.Sum256([]byte(crate))))
		serve("cargo-files.example/"+name, crate)
	}
	return mux
}

// zipped and tarred take names and contents in turn. Writing to memory cannot fail.
func zipped(prefix string, files ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(files); i += 2 {
		w, _ := archive.Create(prefix + files[i])
		fmt.Fprint(w, files[i+1])
	}
	archive.Close()
	return out.String()
}

func tarred(prefix string, files ...string) string {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	archive := tar.NewWriter(packed)
	for i := 0; i < len(files); i += 2 {
		_ = archive.WriteHeader(&tar.Header{Name: prefix + files[i], Size: int64(len(files[i+1])), Mode: 0o644})
		fmt.Fprint(archive, files[i+1])
	}
	archive.Close()
	packed.Close()
	return out.String()
}

// homeWithRegistries returns a user whose whole internet is those registries: the parent proxy leads every tunnel there.
// No host is allowed by name.
func homeWithRegistries(t *testing.T) *harness.Home {
	tools := os.Getenv("CB_INDEXERS")
	home := harness.NewHome(t)
	putFile(t, filepath.Join(home.Dir, "config.toml"), "sandbox.provider = 'namespace'\n"+onlyInternet(t, registries(t, filepath.Join(tools, "stock"))))
	putFile(t, filepath.Join(home.Dir, ".npmrc"), "registry=http://npm.example/\n")
	cargoHome := harness.TempDir(t)
	putFile(t, filepath.Join(cargoHome, "config.toml"), "source.crates-io.replace-with = 'm'\nsource.m.registry = 'sparse+http://cargo.example/'\n")
	return home.With("PATH="+home.Bin+":"+filepath.Join(tools, "bin")+":"+os.Getenv("PATH"), "CARGO_HOME="+cargoHome,
		"GOPROXY=http://go.example", "GOSUMDB=off", "PIP_INDEX_URL=http://pypi.example/", "PIP_TRUSTED_HOST=pypi.example pypi-files.example")
}
