package outline

import (
	"reflect"
	"testing"

	"code-browser/lib/api"
	"code-browser/lib/codec"
)

var place = api.Definition{Name: "a", Line: 1, EndLine: 2, NameLine: 1, NameColumn: 1}

func sample() *File {
	inner := place
	inner.Depth = 1
	return &File{
		Language: "Go", Top: Fingerprint{Text: Digest{1}, Place: 1 << 31, Doubtful: true}, TopLines: []Line{{1, 2}},
		Definitions: []Definition{{Definition: place, Parent: Top}, {Definition: inner, Parent: 0}}, Members: []api.Definition{place},
	}
}

func TestOnlyAWholeFileIsRead(t *testing.T) {
	encoded := codec.Encode(sample())
	var got File
	if err := codec.Decode(encoded, &got); err != nil || !reflect.DeepEqual(&got, sample()) {
		t.Errorf("got %+v, %v", got, err)
	}
	for size := range encoded {
		if codec.Decode(encoded[:size], new(File)) == nil {
			t.Errorf("the first %d bytes were accepted", size)
		}
	}
}

func TestWhatAReaderWouldTripOnIsRefused(t *testing.T) {
	loop := sample()
	loop.Definitions[1].Parent = 1
	for name, c := range map[string][2]codec.Value{
		"its own parent":    {loop, new(File)},
		"binding elsewhere": {&Uses{Uses: []Use{{Binding: 1}}}, new(Uses)},
		"overlapping spans": {&Colours{{{0, 2, 1}, {1, 3, 1}}}, new(Colours)},
		"unknown class":     {&Colours{{{0, 2, 99}}}, new(Colours)},
	} {
		if codec.Decode(codec.Encode(c[0]), c[1]) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(codec.Encode(sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, value := range []codec.Value{new(File), new(Uses), new(Colours)} {
			if codec.Decode(data, value) == nil && len(codec.Encode(value)) > 2*len(data) {
				t.Errorf("%d bytes made %+v", len(data), value)
			}
		}
	})
}
