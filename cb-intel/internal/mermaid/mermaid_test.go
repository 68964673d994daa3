package mermaid

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"code-browser/lib/codec"
	"code-browser/lib/markup"
)

func linesOf(d markup.Drawing) (lines []string) {
	for _, line := range d {
		lines = append(lines, line.Text)
	}
	return lines
}

func TestDraw(t *testing.T) {
	for source, want := range map[string]string{
		"graph LR; A[Ask] -- now --> B(Do) -.-> C{Ok?}": `
┌─────┐          ╭────╮   ╱─────╲
│ Ask ├───now───▶│ Do ├┄┄▶< Ok? >
└─────┘          ╰────╯   ╲─────╱`,
		"stateDiagram-v2\n[*] --> On\nOn --> [*] : stop": `
  ●
  │
  ▼
╭────╮
│ On │
╰─┬──╯
  │
 stop
  ▼
  ◉`,
		"sequenceDiagram\nparticipant A as Ann\nA->>+B: hi\nloop daily\nB-->>-A: ok\nend": `
  ┌─────┐ ┌───┐
  │ Ann │ │ B │
  └──┬──┘ └─┬─┘
     │  hi  │
     │─────▶│
╭┄ loop daily ┄┄┄┄╮
┆    │  ok  ┃     ┆
┆    │◀┄┄┄┄┄┃     ┆
╰┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄┄╯
     │      │
  ┌──┴──┐ ┌─┴─┐
  │ Ann │ │ B │
  └─────┘ └───┘`,
	} {
		drawings, err := Draw(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
		} else if got := "\n" + strings.Join(linesOf(drawings[0]), "\n"); got != want {
			t.Errorf("%s is%s\nwant%s", source, got, want)
		}
	}
}

func TestAStateThatIsNamedEarlyIsStillInItsGroup(t *testing.T) {
	drawings, err := Draw("stateDiagram-v2\nOff --> Idle\nstate On {\nIdle --> Busy\n}")
	if err != nil {
		t.Fatal(err)
	}
	drawn := strings.Join(linesOf(drawings[0]), "\n")
	if frame := strings.Index(drawn, "On"); frame < 0 || frame > strings.Index(drawn, "Idle") {
		t.Errorf("Idle is outside On:\n%s", drawn)
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, source := range []string{
		"", "pie\n\"a\": 1", "graph XY\na-->b", "graph TD\na-->", "graph TD\na@{shape: doc}", "graph TD\nsubgraph s\na", "graph TD\nend",
		"graph TD\na[never closed", "graph TD\nsubgraph s\na\nend\ns-->a", "stateDiagram\nstate a {\nb\n--\nc\n}",
		"sequenceDiagram\ncreate participant C", "sequenceDiagram\nA->>B: x; B->>A: y", "sequenceDiagram\nloop\nA->>B: x",
	} {
		if drawings, err := Draw(source); err == nil {
			t.Errorf("%q is drawn as\n%s", source, strings.Join(linesOf(drawings[0]), "\n"))
		}
	}
}

// A reader follows a drawing's lines as a person would, knowing nothing of how they were laid out.
type reader [][]rune

func (r reader) at(p point) rune {
	if p.y < 0 || p.y >= len(r) || p.x < 0 || p.x >= len(r[p.y]) {
		return ' '
	}
	return r[p.y][p.x]
}

// name returns the capital in the box whose border is at p, entered in a direction.
func (r reader) name(p, step point) rune {
	for p = p.plus(step); !strings.ContainsRune("│├┤", r.at(point{p.x - 1, p.y})) && p.x > 0; {
		p.x--
	}
	for !strings.ContainsRune("─┬┴", r.at(point{p.x, p.y - 1})) && p.y > 0 {
		p.y--
	}
	for ; !strings.ContainsRune("─┬┴", r.at(p)) && p.y < len(r); p.y++ {
		for q := p; !strings.ContainsRune("│├┤", r.at(q)) && q.x < len(r[q.y]); q.x++ {
			if c := r.at(q); c >= 'A' && c <= 'Z' {
				return c
			}
		}
	}
	return '?'
}

// edges goes back from every arrowhead to where its line starts, and notes the label on the way.
func (r reader) edges() (edges []string) {
	steps := map[rune]point{'▼': {0, 1}, '▲': {0, -1}, '▶': {1, 0}, '◀': {-1, 0}}
	for y, row := range r {
		for x, c := range row {
			forward, isHead := steps[c]
			if !isHead {
				continue
			}
			p, step, label := point{x, y}, point{-forward.x, -forward.y}, ""
			for p = p.plus(step); !strings.ContainsRune("┬┴├┤ ", r.at(p)); p = p.plus(step) {
				switch r.at(p) {
				case '╭', '╯':
					step = point{-step.y, -step.x}
				case '╮', '╰':
					step = point{step.y, step.x}
				case 'w':
					label = "|w|"
				}
			}
			edges = append(edges, fmt.Sprintf("%c-->%s%c", r.name(p, step), label, r.name(point{x, y}.plus(forward), forward)))
		}
	}
	slices.Sort(edges)
	return edges
}

func TestADrawingHasExactlyTheEdgesOfItsSource(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		nodes, open := 2+random.IntN(9), 0
		source := []string{"flowchart " + []string{"TD", "LR", "BT", "RL"}[random.IntN(4)]}
		for i := range nodes {
			if random.IntN(4) == 0 {
				source, open = append(source, fmt.Sprint("subgraph group", i)), open+1
			}
			if source = append(source, string(rune('A'+i))); open > 0 && random.IntN(2) == 0 {
				source, open = append(source, "end"), open-1
			}
		}
		var edges []string
		for range random.IntN(14) {
			from, to, label := random.IntN(nodes), random.IntN(nodes), []string{"", "|w|"}[random.IntN(2)]
			if from == to {
				label = "" // a loop's is beside it
			}
			edges = append(edges, fmt.Sprintf("%c-->%s%c", 'A'+from, label, 'A'+to))
		}
		text := strings.Join(slices.Concat(source, slices.Repeat([]string{"end"}, open), edges), "\n")
		drawings, err := Draw(text)
		if err != nil {
			t.Fatalf("%s\n%v", text, err)
		}
		slices.Sort(edges)
		for _, drawing := range drawings {
			var r reader
			for _, line := range linesOf(drawing) {
				r = append(r, []rune(line))
			}
			if got := r.edges(); !slices.Equal(got, edges) {
				t.Fatalf("%s\nreads as %v:\n%s", text, got, strings.Join(linesOf(drawing), "\n"))
			}
		}
	}
}

