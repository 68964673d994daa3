// Validate checks cb-intel's answers on any repository against Go's and Python's own parsers, and real formatters.
//
// It only reads the repository. The checks that change files work on a temporary clone.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const usage = `usage: validate [FLAGS] CHECK REPO [FORMATTER...]

  outline REPO              compare the outlines at HEAD with go/ast and Python's ast
  history REPO              check each symbol called reformatted or comments in the last -n commits
  mutate REPO               the same, after each of -n rounds of random edits to layout and punctuation
  format REPO FORMATTER...  run a formatter in a clone, and count what its changes are called
`

func main() {
	bin := flag.String("bin", "bin", "run the cb-intel in `DIR`")
	count := flag.Int("n", 200, "take `N` commits or rounds")
	flag.Usage = func() { fmt.Fprint(os.Stderr, usage+"\n"); flag.PrintDefaults() }
	flag.Parse()
	checks := map[string]func(*run) error{
		"outline": (*run).outlines,
		"history": func(r *run) error { return r.history(*count) },
		"mutate":  func(r *run) error { return r.mutate(*count) },
		"format":  func(r *run) error { return r.format(flag.Args()[2:]) },
	}
	check := checks[flag.Arg(0)]
	if check == nil || flag.NArg() < 2 || (flag.Arg(0) == "format") != (flag.NArg() > 2) {
		flag.Usage()
		os.Exit(2)
	}
	if err := validate(*bin, flag.Arg(1), check); err != nil {
		fmt.Fprintln(os.Stderr, "validate:", err)
		os.Exit(1)
	}
}

// A run is one check of one repository.
type run struct {
	program, repo string
	scratch       string
	python        python
	// How many symbols were offered for skipping, how many of those a parser could judge, and how many it refuted.
	offered, judged, wrong int
}

func validate(bin, repo string, check func(*run) error) (err error) {
	r := &run{repo: repo}
	if r.program, err = filepath.Abs(filepath.Join(bin, "cb-intel")); err != nil {
		return err
	}
	if r.scratch, err = os.MkdirTemp("", "cb-validate-"); err != nil {
		return err
	}
	defer os.RemoveAll(r.scratch)
	defer r.python.stop()
	return check(r)
}

// output runs a command in the repository.
func (r *run) output(program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = r.repo, &stderr, append(os.Environ(), "CB_HOME="+filepath.Join(r.scratch, "home"))
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w: %.500s", program, strings.Join(args, " "), err, &stderr)
	}
	return out, nil
}

// files lists those at HEAD that an oracle can read.
func (r *run) files() ([]string, error) {
	out, err := r.output("git", "ls-tree", "-r", "-z", "--name-only", "HEAD")
	var names []string
	for name := range strings.SplitSeq(string(out), "\x00") {
		if hasOracle(name) {
			names = append(names, name)
		}
	}
	return names, err
}

// ask returns the records that cb-intel prints.
func ask[T any](r *run, args ...string) (records []T, err error) {
	out, err := r.output(r.program, args...)
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil; {
		var record T
		if err = decoder.Decode(&record); errors.Is(err, io.EOF) {
			return records, nil
		}
		records = append(records, record)
	}
	return nil, err
}

// clone moves the run to a copy of its repository.
func (r *run) clone() error {
	dir := filepath.Join(r.scratch, "clone")
	_, err := r.output("git", "clone", "--quiet", "--shared", ".", dir)
	r.repo = dir
	return err
}

func (r *run) commit() error {
	_, err := r.output("git", "-c", "user.name=validate", "-c", "user.email=validate@example.invalid", "commit", "-qam", "edit")
	return err
}
