package gitdir

import (
	"maps"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
)

var configs = []string{
	"",
	"[core]\n\tbare = true\n",
	"\uFEFF[Core]\r\n\tBare\r\n\tbare = false ; later wins\r\n",
	"[core] bare=true # on the same line\n[core]editor=",
	"# comment\n; comment\n[remote \"Or\\\"ig.in\"]\nurl = \" a # b \" c  d \n",
	"[branch.Old]\nmerge = one \\\n[two]\n",
	"[alias]\nx = \"!f() { \\\n[extensions]\\n\\t\\\\ }\"\n",
}

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	r := gittest.Init(t)
	for _, content := range configs {
		want := map[string]string{}
		for setting := range strings.SplitSeq(r.Pipe(content, "config", "--file=-", "--list", "-z"), "\x00") {
			if name, value, found := strings.Cut(setting, "\n"); found {
				want[name] = value
			} else if name != "" {
				want[name] = "true"
			}
		}
		config, err := parseConfig(content)
		got := map[string]string{}
		for k, value := range config {
			got[strings.TrimSuffix(k.section+"."+k.subsection, ".")+"."+k.name] = value
		}
		if err != nil || !maps.Equal(got, want) {
			t.Errorf("%q: got %q, %v; want %q", content, got, err, want)
		}
	}
	for _, content := range []string{"[core", "[]", "[a \"b]\n", "[a]\nb c", "[a]\nb = \"c\n", "[a]\nb = \\q", "[a]\n= b"} {
		_, gitErr := r.Try(content, "config", "--file=-", "--list")
		if _, err := parseConfig(content); err == nil || gitErr == nil {
			t.Errorf("%q: got %v and git %v; want two errors", content, err, gitErr)
		}
	}
}

func FuzzConfig(f *testing.F) {
	for _, content := range configs {
		f.Add(content)
	}
	f.Add("[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat=sha256\nrefstorage=reftable\n")
	f.Fuzz(func(t *testing.T, content string) {
		config, _ := parseConfig(content)
		// The format is written into a config that git does read.
		if f, _ := formatOf(config); f.Objects != "sha1" && f.Objects != "sha256" || f.Refs != "files" && f.Refs != "reftable" {
			t.Errorf("the format is %q", f)
		}
	})
}
