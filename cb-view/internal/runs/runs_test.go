package runs

import (
	"fmt"
	"strings"
	"testing"

	"code-browser/cb-view/internal/changeset"
	"code-browser/lib/api"
)

var index = NewIndex(changeset.New([]api.Change{{Path: "gone.go", Status: api.Deleted}}, []api.Path{
	"main.go", "cmd/main.go", "pkg/api/a_test.go", "api/a_test.go", "pkg/auth/a_test.go", "src/app.ts", "my app/views.py", "src/[id].rs",
}))

var mentions = map[string]string{
	"./cmd/main.go:12:5: undefined: x":                    "<./cmd/main.go:12:5> [cmd/main.go] 12 5",
	"        /workspace/main.go:7 +0x1d":                  "</workspace/main.go:7> [main.go] 7 0",
	"main.go:3":                                           "<main.go:3> [cmd/main.go main.go] 3 0",
	"    auth/a_test.go:9: want ../src/app.ts:2":          "<auth/a_test.go:9> [pkg/auth/a_test.go] 9 0<../src/app.ts:2> [src/app.ts] 2 0",
	"src/app.ts(4,17): error TS2304":                      "<src/app.ts(4,17)> [src/app.ts] 4 17",
	"  at f (file:///workspace/src/app.ts:4:1)":           "<///workspace/src/app.ts:4:1> [src/app.ts] 4 1",
	`  File "/workspace/my app/views.py", line 30, in f`:  `</workspace/my app/views.py", line 30> [my app/views.py] 30 0`,
	" --> src/[id].rs:1:2":                                "<src/[id].rs:1:2> [src/[id].rs] 1 2",
	"/usr/lib/main.go:1 /workspace/../main.go:1 ain.go:1": "",
	"gone.go:1 main.go:0 main.go:12345678901 12:30:01 :1": "",
}

func TestMentions(t *testing.T) {
	for line, want := range mentions {
		var got strings.Builder
		for _, m := range index.Mentions(line) {
			fmt.Fprintf(&got, "<%s> %s %d %d", line[m.Start:m.End], m.Paths, m.Line, m.Column)
		}
		if got.String() != want {
			t.Errorf("%q: got %s", line, &got)
		}
	}
}

func FuzzMentionsAreFilesOfTheSubject(f *testing.F) {
	for line := range mentions {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		end := 0
		for _, m := range index.Mentions(line) {
			if m.Start < end || m.End > len(line) || m.Line < 1 || index.Files.Find(m.Paths[0]) == nil {
				t.Errorf("got %+v", m)
			}
			end = m.End
		}
	})
}

func TestGoTestsPackageDecidesBetweenFilesOfOneName(t *testing.T) {
	var log Log
	fmt.Fprint(&log, "    a_test.go:1: x\nFAIL\nFAIL\tmod.test/pkg/api\t0.1s\n    a_test.go:1: y\nok  \tmod.test/other\n")
	output, _ := log.Take()
	all := index.Mentions(output.Line(0))[0].Paths
	if got := fmt.Sprint(Narrow(all, output, 0), len(Narrow(all, output, 3))); got != "[pkg/api/a_test.go] 3" {
		t.Errorf("got %s", got)
	}
}

func TestALogIsBoundedAndItsSnapshotsStay(t *testing.T) {
	var log Log
	fmt.Fprint(&log, "a\tb\tc\nhalf")
	first, changed := log.Take()
	if _, again := log.Take(); !changed || again {
		t.Error("a change was not reported once")
	}
	const flood = 1 << 20
	fmt.Fprint(&log, strings.Repeat("\n", flood))
	if last, _ := log.Take(); last.Len() > flood/4 || last.Dropped+last.Len() != flood+1 {
		t.Errorf("it kept %d lines and dropped %d", last.Len(), last.Dropped)
	}
	if got := fmt.Sprint(first); got != "{[a       b       c] half 0}" {
		t.Errorf("got %s", got)
	}
}
