//go:build linux && limits

package limits

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"code-browser/e2e/harness"
	"code-browser/lib/api"
)

const logLine = "2030-01-31 18:00:00 the worker took a job from the queue, and finished it in time\n"

// edited makes a change to the first line of a file of n bytes.
func (w *world) edited(path string, n int) {
	rest := fill(logLine, n-len("before\n"))
	w.change(files{path: "before\n" + rest}, files{path: "after!\n" + rest})
}

func TestGit(t *testing.T) {
	tryAll(t, []trial{
		{"a file to compare", 128 * mib, "over the limit of 128 MiB", func(w *world, n int) error {
			w.edited("big.log", n)
			w.must(w.pipe(nil, io.Discard, "cb-git", "show", "work", "big.log"))
			w.must(w.count(`"binary":true`, n-128*mib, "cb-git", "changed", "main", "work", "--stat"))
			return w.count("new_start", 1, "cb-git", "hunks", "main", "work", "big.log")
		}},
		{"renames with edits", 3000, "rename", func(w *world, n int) error {
			const text = "first of %[1]d\nsecond of %[1]d\nthird of %[1]d\n"
			w.change(many(n, "old/a%d", text), many(n, "new/b%d", text+"more\n"))
			return w.count(`"renamed"`, n, "cb-git", "changed", "main", "work")
		}},
		{"changed files", 2_000_000, "over 2000000 files differ", func(w *world, n int) error {
			w.wide(2000, 1000, n%2)
			var lines lineCounter
			err := w.pipe(nil, &lines, "cb-git", "changed", "main", "work", "--name-only")
			if err == nil && int(lines) != n {
				return errCut
			}
			return err
		}},
		{"a file with moved code", 2 * mib, errCut.Error(), func(w *world, n int) error {
			block := harness.Lines("a line that moves, and is long enough to count: %d", 1, 5)
			w.change(files{"a": block, "b": "b\n"}, files{"a": "a\n", "b": padded(block, "#", n)})
			return w.count("\n", 1, "cb-git", "moved", "main", "work")
		}},
		{"one directory", 64 * mib, "over the limit of 64 MiB", func(w *world, n int) error {
			w.add("a", "found\n")
			id, tree := rawID(w, w.repo.Rev("work:a")), new(bytes.Buffer)
			const overhead = len("100644 \x00") + 20
			fmt.Fprintf(tree, "100644 a\x00%s", id)
			for i := 0; n-tree.Len() > 250; i++ {
				fmt.Fprintf(tree, "100644 b%0100d\x00%s", i, id)
			}
			fmt.Fprintf(tree, "100644 %s\x00%s", fill("c", n-tree.Len()-overhead), id)
			commit := w.repo.Git("commit-tree", "-m", "Wide", w.repo.GitInput(tree, "hash-object", "-w", "-t", "tree", "--stdin"))
			return w.count("found", 1, "cb-git", "show", commit, "a")
		}},
		{"the config", 16 * mib, "over the limit of 16384 KiB", func(w *world, n int) error {
			w.repo = harness.NewRepo(w)
			w.add("a", "a\n")
			w.repo.Write(".git/config", padded("[core]\n\trepositoryformatversion = 0\n", "#", n))
			return w.count(`"path"`, 1, "cb-git", "tree")
		}},
		{"attributes", 4 * mib, errCut.Error(), func(w *world, n int) error {
			rules := padded("a linguist-generated\n", "#", n)
			w.change(files{".gitattributes": rules}, files{".gitattributes": rules, "a": "a\n"})
			return w.count(`"generated":true`, 1, "cb-git", "changed", "main", "work", "--stat")
		}},
		{"a commit's subject", 256 * kib, errCut.Error(), func(w *world, n int) error {
			w.add("a", "a\n")
			return w.count("Q", n, "cb-git", "log", w.repo.GitInput(strings.NewReader(fill("Q", n)), "commit-tree", "work^{tree}"))
		}},
		{"a pattern", 16 * kib, "over the limit of 16 KiB", func(w *world, n int) error {
			w.add("a", fill(logLine[:50], 20*kib))
			return w.count(`"path"`, 1, "cb-git", "grep", "work", fill(logLine[:50], n))
		}},
		{"a matching line", 500, errCut.Error(), func(w *world, n int) error {
			w.add("a", fill("Z", n)+"\n")
			return w.count("Z", n, "cb-git", "grep", "work", "Z")
		}},
		{"blobs in a call", 1024, "over the limit of 1024", func(w *world, n int) error {
			w.add("a", "Z")
			a := w.blob("a")
			out, _, err := api.GitBlobs.Collect(w.Context(), w.client(), api.BlobsParams{Repo: a.Repo, Blobs: slices.Repeat([]string{a.Blob}, n), MaxSize: 1}, 0)
			return whole(string(out), err, "Z", n)
		}},
		{"commits in a change", 5000, "over 5000 commits", func(w *world, n int) error {
			var heads []files
			for _, content := range numbered("version %d", n) {
				heads = append(heads, files{"a": content})
			}
			w.change(nil, heads...)
			return w.count("\n", n, "cb", "review", "commits")
		}},
	})
}

