package xref

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/scip-code/scip/bindings/go/scip"
	"google.golang.org/protobuf/proto"
)

const (
	get    = "tool pm my  shop 1.0 Store#get()."
	getter = "tool pm my  shop 1.0 Getter#get()."
)

func sample(t testing.TB) []byte {
	const definition = int32(scip.SymbolRole_Definition)
	stray := []*scip.Occurrence{{Range: []int32{0, 0, 3}, Symbol: get}}
	encoded, err := proto.Marshal(&scip.Index{
		Metadata: &scip.Metadata{ProjectRoot: "file:///etc"},
		Documents: []*scip.Document{
			{RelativePath: "b.x", PositionEncoding: scip.PositionEncoding_UTF8CodeUnitOffsetFromLineStart, Occurrences: []*scip.Occurrence{
				{TypedRange: scip.NewRangeUnchecked([]int32{4, 2, 5}).AsTypedRange(), Symbol: strings.Replace(get, "1.0", "2.0", 1)},
				{Range: []int32{4, 0, 20}, Symbol: "local 1"},
				{Range: []int32{0, 0, 9, 0}, Symbol: "tool pm p 1 module/", SymbolRoles: definition},
				{Range: []int32{-1, 0, 3}, Symbol: get}, {Range: []int32{1}, Symbol: get},
			}},
			{RelativePath: "a.x", Occurrences: []*scip.Occurrence{
				{Range: []int32{1, 5, 8}, Symbol: get, SymbolRoles: definition}, {Range: []int32{2, 0, 1}, Symbol: "local 1"},
			}, Symbols: []*scip.SymbolInformation{{
				Symbol: get, Documentation: []string{"Gets."}, SignatureDocumentation: &scip.Signature{Text: "get()"},
				Relationships: []*scip.Relationship{{Symbol: getter, IsImplementation: true}},
			}}},
			{RelativePath: "a.x", Occurrences: stray}, {RelativePath: "../../up.x", Occurrences: stray},
			{RelativePath: "/abs.x", Occurrences: stray}, {RelativePath: "built.x", Occurrences: stray},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func read(encoded []byte, limits Limits) (*Index, error) {
	b := Builder{Limits: limits, Unit: UTF16, Admit: func(path string) bool { return path != "p/built.x" }}
	if err := b.Read(bytes.NewReader(encoded), "p"); err != nil {
		return nil, err
	}
	return b.Index(), nil
}

func stored(t testing.TB, x *Index) []byte {
	var file bytes.Buffer
	if err := x.Write(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func load(file []byte) (*Index, error) { return Load(bytes.NewReader(file), int64(len(file))) }

func TestAnswersSurviveStorage(t *testing.T) {
	fresh, err := read(sample(t), UsualLimits)
	if err != nil {
		t.Fatal(err)
	}
	x, err := load(stored(t, fresh))
	if err != nil {
		t.Fatal(err)
	}
	s, local := x.At("p/b.x", 5, 4)[0], x.At("p/b.x", 5, 5)[0]
	for _, c := range [][2]string{
		{fmt.Sprint(x.Documents(), x.At("p/b.x", 5, 4), x.At("p/b.x", 1, 0), x.At("p/none.x", 1, 0)), "2 [tool pm my  shop Store#get().] [] []"},
		{fmt.Sprint(x.Occurrences(s)), "[{p/a.x 2 5 2 true} {p/b.x 5 2 1 false}]"},
		{fmt.Sprint(x.Definitions(s), x.Implements(s)), "[{p/a.x 2 5 2 true}] [tool pm my  shop Getter#get().]"},
		{fmt.Sprint(local.Local(), x.Occurrences(local)), "true [{p/b.x 5 0 1 false}]"},
		{x.Documentation(s), "```\nget()\n```\n\nGets."},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestEachLimitIsEnforced(t *testing.T) {
	for want, lower := range map[string]func(*Limits){
		"100 bytes":             func(l *Limits) { l.Bytes = 100 },
		"50 bytes for one file": func(l *Limits) { l.DocumentBytes = 50 },
		"5 files":               func(l *Limits) { l.Documents = 5 },
		"6 occurrences":         func(l *Limits) { l.Occurrences = 6 },
		"2 symbols":             func(l *Limits) { l.Symbols = 2 },
	} {
		limits := UsualLimits
		lower(&limits)
		if _, err := read(sample(t), limits); err == nil || !strings.HasSuffix(err.Error(), "limit of "+want) {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestDamageIsAnError(t *testing.T) {
	whole := sample(t)
	if _, err := read(whole[:len(whole)-1], UsualLimits); !errors.Is(err, ErrTruncated) {
		t.Errorf("a cut index: %v", err)
	}
	if _, err := read([]byte("\x12\xff\xff\xff\xff\xff\xff\xff\xff\x7f"), UsualLimits); err == nil {
		t.Error("a length of 2^63 passed")
	}
	x, _ := read(whole, UsualLimits)
	file := stored(t, x)
	for i := range file {
		flipped := bytes.Clone(file)
		flipped[i] ^= 0x80
		for _, damaged := range [][]byte{flipped, file[:i]} {
			if _, err := load(damaged); !errors.Is(err, ErrDamaged) {
				t.Fatalf("damage at %d: %v", i, err)
			}
		}
	}
}

func TestUnits(t *testing.T) {
	const line, column = "\té😀\xffx", 5
	for unit, offset := range map[Unit]int{UTF8: 8, UTF16: 5, UTF32: 4} {
		if o, c := unit.Offset(line, column), unit.Column(line, offset); o != offset || c != column {
			t.Errorf("unit %d: offset %d, column %d", unit, o, c)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		x, err := read(encoded, UsualLimits)
		if err != nil {
			return
		}
		if x, err = load(stored(t, x)); err != nil {
			t.Fatal(err)
		}
		for id := range x.names.ends {
			s := Symbol(x.names.at(id))
			_, _ = x.Implements(s), x.Documentation(s)
			for _, at := range x.Occurrences(s) {
				if x.At(at.Path, at.Line, at.Offset); !fs.ValidPath(at.Path) || at.Line < 1 || at.Offset < 0 {
					t.Errorf("%+v", at)
				}
			}
		}
	})
}
