package rows_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"code-browser/cb-view/internal/doc"
	"code-browser/cb-view/internal/rows"
	"code-browser/cb-view/internal/sample"
)

func drawLayout(t *rapid.T) (*doc.Doc, *rows.Layout, rows.Options) {
	d := sample.Doc(sample.Patch().Draw(t, "patch")...)
	removed, folded := rapid.Uint16().Draw(t, "removed"), rapid.Uint16().Draw(t, "folded")
	opts := rows.Options{
		Split:   rapid.Bool().Draw(t, "split"),
		Removed: func(i int) bool { return removed>>i&1 == 1 },
		Folded:  func(i int) bool { return folded>>i&1 == 1 },
	}
	if line := rapid.IntRange(0, d.Len(doc.Head)).Draw(t, "kept"); line > 0 {
		opts.Keep = []doc.Range{{Start: line, End: line + 1}}
	}
	return d, rows.New(d.Hunks, d.Len(doc.Head), opts), opts
}

func TestEveryLineIsAccountedForOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, layout, opts := drawLayout(t)
		for _, side := range []doc.Side{doc.Head, doc.Base} {
			var got, want []int
			for i := range layout.Len() {
				row := layout.Row(i)
				for n := range max(row.Folded, min(row.Line[side], 1)) {
					got = append(got, row.Line[side]+n)
				}
			}
			for n := 1; n <= d.Len(side); n++ {
				if hunk, changed := d.HunkAt(side, n); side == doc.Head || !changed || opts.Split || opts.Removed(hunk) {
					want = append(want, n)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("side %d has the lines %v, want %v", side, got, want)
			}
		}
	})
}

func TestNoChangeIsFoldedAndUnchangedRowsAgree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, layout, opts := drawLayout(t)
		for _, keep := range opts.Keep {
			if _, shown := layout.Find(doc.Head, keep.Start); !shown {
				t.Fatalf("line %d is folded", keep.Start)
			}
		}
		for i := range layout.Len() {
			row := layout.Row(i)
			for side, first := range row.Line {
				for n := first; first != 0 && n < first+max(row.Folded, 1); n++ {
					if _, changed := d.HunkAt(doc.Side(side), n); changed != row.Changed || changed && row.Folded > 0 {
						t.Fatalf("row %d is %+v, but line %d of side %d has changed = %t", i, row, n, side, changed)
					}
				}
			}
			if !row.Changed && d.Line(doc.Head, row.Line[doc.Head]) != d.Line(doc.Base, row.Line[doc.Base]) {
				t.Fatalf("row %d pairs lines that differ: %+v", i, row)
			}
		}
	})
}

func TestFindUndoesRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, layout, _ := drawLayout(t)
		for i := range layout.Len() {
			row := layout.Row(i)
			for side, n := range row.Line {
				if got, shown := layout.Find(doc.Side(side), n); n != 0 && (got != i || shown != (row.Folded == 0)) {
					t.Fatalf("Find(%d, %d) = %d, %t; want row %d, %+v", side, n, got, shown, i, row)
				}
			}
		}
		for hunk := range d.Hunks {
			if start := layout.HunkRows(hunk).Start; layout.Len() > 0 && (layout.Row(start).Folded > 0 || layout.HunksThrough(start) <= hunk) {
				t.Fatalf("hunk %d cannot be reached at row %d", hunk, start)
			}
		}
	})
}
