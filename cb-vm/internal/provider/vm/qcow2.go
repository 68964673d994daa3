package vm

import (
	"encoding/binary"
	"os"
)

// writeQcow2 makes an empty file into a qcow2 image that holds nothing. That takes four tables, and saves needing
// qemu-img. The image names no backing file: QEMU's command line does.
func writeQcow2(file *os.File, size int64) error {
	const (
		clusterBits = 16
		cluster     = 1 << clusterBits
		perEntry    = cluster / 8 * cluster // what one entry of the first-level table covers
		// The header is in cluster 0.
		refcountTable, refcountBlock, firstLevel = 1 * cluster, 2 * cluster, 3 * cluster
	)
	entries := (size + perEntry - 1) / perEntry
	clusters := firstLevel/cluster + (entries*8+cluster-1)/cluster

	head, order := make([]byte, firstLevel), binary.BigEndian
	copy(head, "QFI\xfb")
	order.PutUint32(head[4:], 3) // the version
	order.PutUint32(head[20:], clusterBits)
	order.PutUint64(head[24:], uint64(size))
	order.PutUint32(head[36:], uint32(entries))
	order.PutUint64(head[40:], firstLevel)
	order.PutUint64(head[48:], refcountTable)
	order.PutUint32(head[56:], 1)    // clusters in the refcount table
	order.PutUint32(head[96:], 4)    // a refcount has 1<<4 bits
	order.PutUint32(head[100:], 104) // the header's length
	order.PutUint64(head[refcountTable:], refcountBlock)
	for n := range clusters {
		order.PutUint16(head[refcountBlock+2*n:], 1)
	}
	if _, err := file.Write(head); err != nil {
		return err
	}
	return file.Truncate(clusters * cluster)
}
