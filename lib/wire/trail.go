package wire

import (
	"errors"
	"hash/maphash"
)

// errDiverged marks an answer that does not begin with the items that an earlier attempt passed on.
var errDiverged = errors.New("the answer has changed")

// A trail stands for the first items of an answer. Equal trails mean equal items.
type trail struct {
	items int
	sum   uint64
}

var trailSeed = maphash.MakeSeed()

func (t trail) then(item []byte) trail {
	return trail{t.items + 1, maphash.Comparable(trailSeed, [2]uint64{t.sum, maphash.Bytes(trailSeed, item)})}
}
