package tail

import (
	"strings"
	"testing"
)

func TestKeepsTheEnd(t *testing.T) {
	b, all := New(5), ""
	for piece := range strings.FieldsSeq("a bc def ghijklmnopqrstuvwxyz 1 2 3 4 5 6 7890") {
		n, _ := b.Write([]byte(piece))
		all += piece
		if got := string(b.Bytes()); n != len(piece) || got != all[max(0, len(all)-5):] || b.Total() != int64(len(all)) || len(b.bytes) >= 10 {
			t.Fatalf("after %q: %q of %d, holding %d", all, got, b.Total(), len(b.bytes))
		}
	}
}
