package parser

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestReuseGivesTheSameTree(t *testing.T) {
	source, err := os.ReadFile("parser.go")
	if err != nil {
		t.Fatal(err)
	}
	reusing, _ := New("Go", time.Minute)
	fresh, _ := New("Go", time.Minute)
	lines, random := slices.Collect(strings.Lines(string(source))), rand.New(rand.NewPCG(1, 1))
	for range 150 {
		changed := slices.Clone(lines)
		for range 1 + random.IntN(3) {
			i, j := random.IntN(len(lines)), random.IntN(len(lines))
			changed[i] = []string{"", lines[j], lines[j] + lines[i], strings.TrimSuffix(lines[i], "\n"), strings.Replace(lines[i], " ", "\n", 1)}[random.IntN(5)]
		}
		if _, err := reusing.Parse(string(source), false); err != nil || reusing.last == nil {
			t.Fatalf("there is no tree to reuse: %v", err)
		}
		got, _ := reusing.Parse(strings.Join(changed, ""), true)
		if want, _ := fresh.Parse(got.Text, false); !slices.Equal(got.Nodes, want.Nodes) {
			t.Fatalf("the trees differ for\n%s", got.Text)
		}
	}
}
