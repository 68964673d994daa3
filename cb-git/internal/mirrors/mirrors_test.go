package mirrors

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/cb-git/internal/gittest"
	"code-browser/lib/api"
	"code-browser/lib/wire"
)

func pack(t *testing.T, from *gittest.Repo, revs string) wire.Streams {
	t.Helper()
	prefix := filepath.Join(t.TempDir(), "out")
	content, err := os.ReadFile(prefix + "-" + from.Pipe(revs, "pack-objects", "--quiet", "--revs", prefix) + ".pack")
	if err != nil {
		t.Fatal(err)
	}
	return wire.Streams{Stdin: bytes.NewReader(content)}
}

func onBranch(name, commit string) api.ReceiveParams {
	return api.ReceiveParams{MirrorParams: api.MirrorParams{Name: "dev"}, Head: api.Revision{Label: name, Commit: commit}}
}

func TestAMirrorTakesOnlyWholeHistories(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		from, cache := gittest.Init(t, "--object-format="+format), In(gittest.TempDir(t))
		var commits []string
		for _, content := range []string{"one", "two", "three", "four"} {
			commits = append(commits, from.Commit("main", content, gittest.File(content, content)))
		}
		if _, err := cache.Receive(t.Context(), onBranch("a", commits[0]), pack(t, from, commits[0]+"\n")); err != nil {
			t.Fatal(err)
		}
		next := commits[1] + "\n^" + commits[0] + "\n"
		for why, bad := range map[string]struct {
			params api.ReceiveParams
			input  wire.Streams
		}{
			"no pack":       {onBranch("a", commits[1]), wire.Streams{Stdin: strings.NewReader("PACK")}},
			"a gap":         {onBranch("a", commits[3]), pack(t, from, commits[3]+"\n^"+commits[2]+"\n")},
			"a path":        {onBranch("../../config", commits[1]), pack(t, from, next)},
			"a second ref":  {onBranch("a\x00b", commits[1]), pack(t, from, next)},
			"no id":         {onBranch("a", "--all"), pack(t, from, next)},
			"another place": {api.ReceiveParams{MirrorParams: api.MirrorParams{Name: "../x"}, Head: onBranch("a", commits[1]).Head}, pack(t, from, next)},
		} {
			_, err := cache.Receive(t.Context(), bad.params, bad.input)
			if now, _ := cache.Describe(t.Context(), api.MirrorParams{Name: "dev"}); err == nil || !slices.Equal(now.Tips, commits[:1]) {
				t.Errorf("%s: got %v, and then the tips %v", why, err, now.Tips)
			}
		}

		shallow := onBranch("a/b", commits[3])
		shallow.Shallow = commits[3:]
		mirror, err := cache.Receive(t.Context(), shallow, pack(t, from, "--shallow "+commits[3]+"\n"+commits[3]+"\n"))
		if err != nil || !slices.Equal(mirror.Tips, commits[3:]) {
			t.Fatalf("got %+v, %v", mirror, err)
		}
		if got := gittest.At(t, string(mirror.Location)).Git("log", "--format=%s%d"); got != "four (grafted, HEAD -> a/b)" {
			t.Errorf("got %q", got)
		}
	}
}
