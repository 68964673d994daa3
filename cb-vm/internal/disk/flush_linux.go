package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// flushAll makes a layer durable. A directory can hold too many files to flush each.
func flushAll(path string) error {
	layer, err := os.Open(path)
	if err != nil {
		return err
	}
	defer layer.Close()
	if info, err := layer.Stat(); err == nil && info.IsDir() {
		return unix.Syncfs(int(layer.Fd()))
	}
	return layer.Sync()
}