// wide makes a change that adds so many folders with the same files in each, and some more files at the top.
func (w *world) wide(folders, each, more int) {
	w.change(nil, many(each, "file%d.txt", "text %d\n"))
	entries := harness.Lines("040000 tree "+w.repo.Rev("work^{tree}")+"\tdir%d", 1, folders) +
		harness.Lines("100644 blob "+w.repo.Rev("work:file0.txt")+"\tmore%d", 1, more)
	tree := w.repo.GitInput(strings.NewReader(entries), "mktree")
	w.repo.Git("update-ref", "refs/heads/work", w.repo.Git("commit-tree", "-m", "Wide", "-p", "main", tree))
}

type lineCounter int

func (c *lineCounter) Write(p []byte) (int, error) {
	*c += lineCounter(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

func rawID(w *world, hex string) (id []byte) {
	_, err := fmt.Sscanf(hex, "%x", &id)
	w.must(err)
	return id
}

func TestUncommitted(t *testing.T) {
	untracked := func(w *world, n int) error {
		out, err := w.run("cb-git", "uncommitted")
		_, paths, _ := strings.Cut(out, "[")
		return whole(paths, err, `"`, 2*n)
	}
	tryAll(t, []trial{
		{"a changed file", 128 * mib, "big.log is over the limit of 128 MiB", func(w *world, n int) error {
			w.repo.Write("big.log", fill(logLine, n))
			return untracked(w, 1)
		}},
		{"untracked files", 100_000, "over 100000 files are untracked", func(w *world, n int) error {
			w.repo.Write("0/0", "the same\n")
			for i := 1; i < n; i++ {
				dir := filepath.Join(w.repo.Dir, fmt.Sprint(i/1000))
				if i%1000 == 0 {
					w.repo.Write(fmt.Sprint(i/1000, "/0"), "the same\n")
				} else if err := os.Link(dir+"/0", fmt.Sprint(dir, "/", i%1000)); !errors.Is(err, os.ErrExist) {
					w.must(err)
				}
			}
			return untracked(w, n)
		}},
		{"directories", 200, "over the limit of 200 directories", func(w *world, n int) error {
			w.repo.Write(strings.Repeat("d/", n)+"a", "a\n")
			return untracked(w, 1)
		}},
		{"ignore patterns", 16 * mib, ".gitignore is over the limit of 16 MiB", func(w *world, n int) error {
			w.repo.Write(".gitignore", padded(harness.Lines("/build/output-%d.o", 1, n/25)+"ignored\n", "#", n)).Write("ignored", "a\n")
			return untracked(w, 1)
		}},
	})
}
