package cells_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/cells"
	"code-browser/cb-view/internal/sample"
)

func walk(line *cells.Line) []cells.Pos {
	all := []cells.Pos{{}}
	for p := all[0]; p.Offset < len(line.Text()); all = append(all, p) {
		_, p = line.Step(p)
	}
	return all
}

func TestTabsAndWideCharacters(t *testing.T) {
	got := walk(cells.New("a\t漢e\u0301\x1b", 4))
	want := []cells.Pos{
		{}, {Offset: 1, Cell: 1, Char: 1}, {Offset: 2, Cell: 4, Char: 2}, {Offset: 5, Cell: 6, Char: 3},
		{Offset: 8, Cell: 7, Char: 5}, {Offset: 9, Cell: 9, Char: 6},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSeekingAgreesWithWalking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := cells.New(sample.Line().Draw(t, "line"), 4)
		all := walk(line)
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(all)-1), 1, 10).Draw(t, "places") {
			if p := all[i]; line.AtOffset(p.Offset) != p || line.AtCell(p.Cell) != p || line.AtChar(p.Char) != p {
				t.Fatalf("%v is found as %v, %v and %v", p, line.AtOffset(p.Offset), line.AtCell(p.Cell), line.AtChar(p.Char))
			}
		}
	})
}

func TestWrappedPiecesFitAndSplitNoGlyph(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line, width := cells.New(sample.Line().Draw(t, "line"), 4), rapid.IntRange(1, 120).Draw(t, "width")
		all := walk(line)
		pieces := append(slices.Clone(line.Wrap(width)), all[len(all)-1])
		for i, start := range pieces[:len(pieces)-1] {
			room, glyphs := width-min(i, 1)*line.Hang(width), slices.Index(all, pieces[i+1])-slices.Index(all, start)
			if !slices.Contains(all, start) || glyphs > 1 && pieces[i+1].Cell-start.Cell > room || glyphs < 1 && line.Text() != "" {
				t.Fatalf("piece %d of %v does not fit %d cells", i, pieces, room)
			}
		}
	})
}
