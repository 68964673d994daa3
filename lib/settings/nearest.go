package settings

import (
	"strings"

	"code-browser/lib/bounded"
	"code-browser/lib/wire"
)

// maxCompared bounds the part of an unknown key that is shown and compared, in bytes.
const maxCompared = 64

func unknownKey(name string, known []string) error {
	name = bounded.Text(name, maxCompared)
	if near := nearest(name, known); near != "" {
		return wire.Errorf(wire.NotFound, "there is no setting %q; did you mean %s?", name, near)
	}
	return wire.Errorf(wire.NotFound, "there is no setting %q; cb config list shows them all", name)
}

// nearest returns the key that name is most like, or "" if it is like none. The right key in the wrong section, or in
// none, counts as near.
func nearest(name string, known []string) (best string) {
	lastPart := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	name = strings.ToLower(name)
	least := 2 + len(lastPart(name))/3
	for _, key := range known {
		if d := min(distance(name, key), 1+distance(lastPart(name), lastPart(key))); d < least {
			best, least = key, d
		}
	}
	return best
}

// distance counts the bytes to insert, delete or replace to turn a into b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
