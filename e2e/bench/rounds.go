package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// secondRound times the second reading of a change, and the reading of a working tree.
func (b *bench) secondRound() {
	b.since()
	b.uncommitted()
}

// since is for five commits that change 500 files. Upstream has changed half of those, and the author ten since.
func (b *bench) since() {
	const files, changed, commits, amended, lines = 1200, 500, 5, 10, 300
	var h history
	h.commit("base", "")
	for n := range files {
		h.write(filePath(n), source(n, lines, nil))
	}
	upstream := func(n, function int) bool { return n%4 == 0 && function%8 == 5 }
	h.commit("main", "base")
	for n := 0; n < files; n += 4 {
		h.write(filePath(n), source(n, lines, func(f int) bool { return upstream(n, f) }))
	}
	for _, branch := range []string{"old", "new"} {
		parent := map[string]string{"old": "base", "new": "main"}[branch]
		for i := range changed {
			if i%(changed/commits) == 0 {
				h.commit(branch, parent)
				parent = ""
			}
			h.write(filePath(2*i), source(2*i, lines, func(f int) bool {
				return everyEighth(f) || branch == "new" && (upstream(2*i, f) || i%(changed/amended) == 0 && f == 3)
			}))
		}
	}
	c := change{dir: b.create(&h), base: "base"}
	args := []string{"review", "since", "-C", c.dir, "--base", "main", "--head", "new", "--from", "old"}
	if listed := strings.Count(b.home.Output("cb", args...), "\n"); listed != amended {
		b.Fatalf("cb review since lists %d files, and the author changed %d", listed, amended)
	}
	afresh := func(prepare func()) func() float64 {
		return func() float64 {
			b.stop()
			b.check(os.RemoveAll(filepath.Join(b.home.Dir, "data", "objects")))
			prepare()
			return b.elapsed("cb", args...)
		}
	}
	m := b.medians(
		func() float64 { return b.elapsed("git", "-C", c.dir, "range-diff", "base..old", "main..new") },
		afresh(func() {}),
		afresh(func() { b.home.Output("cb", "review", "list", "-C", c.dir) }),
	)
	printRatio("since, 500 files, no supervisor", m[1], m[0], "ms", "git range-diff", 2)
	printRatio("since, 500 files, warm, new range", m[2], m[0], "ms", "git range-diff", 2)
}

// uncommitted allows three times git status, on top of the time that cb takes to open a small file. The ten files are
// edited again before each sample.
func (b *bench) uncommitted() {
	const files, edits = 50_000, 10
	short, c := b.oneFile(100), b.manyFiles(files, edits)
	b.home.Output("git", "-C", c.dir, "reset", "--hard")
	// Neither program can trust the index for a file of the very second in which that was written.
	time.Sleep(time.Second)
	b.home.Output("git", "-C", c.dir, "update-index", "--really-refresh", "--force-write-index")
	version := 0
	edit := func() {
		version++
		for n := 0; n < files; n += files / edits {
			b.check(os.WriteFile(filepath.Join(c.dir, filePath(n)), fmt.Appendf(nil, "%s// version %d\n", source(n, 20, everyEighth), version), 0o600))
		}
	}
	m := b.medians(
		func() float64 { edit(); b.stop(); return b.firstLine(c, "cb open --uncommitted") },
		func() float64 { b.stop(); return b.firstLine(short, short.command()) },
		func() float64 { edit(); return b.elapsed("git", "--no-optional-locks", "-C", c.dir, "status") },
	)
	printRatio("first line, 10 edits among 50,000 files", m[0], m[1]+3*m[2], "ms", "start-up + 3 × git status", 1)
}
