package main

import (
	"fmt"
	"slices"

	"code-browser/e2e/harness"
)

var groups = []struct {
	name    string
	measure func(*bench)
}{
	{"startup", (*bench).startup},
	{"files", (*bench).largeFiles},
	{"keys", (*bench).keys},
	{"scale", (*bench).scale},
	{"memory", (*bench).memory},
	{"changed", (*bench).changed},
	{"reviews", (*bench).reviews},
	{"rounds", (*bench).secondRound},
	{"structure", (*bench).structure},
	{"index", (*bench).index},
	{"markdown", (*bench).markdown},
	{"egress", (*bench).egress},
	{"regcache", (*bench).regcache},
	{"namespace", (*bench).namespace},
	{"vm", (*bench).vm},
	{"remote", (*bench).remote},
}

func groupNames() (names []string) {
	for _, group := range groups {
		names = append(names, group.name)
	}
	return names
}

// startup times Enter to the first changed line.
func (b *bench) startup() {
	for _, c := range []change{b.small, b.large} {
		m := b.medians(
			func() float64 { return b.firstLine(c, fmt.Sprintf("git diff %s %s | tig", c.base, c.head)) },
			func() float64 { b.stop(); return b.firstLine(c, c.command()) },
			func() float64 { return b.firstLine(c, c.command()) },
			func() float64 { b.restartOn(c); return b.firstLine(c, c.command()) },
		)
		name := fmt.Sprintf("first line, %d files, ", c.files)
		printRatio(name+"no supervisor", m[1], m[0], "ms", "git diff | tig", 1.5)
		printRatio(name+"warm", m[2], m[0], "ms", "git diff | tig", 1)
		printRatio(name+"warm, new range", m[3], m[0], "ms", "git diff | tig", 1)
	}
}

// largeFiles allows twice git's time for the diff, on top of the time that cb takes to open a small file. Each open is
// of a range that the supervisor has not seen.
func (b *bench) largeFiles() {
	short := b.oneFile(100)
	open := func(c change) func() float64 {
		return func() float64 { b.restartOn(c); return b.firstLine(c, c.command()) }
	}
	for _, c := range []change{b.oneFile(100_000), b.oneLine()} {
		m := b.medians(open(c), open(short), func() float64 { return b.elapsed("git", "-C", c.dir, "diff", c.base, c.head) })
		printRatio("first line, "+c.name, m[0], m[1]+2*m[2], "ms", "start-up + 2 × git diff", 1)
	}
}

// keys times a key until the screen answers it. All the windows are open at once, so that the presses can alternate.
func (b *bench) keys() {
	const pressesPerRound = 10
	defer b.unwind(len(b.cleanups))
	changes := []change{b.oneFile(100), b.oneFile(100_000), b.oneLine()}
	var windows []*harness.Terminal
	for _, c := range changes {
		windows = append(windows, b.shell(c).Type(c.command()+"\n").WaitFor(c.marker).WaitMatch(counts))
	}
	for _, keys := range [][2]string{{"j", "k"}, {"ctrl-d", "ctrl-u"}} {
		var samplers []func() float64
		for _, window := range windows {
			samplers = append(samplers, func() float64 {
				defer press(window, keys[1])
				return press(window, keys[0])
			})
		}
		m := medians(b.rounds*pressesPerRound, samplers)
		for i, c := range changes[1:] {
			printRatio(keys[0]+", "+c.name, m[i+1], m[0], "ms", changes[0].name, 1.5)
		}
	}
}

// scale compares a very large repository with a tenth of it, from no supervisor.
func (b *bench) scale() {
	changes := [2]change{b.manyFiles(100_000, 5_000), b.manyFiles(10_000, 500)}
	var first, counted, memory [2][]float64
	for range min(b.rounds, 5) {
		for i, c := range changes {
			s := b.session(c)
			first[i], counted[i], memory[i] = append(first[i], s.first), append(counted[i], s.counted), append(memory[i], s.memory)
		}
	}
	printRatio("100,000 files, first line", median(first[0]), median(first[1]), "ms", "a tenth", 10)
	printRatio("100,000 files, line counts", median(counted[0]), median(counted[1]), "ms", "a tenth", 10)
	printRatio("100,000 files, memory", median(memory[0]), median(memory[1]), "MB", "a tenth", 10)
}

// memory reports all of the processes together, git's among them.
func (b *bench) memory() {
	m := medians(min(b.rounds, 5), []func() float64{func() float64 { return b.session(b.large).memory }})
	printRatio(fmt.Sprintf("memory, %d files", b.large.files), m[0], 80, "MB", "the budget", 1)
}

func (b *bench) changed() {
	c := b.large
	m := b.medians(
		func() float64 { return b.elapsed("cb-git", "-C", c.dir, "changed", c.base, c.head) },
		func() float64 { return b.elapsed("git", "-C", c.dir, "diff-tree", "-r", "-M", c.base, c.head) },
	)
	printRatio(fmt.Sprintf("cb-git changed, %d files", c.files), m[0], m[1], "ms", "git diff-tree -r -M", 1.5)
}

func (b *bench) medians(samplers ...func() float64) []float64 { return medians(b.rounds, samplers) }

// medians runs the samplers in turn. One more round comes first, to fill the system's caches.
func medians(rounds int, samplers []func() float64) []float64 {
	samples := make([][]float64, len(samplers))
	for range rounds + 1 {
		for i, sample := range samplers {
			samples[i] = append(samples[i], sample())
		}
	}
	result := make([]float64, len(samplers))
	for i := range result {
		result[i] = median(samples[i][1:])
	}
	return result
}

func median(samples []float64) float64 { return slices.Sorted(slices.Values(samples))[len(samples)/2] }

const rowFormat = "%-42s %10s %10s  %-24s %6s %7s  %s\n"

func printHeading() { fmt.Printf(rowFormat, "", "cb", "peer", "", "ratio", "target", "") }

func printRatio(name string, own, peer float64, unit, peerName string, target float64) {
	verdict := "holds"
	if own > target*peer {
		verdict = "MISSES"
	}
	digits := 2
	if own < peer/50 {
		digits = 4
	}
	figure := func(x float64) string { return fmt.Sprintf("%.2f %s", x, unit) }
	fmt.Printf(rowFormat, name, figure(own), figure(peer), peerName, fmt.Sprintf("%.*f", digits, own/peer), fmt.Sprintf("≤ %.3g", target), verdict)
}
