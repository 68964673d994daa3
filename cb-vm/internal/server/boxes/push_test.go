package boxes

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/rest"
)

// history makes base, then left and right on it, then their merge. Left's message imitates a header.
func history(t *testing.T, format string) (ids map[string]string, batch []byte) {
	cmd := exec.Command("sh", "-ec", `git init -q --object-format="$0"
		commit() { git -c user.name=a -c user.email=a@example.invalid commit-tree $(git mktree </dev/null) "$@"; }
		base=$(commit -m base); right=$(commit -p $base -m right); left=$(commit -p $base -m "parent $right")
		merge=$(commit -p $left -p $right -m merge)
		echo $base $left $right $merge; git rev-list $merge | git cat-file --batch`, format)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	line, more, _ := strings.Cut(string(out), "\n")
	id := strings.Fields(line)
	return map[string]string{"base": id[0], "left": id[1], "right": id[2], "merge": id[3]}, []byte(more)
}

func TestDescentIsProvedByHashes(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		ids, batch := history(t, format)
		for pair, want := range map[string]bool{
			"merge base": true, "merge right": true, "left base": true, "left left": true, "left right": false, "base merge": false,
		} {
			commit, ancestor, _ := strings.Cut(pair, " ")
			if got := descends(ids[commit], ids[ancestor], batch); got != want {
				t.Errorf("%s %s: got %v", format, pair, got)
			}
		}
		forged := strings.ReplaceAll(string(batch), "parent "+ids["base"], "parent "+ids["right"])
		for _, lie := range []string{forged, "", "x missing\n", "x commit -1\n\n", "x commit 99\nshort\n"} {
			if descends(ids["left"], ids["right"], []byte(lie)) {
				t.Errorf("%s: %q was believed", format, lie)
			}
		}
	}
}

func TestAnApprovalAdmitsOneUpdate(t *testing.T) {
	ids, batch := history(t, "sha1")
	a := &approval{Push: rest.Push{Branch: "work", Commit: ids["left"]}, commits: func(context.Context, string, string) []byte { return batch }}
	ids["none"] = strings.Repeat("0", 40)
	for updates, want := range map[string]bool{
		"": true, "work none left": true, "work base left": true,
		"work right left": false, "work base right": false, "work base none": false, "main none left": false, "work none left work none left": false,
	} {
		access := api.GitAccess{Push: true}
		for words := strings.Fields(updates); len(words) > 0; words = words[3:] {
			access.Updates = append(access.Updates, api.PushUpdate{Ref: "refs/heads/" + words[0], Old: ids[words[1]], New: ids[words[2]]})
		}
		if err := a.admit(t.Context(), access); (err == nil) != want {
			t.Errorf("%q: got %v", updates, err)
		}
		if access.Opaque = true; a.admit(t.Context(), access) == nil {
			t.Errorf("%q was admitted though it is opaque", updates)
		}
	}
}

func TestBranchesAreNamedAsGitHasIt(t *testing.T) {
	for _, name := range []string{
		"main", "a/b.c", "é", "a@b", "", "-a", "a b", "a..b", "a/", "/a", "a//b", ".a", "a/.b", "a.", "a.lock", "a.lock/b", "a:b", "a~", "a*", "a\\b", "a@{b", "HEAD", "a\nb",
	} {
		want := exec.Command("git", "-C", "/", "check-ref-format", "--branch", name).Run() == nil
		if err := checkBranch(name); (err == nil) != want {
			t.Errorf("%q: got %v", name, err)
		}
	}
}