func FuzzDraw(f *testing.F) {
	for _, seed := range []string{
		"---\ntitle: t\n---\nflowchart LR\nsubgraph s[\"S\"]\ndirection TB\na((日本)) <==>|x<br>y| b & c\nend\nd -. z .-x s\nd --- d",
		"stateDiagram\n[*] --> a: go\nstate \"A\" as a {\n[*] --> b\n}\nstate c <<choice>>\nnote left of a\nhm\nend note",
		"sequenceDiagram\nautonumber\nactor A\nalt x\nA-xA: a\nelse\nNote over A,B: n\nend\nB<<-->>A: #35;\nNote left of A: l",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		drawings, err := Draw(source)
		if (err == nil) == (len(drawings) == 0) {
			t.Fatalf("%d drawings, and the error %v", len(drawings), err)
		}
		d := &markup.Document{Blocks: []markup.Block{{Kind: markup.Diagram, Line: 1, EndLine: 1, Drawings: drawings}}}
		if err := codec.Decode(codec.Encode(d), new(markup.Document)); err != nil {
			t.Fatalf("the drawing is not sound: %v", err)
		}
	})
}

func TestGroupsNestAsDeepAsTheLimit(t *testing.T) {
	for _, kind := range []struct{ name, group, inside string }{
		{"graph TD", "subgraph g%d\n%s\nend", "a"},
		{"stateDiagram", "state g%d {\n%s\n}", "a"},
		{"sequenceDiagram", "loop %d\n%s\nend", "A->>B: x"},
	} {
		for depth := 1; depth <= maxDepth+1; depth++ {
			kind.inside = fmt.Sprintf(kind.group, depth, kind.inside)
			if _, err := Draw(kind.name + "\n" + kind.inside); (err == nil) != (depth <= maxDepth) {
				t.Errorf("%s, %d deep: %v", kind.name, depth, err)
			}
		}
	}
}
