package extract

import (
	"encoding/binary"
	"strings"

	"code-browser/cb-intel/internal/tree"
)

// surroundings writes what the queries say counts of the white space around a node.
func (w *walker) surroundings(n tree.ID) {
	if w.marks[n]&leading != 0 {
		before := w.Text[:len(w.Text)-len(strings.TrimLeft(w.Text[w.start(n):], blanks))]
		w.write(opText, before[len(strings.TrimRight(before, blanks)):])
	}
	if w.marks[n]&trailing != 0 {
		after := w.Text[w.end(n):]
		w.write(opText, after[:len(after)-len(strings.TrimLeft(after, blanks))])
	}
	if w.marks[n]&line != 0 {
		w.code = binary.AppendUvarint(append(w.code, opLine), uint64(w.lineTokens(n)))
	}
}

// lineTokens counts the tokens on the line that a node starts, as a preprocessor sees it. It is 0 if the node starts none.
func (f *file) lineTokens(n tree.ID) (count int) {
	if _, first := f.indent(f.start(n)); !first {
		return 0
	}
	for end := f.lineEnd(f.start(n)); int(n) < len(f.Nodes) && f.start(n) < end; n++ {
		switch {
		case f.Kind(n).Comment && f.end(n) > end:
			end = f.lineEnd(f.end(n))
		case !f.Kind(n).Comment && f.First(n) == tree.None && f.end(n) > f.start(n):
			count++
		}
	}
	return count
}

// lineEnd returns the offset after the next line break that no backslash undoes.
func (f *file) lineEnd(offset int) int {
	for row := range strings.Lines(f.Text[offset:]) {
		if offset += len(row); !strings.HasSuffix(strings.TrimRight(row, blanks), `\`) {
			break
		}
	}
	return offset
}

// fuses reports whether a compiler may read two bytes as part of one token. The parser splits them wherever that token
// would be out of place, and so takes "--b" for "- -b" in Go.
func fuses(pair string) bool {
	switch pair {
	case "++", "--", "<-", "<!":
		return true
	}
	return len(pair) == 2 && isWordy(pair[0]) && isWordy(pair[1])
}

func isWordy(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '"' || c == '\''
}
