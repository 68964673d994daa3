// Replay measures how much cb review since leaves to read, on changes from real repositories.
//
// It takes the latest merges of a default branch whose files upstream had changed too. Each change, as its author left
// it, counts as reviewed. It is then rebased onto the commit that it was merged into. If that conflicts, the new head
// is the maintainers' own resolution. The repositories are only read.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"code-browser/lib/api"
)

// maxCommits leaves out the merges that bring in a whole release branch.
const maxCommits = 30

var (
	bin   = flag.String("bin", "bin", "use the programs in `DIR`")
	count = flag.Int("n", 20, "replay `N` changes of each repository")
)

func main() {
	log.SetFlags(0)
	if flag.Parse(); flag.NArg() == 0 {
		log.Fatal("usage: replay [-bin DIR] [-n N] REPOSITORY...")
	}
	work, err := os.MkdirTemp("", "replay")
	if err != nil {
		log.Fatal(err)
	}
	os.Setenv("CB_HOME", filepath.Join(work, "home"))
	os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for i := 0; i < flag.NArg() && err == nil; i++ {
		err = replayAll(flag.Arg(i), filepath.Join(work, strconv.Itoa(i)))
	}
	_ = exec.Command(filepath.Join(*bin, "cb"), "stop").Run()
	if os.RemoveAll(work); err != nil {
		log.Fatal(err)
	}
}

// A tally counts added and removed lines.
type tally struct {
	changes, untouched int
	whole              int // the rebased change, read again
	plain              int // the two heads compared, in the change's files
	left               int // what cb review since lists
	marked             int // those of left that are lines of the new head
}

func (t *tally) add(u tally) {
	*t = tally{t.changes + u.changes, t.untouched + u.untouched, t.whole + u.whole, t.plain + u.plain, t.left + u.left, t.marked + u.marked}
}

// A clone keeps the first failure, after which its commands do nothing.
type clone struct {
	dir string
	err error
}

func (c *clone) try(program string, args ...string) (string, error) {
	if c.err != nil {
		return "", c.err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s %.200q: %w: %s", program, args, err, &stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (c *clone) tryGit(args ...string) (string, error) {
	return c.try("git", append([]string{"--literal-pathspecs", "-C", c.dir, "-c", "user.name=replay", "-c", "user.email=replay@example.invalid"}, args...)...)
}

func (c *clone) git(args ...string) (out string) {
	out, c.err = c.tryGit(args...)
	return out
}

func (c *clone) files(base, head string) []string {
	return strings.FieldsFunc(c.git("diff", "--name-only", "--no-renames", "-z", base, head), func(r rune) bool { return r == 0 })
}

func (c *clone) lines(base, head string, paths ...string) (lines int) {
	for record := range strings.Lines(c.git(append([]string{"diff", "--numstat", base, head, "--"}, paths...)...)) {
		for _, field := range strings.Fields(record)[:2] {
			n, _ := strconv.Atoi(field) // a binary file has dashes
			lines += n
		}
	}
	return lines
}

func replayAll(source, dir string) error {
	c := &clone{dir: dir}
	_, c.err = c.try("git", "clone", "--quiet", "--shared", source, dir)
	fmt.Printf("%s at %.8s\n", source, c.git("rev-parse", "HEAD"))
	var clean, conflicted tally
	for line := range strings.Lines(c.git("rev-list", "--first-parent", "--min-parents=2", "--max-parents=2", "--parents", "HEAD")) {
		if clean.changes+conflicted.changes == *count {
			break
		}
		ids := strings.Fields(line)
		if t, conflict := c.replay(ids[0], ids[1], ids[2]); conflict {
			conflicted.add(t)
		} else {
			clean.add(t)
		}
	}
	fmt.Printf("  clean       %+v\n  conflicted  %+v\n", clean, conflicted)
	return c.err
}

// replay returns a zero tally for a merge that does not qualify.
func (c *clone) replay(merge, later, reviewed string) (t tally, conflict bool) {
	fork, err := c.tryGit("merge-base", later, reviewed)
	if err != nil || fork == later || len(strings.Fields(c.git("rev-list", later+".."+reviewed))) > maxCommits {
		return t, false
	}
	own := c.files(fork, reviewed)
	if !slices.ContainsFunc(c.files(fork, later), func(path string) bool { return slices.Contains(own, path) }) {
		return t, false
	}
	head := ""
	if _, err := c.tryGit("rebase", "--quiet", later, reviewed); err == nil {
		head = c.git("rev-parse", "HEAD")
	} else {
		c.git("rebase", "--abort")
		head, conflict = c.git("commit-tree", "-p", later, "-m", "resolved", merge+"^{tree}"), true
	}
	t = tally{changes: 1, whole: c.lines(later, head), plain: c.lines(reviewed, head, append(own, c.files(later, head)...)...)}
	var listed string
	listed, c.err = c.try(filepath.Join(*bin, "cb"), "review", "since", "-C", c.dir, "--base", later, "--head", head, "--from", reviewed)
	for line := range strings.Lines(listed) {
		var file api.Revisit
		if err := json.Unmarshal([]byte(line), &file); err != nil {
			c.err = err
		}
		for _, h := range file.Hunks {
			t.left, t.marked = t.left+h.OldLines+h.NewLines, t.marked+h.NewLines
		}
	}
	if listed == "" {
		t.untouched = 1
	} else {
		fmt.Printf("  %.8s conflict:%t %+v\n", merge, conflict, t)
	}
	return t, conflict
}
