package toolbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/api"
)

func TestAptsSourcesNameDebiansMirrors(t *testing.T) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "sources.list.d"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"sources.list": "deb [arch=amd64] https://me:secret@a.example/pub/debian/ bookworm main\r\n# deb http://off.example/debian sid main\n" +
			"deb http://u.example/ubuntu noble main\ndeb http://v.example/debian-ports sid main\n",
		"sources.list.d/debian.sources": "Types: deb\nURIs: http://b.example/debian-security https://a.example/pub/debian\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got := debianMirrors(dir); !slices.Equal(got, []string{"http://b.example/debian-security", "https://a.example/pub/debian"}) {
		t.Errorf("got %q", got)
	}
}

func TestDebiansPinsAreOfTheVersionThatIsPromised(t *testing.T) {
	if n := strings.Count(debianPins, "/rust-web-analyzer_"+RustAnalyzer.Version); n != 2 {
		t.Errorf("%d architectures have %s", n, RustAnalyzer)
	}
}

func TestWhichToolchainsCanBeHad(t *testing.T) {
	for _, test := range []struct {
		ecosystem    api.Ecosystem
		series, want string
	}{
		{api.EcosystemNode, "22", "node-22 conda"},
		{api.EcosystemNode, "16", "the tools need 18 or later"},
		{api.EcosystemNode, "stable", "the tools need 18 or later"},
		{api.EcosystemRust, "1.100", "rust-1.100 rustup conda"},
		{api.EcosystemRust, "1.70", "the tools need 1.85 or later"},
		{api.EcosystemRust, "", "rust-1.96 rustup conda"},
		{api.EcosystemRust, "stable", "rust-1.96 rustup conda"},
		{api.EcosystemRust, "nightly-2026-01-01", "rust-nightly-2026-01-01 rustup"},
	} {
		tool, err := Toolchain(test.ecosystem, test.series)
		got := tool.folder()
		for _, w := range tool.ways {
			got += " " + w.manager
		}
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s %s: got %s", test.ecosystem, test.series, got)
		}
	}
}
